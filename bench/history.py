"""What a long history costs, beside a tenth of it. The histories are made up."""

import json
import sqlite3
import subprocess
import time
import urllib.request
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from bench.common import ROOT, TAPSWARM, heading, row
from bench.fleet_rig import fleet

APP = ROOT / "apps/bank.json"
PACKAGE = json.loads(APP.read_bytes())["package"]
APPLICATION_ID = int.from_bytes(b"tpsw")
SIZES = (100, 1000)
FINDINGS_PER_BUILD = 10
# A finding is seen in so many builds, and is then fixed.
LIFETIME = 10
CAMPAIGN = (f"--sim={APP}", "--steps=10", "--screenshots=0", "--throttle=1ms", "--branch")


def entries(builds: int) -> Iterator[dict[str, Any]]:
    def signatures(first: int, last: int) -> list[str]:
        numbers = range(max(first, 0) * FINDINGS_PER_BUILD, (last + 1) * FINDINGS_PER_BUILD)
        return [f"{number:016x}" for number in numbers]

    def finding(signature: str) -> dict[str, Any]:
        facts = {"kind": "java", "signature": signature, "error": "java.lang.IllegalStateException"}
        replay = {"format": 1, "package": PACKAGE, "steps": [], **facts}
        return {**facts, "location": f"org.example.Screen{signature}.run", "replay": [replay, 3]}

    for build in range(builds):
        coverage = {"steps": 900, "screens": 40, "activities_visited": 9, "activities_total": 12}
        yield {
            **{"format": 1, "id": str(build), "submitted_unix_ms": build, "fingerprint": ""},
            **{"package": PACKAGE, "build": f"1.{build}", "coverage": coverage, "lost": []},
            "findings": [finding(it) for it in signatures(build - LIFETIME + 1, build)],
            "gone": signatures(build - LIFETIME, build - LIFETIME),
        }


def fill(path: Path, builds: int) -> None:
    with closing(sqlite3.connect(path)) as file, file:
        file.executescript((ROOT / "crates/results/history/src/schema.sql").read_text())
        file.executescript(f"PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = 1")
        for number, it in enumerate(entries(builds)):
            facts = (number, it["id"], PACKAGE, it["build"], "", number, json.dumps(it["coverage"]))
            file.execute("INSERT INTO campaigns VALUES (?, ?, ?, ?, ?, ?, ?)", facts)
            for found in it["findings"]:
                replay = json.dumps(found.pop("replay")[0])
                own = (PACKAGE, found["signature"], json.dumps(found), replay)
                file.execute("INSERT OR IGNORE INTO findings VALUES (?, ?, ?, 3, ?)", own)
            shown = [(found["signature"], 2) for found in it["findings"]]
            for signature, what in shown + [(signature, 1) for signature in it["gone"]]:
                evidence = (PACKAGE, signature, number, what)
                file.execute("INSERT INTO evidence VALUES (?, ?, ?, ?)", evidence)


def tapswarm(*arguments: str) -> bytes:
    done = subprocess.run([str(TAPSWARM), *arguments], capture_output=True)
    if done.returncode == 2:
        raise SystemExit(done.stderr.decode())
    return done.stdout


def milliseconds(work: Callable[[], object], times: int = 7) -> float:
    def once() -> float:
        start = time.monotonic()
        work()
        return 1000 * (time.monotonic() - start)

    return median(once() for _ in range(times))


def costs(builds: int) -> dict[str, float]:
    with fleet(APP, 1, 1) as running:
        file, server = running.folder / "history.db", f"--coordinator={running.address}"
        embedded = ("run", *CAMPAIGN, f"--history={file}", f"--out={running.folder / 'out'}")
        fill(file, builds)
        objects = running.folder / f"artifacts/v1/history/default/{PACKAGE}"
        objects.mkdir(parents=True)
        for entry in entries(builds):
            (objects / f"{entry['id']}.0").write_text(json.dumps(entry))
        url = f"http://{running.address}/api/apps/default/{PACKAGE}"

        def page() -> None:
            with urllib.request.urlopen(url, timeout=60) as answer:
                answer.read()

        measured = {"The page's data, first after a start": milliseconds(page, 1)}
        for source in (f"--history={file}", server):
            (app,) = json.loads(tapswarm("history", source, "--json"))["apps"]
            if (len(app["builds"]), len(app["findings"])) != (builds, builds * FINDINGS_PER_BUILD):
                raise SystemExit(f"`history {source}` has lost something")
        commands = {
            "`history`, from a file": ("history", f"--history={file}"),
            "`history --json`, from a file": ("history", f"--history={file}", "--json"),
            "`history --json`, from a fleet": ("history", server, "--json"),
            "`run --history`, of ten steps": embedded,
            "`submit`": ("submit", *CAMPAIGN, server, "--label=absent"),
        }
        measured["The page's data"] = milliseconds(page)
        return measured | {k: milliseconds(partial(tapswarm, *it)) for k, it in commands.items()}


def run() -> None:
    sizes = (f"{it:,} builds, {it * FINDINGS_PER_BUILD:,} findings" for it in SIZES)
    heading("History at scale", "Milliseconds", *sizes, "Ratio")
    small, large = map(costs, SIZES)
    for name in small:
        row(name, f"{small[name]:.0f}", f"{large[name]:.0f}", f"{large[name] / small[name]:.1f}")
