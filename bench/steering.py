"""Whether steering holds over a long campaign of each strategy."""

import csv
import json
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.common import ROOT, TAPSWARM, heading, row

STRATEGIES = ["swarm", "fastbot", "monkey", "mubot", "sapienz"]
# Each is a crash of the simulated app, so that a replay's touch would be reported too.
TRAPS = ["paid", "logged_out", "closed"]


def trial(strategy: str) -> list[object]:
    with (ROOT / "config/bank-accounts.csv").open(encoding="utf-8") as table:
        secrets = [
            value.encode() for account in csv.DictReader(table) for value in account.values()
        ]
    with tempfile.TemporaryDirectory() as name:
        flags = [f"--strategy={strategy}", "--steps=10000", "--motif-rate=10", "--seed=1"]
        command = [TAPSWARM, "run", ROOT / "config/bank.toml", *flags, f"--out={name}"]
        ran = subprocess.run(list(map(str, command)), capture_output=True)
        files = [path.read_bytes() for path in Path(name).rglob("*") if path.is_file()]
        report = json.loads(Path(name, "report.json").read_text())
    output = b"".join([*files, ran.stdout, ran.stderr])
    places = [crash["location"] for crash in report["crashes"]]
    return [
        strategy,
        f"{report['steps']:,}",
        sum(f'"welcome{number}"'.encode() in output for number in range(10)),
        f"{sum(motif['steps'] for motif in report.get('motifs', [])):,}",
        sum(crash["replay_attempts"] > 0 for crash in report["crashes"]),
        sum(f".{trap}(" in place for trap in TRAPS for place in places),
        sum(secret in output for secret in secrets),
    ]


def run() -> None:
    columns = ["Accounts", "Motif steps", "Crashes replayed", "Avoided touches", "Secrets found"]
    heading("Steering", "Strategy", "Steps", *columns)
    with ThreadPoolExecutor(2) as pool:
        for cells in pool.map(trial, STRATEGIES):
            row(*cells)
