"""The pace and memory of one JVM phone on one core, over a long campaign."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from bench.common import ROOT, TAPSWARM, heading, real_apk, row

STEPS = 5000
SAMPLE_SECONDS = 0.25
REAL_APPS = ["markor-0.3.9", "apidemos"]


@dataclass(frozen=True)
class Reading:
    """One look at a phone's process."""

    pid: int
    megabytes: float


def read_phone(tapswarm: int) -> Reading | None:
    """Nothing while the APK is translated, or between two runners."""
    for children in Path(f"/proc/{tapswarm}/task").glob("*/children"):
        try:
            for pid in children.read_text().split():
                if b"tapswarm.runner.Main" in Path(f"/proc/{pid}/cmdline").read_bytes():
                    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
                    return Reading(int(pid), pages * os.sysconf("SC_PAGE_SIZE") / 1e6)
        except (FileNotFoundError, ProcessLookupError):
            continue
    return None


def explore(app: list[str], out: Path) -> list[Reading]:
    """tapswarm and its phone share the core."""
    core = max(os.sched_getaffinity(0))
    flags = ["--jvm", "--phones=1", f"--steps={STEPS}", "--seed=1", "--triage=0", f"--out={out}"]
    command = ["taskset", "--cpu-list", str(core), str(TAPSWARM), "run", *app, *flags]
    readings = []
    with tempfile.TemporaryFile("w+") as log:
        process = subprocess.Popen(command, stdout=log, stderr=log)
        while process.poll() is None:
            if reading := read_phone(process.pid):
                readings.append(reading)
            time.sleep(SAMPLE_SECONDS)
        if process.returncode not in (0, 1):
            log.seek(0)
            raise SystemExit(f"{' '.join(command)} failed:\n{log.read()}")
    return readings


def measure(name: str, app: list[str]) -> None:
    with tempfile.TemporaryDirectory() as out:
        readings = explore(app, Path(out))
        [trace] = Path(out, "traces").glob("*.jsonl")
        events = [json.loads(line) for line in trace.read_text().splitlines()]
    steps = [event for event in events if event["type"] == "step"]
    # A step lasts until the next begins: its action, the app's 800 ms, the dump and the screenshot.
    times = [
        (step["action"]["kind"] == "launch", following["at_ms"] - step["at_ms"])
        for step, following in pairwise(steps)
    ]
    launches = [millis for is_launch, millis in times if is_launch]
    others = [millis for is_launch, millis in times if not is_launch]
    megabytes = [reading.megabytes for reading in readings]
    fifth = len(megabytes) // 5
    row(
        name,
        f"{statistics.median(others):,.0f} / {statistics.quantiles(others, n=20)[-1]:,.0f}",
        f"{launches[0]:,} / {statistics.median(launches[1:] or launches):,.0f} of {len(launches)}",
        f"{statistics.median(megabytes[fifth : 2 * fifth]):.0f}",
        f"{statistics.median(megabytes[-fifth:]):.0f}",
        f"{max(megabytes):.0f}",
        len({reading.pid for reading in readings}),
    )


def run() -> None:
    heading(
        f"One JVM phone on one core, {STEPS:,} steps",
        "App",
        "Step, ms: median / p95",
        "Launch, ms: first / median",
        "MB, second fifth",
        "MB, last fifth",
        "MB, most",
        "JVMs",
    )
    measure("Ledger (Views)", [str(ROOT / "samples/views/campaign.toml")])
    measure("Shelf (Compose)", [str(ROOT / "samples/compose/campaign.toml")])
    for name in REAL_APPS:
        if apk := real_apk(name):
            measure(name, [f"--apk={apk}"])
        else:
            row(name, "not measured: needs TAPSWARM_APKS")
