"""How soon a campaign with earlier knowledge gets to its targets, and to a planted bug."""

import json
import lzma
import random
import re
import shutil
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median
from typing import Any

from bench.common import NEEDS_CORPUS, TAPSWARM, app_model, campaign, heading, row
from scripts.samples.build import OUT, SAMPLES, Sample, build
from scripts.samples.plants import PLANTS

TARGETS = 10
AIMED_STEPS = 100
CHANGED_SHARE = 0.2
# The earlier campaign's phones, and the steps of each.
SURVEY = (10, 900)
SEEDS = (1, 2, 3)
COLD_STEPS = 3000
QUIET = ("--triage=0", "--screenshots=0")

Model = dict[str, Any]
Screen = dict[str, Any]


def change_routes(model: Model, chance: random.Random) -> None:
    """Moves a fifth of the taps to another screen: two widgets trade where they lead."""
    movable = []
    for screen in model["screens"]:
        taps = [it for it in screen["edges"] if it["on"] == "tap" and it["to"][0] != screen["id"]]
        chance.shuffle(taps)
        movable += list(zip(taps[::2], taps[1::2], strict=False))
    routes = sum(it["to"][0] != own["id"] for own in model["screens"] for it in own["edges"])
    for one, other in chance.sample(movable, round(routes * CHANGED_SHARE / 2)):
        one["to"], other["to"] = other["to"], one["to"]


def title_of(screen: Screen) -> str:
    found = re.search(r' text="([^"]+)"', screen["xml"][0])
    return found[1] if found else ""


def pick_targets(model: Model, report: dict[str, Any], chance: random.Random) -> list[str]:
    """Screens that the earlier campaign reached, and whose title no other screen has."""
    titles = [title_of(screen) for screen in model["screens"]]
    reached = sorted({screen["name"] for screen in report["screens"]})
    return chance.sample([name for name in reached if titles.count(name) == 1], TARGETS)


def steps_to(target: str, app: Path, knowledge: Path | None, seed: int) -> int | None:
    with tempfile.TemporaryDirectory() as folder:
        flags = [f"--focus={target}", *QUIET]
        if knowledge:
            flags.append(f"--knowledge={shutil.copy(knowledge, folder)}")
        report = campaign(app, 1, AIMED_STEPS, seed, *flags).report
    steps: int | None = report["aim"]["targets"][0]["after_steps"]
    return steps


def focus_on(app: Path, seed: int) -> list[list[int | None]]:
    model, chance = json.loads(lzma.decompress(app.read_bytes())), random.Random(seed)
    with tempfile.TemporaryDirectory() as folder:
        knowledge, changed = Path(folder, "knowledge.json"), Path(folder, "changed.json")
        survey = campaign(app, *SURVEY, seed, f"--knowledge={knowledge}", *QUIET)
        targets = pick_targets(model, survey.report, chance)
        change_routes(model, chance)
        changed.write_text(json.dumps(model))
        cases = ((app, None), (app, knowledge), (changed, knowledge))
        return [[steps_to(it, own, known, seed + 100) for it in targets] for own, known in cases]


def focus() -> None:
    cases = ("No knowledge", "With knowledge", "A fifth of the routes changed")
    heading("Targets reached in 100 steps (median steps)", "App", "Seed", *cases)
    for name in ("synthetic-1000", "synthetic-1000-compose"):
        app = app_model(name)
        if app is None:
            row(name, NEEDS_CORPUS)
            continue
        for seed in SEEDS:
            reached = [[it for it in case if it is not None] for case in focus_on(app, seed)]
            cells = (f"{len(it)} of {TARGETS} ({median(it or [0]):.0f})" for it in reached)
            row(name, seed, *cells)


def explore(apk: Path, steps: int, seed: int, *flags: str) -> int | None:
    """The steps up to the first crash."""
    with tempfile.TemporaryDirectory() as out:
        budget = [f"--steps={steps}", f"--seed={seed}", f"--out={out}"]
        command = [str(TAPSWARM), "run", f"--apk={apk}", "--jvm", *budget, *QUIET, *flags]
        ran = subprocess.run(command, capture_output=True, text=True)
        if ran.returncode not in (0, 1):
            raise SystemExit(f"the campaign on {apk.name} failed:\n{ran.stderr}")
        taken = 0
        for line in min(Path(out, "traces").glob("*.jsonl")).read_text().splitlines():
            record = json.loads(line)
            if record["type"] == "crash":
                return taken
            if record["type"] == "step":
                taken += 5 if record["action"]["kind"] == "launch" else 1
    return None


def changes() -> None:
    heading("Steps to a planted bug", "Planted behind", "Cold", "With `--changed-since`")
    build("attic", SAMPLES["attic"])
    for name, edit in PLANTS.items():
        build(f"attic-{name}", Sample("attic", edits=(edit,)))
    with tempfile.TemporaryDirectory() as folder:
        old, knowledge = OUT / "attic.apk", Path(folder, "knowledge.json")
        explore(old, COLD_STEPS, 1, "--phones=2", f"--knowledge={knowledge}")

        def both(seed: int, name: str) -> tuple[int | None, int | None]:
            apk, own = OUT / f"attic-{name}.apk", shutil.copy(knowledge, f"{folder}/{name}.json")
            aimed = (f"--changed-since={old}", f"--knowledge={own}")
            return explore(apk, COLD_STEPS, seed), explore(apk, COLD_STEPS // 10, seed, *aimed)

        with ThreadPoolExecutor(2) as pool:
            results = list(pool.map(both, range(2, 2 + len(PLANTS)), PLANTS))
    for name, steps in zip(PLANTS, results, strict=True):
        row(name, *("not found" if it is None else it for it in steps))
    # A miss counts as the cold run's whole budget.
    row("Median", *(median(it or COLD_STEPS for it in case) for case in zip(*results, strict=True)))
