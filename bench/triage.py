"""Compares the crashes and replays in a report with what the simulated app says of them."""

import json
import lzma
import os
import subprocess
import tempfile
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

from bench.common import ROOT, TAPSWARM, heading, row

SEEDS = range(1, 6)
STEPS = 4500
Model = dict[str, Any]


@dataclass(frozen=True)
class Triggered:
    """A crash that the simulator counted in one campaign."""

    is_flaky: bool
    shortest: int
    # The report's entries whose stack has the crash's first frame.
    entries: list[dict[str, Any]]
    replays: bool


def shortest(model: Model, outcome: str) -> tuple[int, bool]:
    """The fewest steps after a launch, with every draw lucky; and whether the last is a draw."""
    edges = {screen["id"]: screen["edges"] for screen in model["screens"]}
    needed = {
        screen: {flag for edge in leaving for flag in edge.get("needs", [])}
        for screen, leaving in edges.items()
    }
    fatal = [edge for leaving in edges.values() for edge in leaving if outcome in edge["to"]]
    arming = {flag for edge in fatal for flag in edge.get("needs", [])}
    queue: deque[tuple[int, list[str], frozenset[str]]] = deque()
    queue.extend((0, [screen], frozenset()) for screen in model["launch"])
    seen = set()
    while queue:
        steps, history, flags = queue.popleft()
        # A form's flags matter on its own screen alone, which keeps the search small.
        flags &= arming | needed[history[-1]]
        if (history[-1], flags) in seen:
            continue
        seen.add((history[-1], flags))
        if len(history) > 1:
            queue.append((steps + 1, history[:-1], flags))
        for edge in (it for it in edges[history[-1]] if flags.issuperset(it.get("needs", []))):
            if outcome in edge["to"]:
                return steps + 1, set(edge["to"]) != {outcome}
            for to in (it for it in edge["to"] if it in edges):
                kept = history[: history.index(to)] if to in history else history
                queue.append((steps + 1, [*kept, to], flags.union(edge.get("sets", []))))
    raise SystemExit(f"nothing leads to {outcome}")


def status(*arguments: object) -> int:
    return subprocess.run([TAPSWARM, *map(str, arguments)], capture_output=True).returncode


def triggered(app: Path, model: Model, seed: int) -> list[Triggered]:
    with tempfile.TemporaryDirectory() as name:
        out, found = Path(name), []
        status("run", f"--sim={app}", f"--steps={STEPS}", f"--seed={seed}", f"--out={out}")
        reported = json.loads((out / "report.json").read_bytes())["crashes"]
        stacks = [(it, (out / it["folder"] / "stack.txt").read_text()) for it in reported]
        lines = (
            it for trace in out.glob("traces/*.jsonl") for it in trace.read_bytes().splitlines()
        )
        scores = (record for record in map(json.loads, lines) if record["type"] == "score")
        for crash in {crash for score in scores for crash in score["crashes"]}:
            frame = model["crashes"][crash]["frames"][0]
            entries = [entry for entry, stack in stacks if frame in stack]
            files = (out / entry["folder"] / "replay.json" for entry in entries)
            # Another seed than the campaign's, so that feeds and advertisements differ.
            again = (status("replay", it, f"--sim={app}", f"--seed={seed + 100}") for it in files)
            steps, is_flaky = shortest(model, f"@crash:{crash}")
            found.append(Triggered(is_flaky, steps, entries, 1 in again))
        return found


def share(answers: list[bool]) -> str:
    return f"{sum(answers)} of {len(answers)}"


def measure(name: str) -> None:
    app = ROOT / f"apps/{name}.json.xz"
    model = json.loads(lzma.decompress(app.read_bytes()))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        crashes = [
            it for run in pool.map(lambda seed: triggered(app, model, seed), SEEDS) for it in run
        ]

    def is_called(crash: Triggered, verdict: str) -> bool:
        return [entry["replay_verdict"] for entry in crash.entries] == [verdict]

    steady, flaky = ([it for it in crashes if it.is_flaky == kind] for kind in (False, True))
    ratios = [it.entries[0]["replay_steps"] / it.shortest for it in crashes if it.replays]
    row(
        name,
        share([len(it.entries) == 1 for it in crashes]),
        share([it.replays for it in steady]),
        share([is_called(it, "always") for it in steady]),
        share([is_called(it, "flaky") for it in flaky]),
        f"{median(ratios):.2f} / {max(ratios):.2f}",
    )


def run() -> None:
    columns = ["Deterministic: replay", "called `always`", "Flaky: called `flaky`"]
    heading("Triage", "App", "Reported once", *columns, "Steps over the fewest: median / worst")
    for name in ("synthetic-200", "synthetic-1000"):
        measure(name)
