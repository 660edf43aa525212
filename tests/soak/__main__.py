"""Runs a soak, writes summary.json, readings.csv and the logs, and exits with 1 if it failed."""

import argparse
import csv
import json
import shutil
import signal
import sys
from dataclasses import astuple, fields, replace
from pathlib import Path

from tests.rig.paths import ROOT
from tests.soak.gauges import Reading
from tests.soak.run import soak
from tests.soak.scale import FULL, SHORT
from tests.soak.verdict import summary

PROBLEMS_SHOWN = 5

parser = argparse.ArgumentParser(prog="python -m tests.soak", description=__doc__)
parser.add_argument("--short", action="store_true", help="two minutes, on the debug binary")
parser.add_argument("--seed", type=int, default=1)
parser.add_argument("--binary", type=Path, help="another build of tapswarm")
arguments = parser.parse_args()
scale = SHORT if arguments.short else FULL
scale = replace(scale, binary=(arguments.binary or scale.binary).resolve())
if not scale.binary.is_file():
    parser.error(f"{scale.binary} is missing; build it first")

folder = ROOT / "results" / f"soak-{'short' if arguments.short else 'full'}-{arguments.seed}"
shutil.rmtree(folder, ignore_errors=True)
for number in (signal.SIGTERM, signal.SIGHUP):
    # Under nohup, the fleet must inherit the ignoring.
    if signal.getsignal(number) != signal.SIG_IGN:
        signal.signal(number, signal.default_int_handler)
try:
    record = soak(arguments.seed, scale, folder)
except KeyboardInterrupt:
    sys.exit("interrupted; the fleet has been stopped")
finally:
    shutil.rmtree(folder / "data", ignore_errors=True)

with (folder / "readings.csv").open("w") as table:
    csv.writer(table).writerows(
        [[it.name for it in fields(Reading)], *map(astuple, record.readings)]
    )
result = summary(arguments.seed, scale, record)
(folder / "summary.json").write_text(json.dumps(result, indent=2) + "\n")
print(", ".join(f"{name} {count:,}" for name, count in result["work"].items()))
for promise, problems in result["problems"].items():
    print(f"FAILED in {len(problems)} ways:" if problems else "ok:", promise)
    for problem in problems[:PROBLEMS_SHOWN]:
        print(f"    {problem}")
for promise in result["not_judged"]:
    print(f"too short to judge: {promise}")
print(f"The summary, the readings and the logs are in {folder}")
sys.exit(0 if result["passed"] else 1)
