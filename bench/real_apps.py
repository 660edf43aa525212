"""How far JVM phones get in other people's apps, and every crash that they report there."""

import csv
import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from bench.common import CORPUS, ROOT, TAPSWARM, heading, real_apk, row

# The results are kept, since each crash has to be read.
RESULTS = ROOT / "results/real-apps"
STEPS = 150
API_DEMOS_STEPS = 3000
ENOUGH_STATES = 3


@dataclass(frozen=True)
class Outcome:
    app: str
    report: dict[str, Any]

    def stacks(self) -> list[str]:
        return [path.read_text() for path in (RESULTS / self.app).glob("crashes/*/stack.txt")]


def table(name: str) -> list[dict[str, str]]:
    with (CORPUS / "real-apps" / name).open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def explore(app: str, apk: Path) -> Outcome:
    steps = API_DEMOS_STEPS if app == "apidemos" else STEPS
    flags = ["--jvm", f"--steps={steps}", "--seed=1", "--triage=0", f"--out={RESULTS / app}"]
    ran = subprocess.run([TAPSWARM, "run", f"--apk={apk}", *flags], capture_output=True, text=True)
    report = RESULTS / app / "report.json"
    if ran.returncode == 2 or not report.exists():
        raise SystemExit(f"the campaign on {app} failed:\n{ran.stderr}")
    return Outcome(app, json.loads(report.read_bytes()))


def cells(outcome: Outcome) -> list[object]:
    report = outcome.report
    code = report.get("code") or {}
    return [
        outcome.app,
        report["states"],
        f"{report['activities']['visited']} of {report['activities']['total']}",
        f"{code['methods_covered'] / code['methods_total']:.0%}"
        if code.get("methods_total")
        else "",
        len(report["crashes"]),
        len(report["unsupported"]),
        report["reason"] or "",
    ]


def run() -> None:
    columns = ["States", "Activities", "Methods", "Crashes", "Unsupported", "Why not explored"]
    heading("Real apps on JVM phones", "App", *columns)
    has_list = (CORPUS / "real-apps").is_dir()
    names = [app["app"] for app in table("apps.tsv")] if has_list else []
    apks = {name: apk for name in ["apidemos", *sorted(names)] if (apk := real_apk(name))}
    if not names or not apks:
        row("not measured: needs TAPSWARM_CORPUS and TAPSWARM_APKS")
        return
    with ThreadPoolExecutor(2) as pool:
        outcomes = {outcome.app: outcome for outcome in pool.map(explore, apks, apks.values())}
    for outcome in outcomes.values():
        row(*cells(outcome))

    listed = [outcome for name, outcome in outcomes.items() if name in names]
    explored = sum(outcome.report["states"] >= ENOUGH_STATES for outcome in listed)
    print(f"\n{explored} of {len(listed)} apps reached {ENOUGH_STATES} states.")
    found = [
        bug["bug"]
        for bug in table("known-crashes.tsv")
        if bug["app"] in outcomes
        and any(
            bug["exception"] in stack and bug["stack_holds"] in stack
            for stack in outcomes[bug["app"]].stacks()
        )
    ]
    print(f"Known crashes found: {', '.join(found) or 'none'}.")

    heading("Their crashes", "App", "Error", "Where")
    for outcome in outcomes.values():
        for crash in outcome.report["crashes"]:
            row(outcome.app, crash["error"], crash["location"])
