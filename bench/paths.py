"""How many of the report's paths from a launch lead to their states when they are replayed."""

import json
import os
import random
import shlex
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

from bench.common import ROOT, TAPSWARM, heading, real_apk, row
from bench.real_runs import CAMPAIGN, NEEDS_APPS

SIMULATED_PATHS = 100
SIMULATED_TRIES = 6
# A JVM phone takes seconds to start, and has no random advertisements.
REAL_PATHS = 10
REAL_APPS = ("anymemo", "car-report", "materialistic", "memento")

Page = dict[str, Any]


def explore(out: str, *flags: str) -> Page:
    """Returns the data of the report's page."""
    quiet = ["--seed=1", "--triage=0", "--screenshots=0", f"--out={out}"]
    ran = subprocess.run([TAPSWARM, "run", *flags, *quiet], capture_output=True, text=True)
    if ran.returncode not in (0, 1):
        raise SystemExit(ran.stderr)
    text = Path(out, "report.html").read_text().split('id="data">')[1].split("</script>")[0]
    page: Page = json.loads(text)
    return page


def steps_to(page: Page, state: dict[str, Any]) -> list[Any] | None:
    steps: list[Any] = []
    while (leg := state["path"]) and leg["from"] is not None:
        steps = [page["path_steps"][step] for step in leg["steps"]] + steps
        state = page["states"][leg["from"]]
    return steps if leg else None


def tries_needed(page: Page, tries: int, state: dict[str, Any]) -> int | None:
    if (steps := steps_to(page, state)) is None:
        return None
    script = page["path_script"] | {"script": page["path_script"]["script"] + steps}
    flags = shlex.split(page["path_command"])[1:]
    command = [str(TAPSWARM), *flags, json.dumps(script), "--json"]
    activity, name = (page["texts"][state[key]] for key in ("activity", "screen"))
    for seed in range(1, tries + 1):
        ran = subprocess.run([*command, f"--seed={seed}"], capture_output=True, text=True)
        result = json.loads(ran.stdout or "{}")
        last = result.get("last_screen")
        is_there = last and (last["state"] == state["id"] or last["name"] == name)
        if is_there and last["activity"] == activity and not result["skipped_steps"]:
            return seed
    return None


def measure(app: str, paths: int, tries: int, *flags: str) -> None:
    with tempfile.TemporaryDirectory() as out:
        page = explore(out, *flags)
    states = page["states"]
    lengths = [len(steps) for it in states if (steps := steps_to(page, it)) is not None]
    drawn = random.Random(1).sample(states, min(paths, len(states)))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        needed = list(pool.map(partial(tries_needed, page, tries), drawn))
    arrived = f"{sum(map(bool, needed))} of {len(drawn)}"
    row(app, f"{len(lengths)} of {len(states)}", median(lengths), arrived, needed.count(1))


def run() -> None:
    columns = ("States with a path", "Median steps", "Paths that arrive", "At the first try")
    heading("Paths", "App", *columns)
    simulated = (f"--sim={ROOT}/apps/synthetic-1000.json.xz", "--phones=10", "--steps=600")
    measure("synthetic-1000", SIMULATED_PATHS, SIMULATED_TRIES, *simulated)
    for name, sample in (("Ledger", "views"), ("Shelf", "compose")):
        measure(name, REAL_PATHS, 1, f"{ROOT}/samples/{sample}/campaign.toml")
    for app in REAL_APPS:
        if apk := real_apk(app):
            measure(app, REAL_PATHS, 1, str(CAMPAIGN), f"--apk={apk}", "--jvm", "--steps=400")
        else:
            row(app, NEEDS_APPS)
