"""Campaigns on other people's apps. Each finished run is kept, so that a benchmark resumes."""

import csv
import hashlib
import json
import os
import subprocess
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from bench.common import CORPUS, ROOT, TAPSWARM, real_apk

RESULTS = ROOT / "results/real-apps"
CAMPAIGN = ROOT / "bench/real-apps.toml"
NEEDS_APPS = "not measured: needs TAPSWARM_CORPUS and TAPSWARM_APKS"


@dataclass(frozen=True)
class Plan:
    app: str
    steps: int
    seed: int = 1
    flags: tuple[str, ...] = ()

    @property
    def folder(self) -> Path:
        words = [self.app, str(self.steps), str(self.seed), *(f.lstrip("-") for f in self.flags)]
        return RESULTS / build_name() / "_".join(words)


@dataclass(frozen=True)
class Outcome:
    plan: Plan
    report: dict[str, Any]

    @property
    def covered(self) -> float:
        """The share of the app's lines that ran, or of its methods if it has no line numbers."""
        code = self.report.get("code") or {}
        unit = "lines" if code.get("lines_total") else "methods"
        return float(code[f"{unit}_covered"] / code[f"{unit}_total"]) if code else 0.0

    @property
    def signatures(self) -> set[tuple[str, str]]:
        return {(self.plan.app, crash["signature"]) for crash in self.report["crashes"]}

    def has_found(self, bug: dict[str, str]) -> bool:
        stacks = (path.read_text() for path in self.plan.folder.glob("crashes/*/stack.txt"))
        return any(bug["exception"] in stack and bug["stack_holds"] in stack for stack in stacks)


@cache
def build_name() -> str:
    """Another build's runs are never taken for this one's."""
    return hashlib.sha256(TAPSWARM.read_bytes()).hexdigest()[:12]


def table(name: str) -> list[dict[str, str]]:
    path = CORPUS / "real-apps" / name
    if not path.exists():
        return []
    with path.open(encoding="utf-8") as lines:
        return list(csv.DictReader(lines, delimiter="\t"))


def has_apps(apps: Iterable[str]) -> bool:
    return bool(table("apps.tsv")) and all(map(real_apk, apps))


def explore(plan: Plan) -> Outcome:
    report, finished = plan.folder / "report.json", plan.folder / "finished"
    if not finished.exists():
        budget = [f"--steps={plan.steps}", f"--seed={plan.seed}", f"--out={plan.folder}"]
        command = [
            str(TAPSWARM),
            "run",
            str(CAMPAIGN),
            f"--apk={real_apk(plan.app)}",
            "--jvm",
            *budget,
        ]
        ran = subprocess.run([*command, *plan.flags], capture_output=True, text=True)
        # A run that gave up would pass for a poor strategy.
        if ran.returncode not in (0, 1):
            raise SystemExit(f"the campaign on {plan.app} failed:\n{ran.stderr}")
        finished.touch()
    return Outcome(plan, json.loads(report.read_bytes()))


def explore_all(plans: Iterable[Plan]) -> list[Outcome]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(explore, plans))
