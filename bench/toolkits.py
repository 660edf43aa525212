"""What `swarm` reaches and replays on one app, as several toolkits would show it."""

import os
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from bench.common import NEEDS_CORPUS, Run, app_model, campaign, heading, row, spread
from bench.restyle import STYLES, restyle

SEEDS = (1, 2, 3)
APPS = ("weibo", "synthetic-200", "synthetic-1000")


def runs(app: Path) -> list[Run]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda seed: campaign(app, 1, 4500, seed, "--screenshots=0"), SEEDS))


def print_row(name: str, toolkit: str, results: list[Run], original: list[Run]) -> None:
    screens = [run.screens for run in results]
    share = median(screens) / median(run.screens for run in original)
    crashes = [crash for run in results for crash in run.report["crashes"]]
    replayed = sum(crash["reproduced"] is True for crash in crashes)
    always = sum(crash["replay_verdict"] == "always" for crash in crashes)
    row(name, toolkit, spread(screens), f"{share:.0%}", len(crashes), replayed, always)


def run() -> None:
    heading("Toolkits", "App", "Shown as", "Screens", "Share", "Crashes", "Replayed", "`always`")
    for name in APPS:
        if not (app := app_model(name)):
            row(name, NEEDS_CORPUS)
            continue
        original = runs(app)
        print_row(name, "Views", original, original)
        for toolkit in ("compose", "flutter"):
            if shown := app_model(f"{name}-{toolkit}"):
                print_row(name, toolkit, runs(shown), original)
        with tempfile.TemporaryDirectory() as folder:
            for style in STYLES:
                shown = restyle(app, style, Path(folder, "app.json"))
                print_row(name, style, runs(shown), original)
