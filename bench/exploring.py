"""How much of each app model the strategies reach, by the simulator's own count."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from bench.common import NEEDS_CORPUS, app_model, campaign, heading, row, spread

SEEDS = range(1, 6)
# App, phones, steps, and the screens and crashes that Fastbot's own engine reaches.
RECORDED = [
    ("weibo", 1, 500, "21"),
    ("weibo", 1, 4500, "43"),
    ("activitylauncher", 1, 500, "12"),
    ("agram", 1, 500, "10"),
    ("album", 1, 500, "7"),
    ("acrylic", 1, 500, "5"),
]
SYNTHETIC = [
    ("synthetic-200", 1, 4500, "76 / 3"),
    ("synthetic-1000", 1, 4500, "78 / 5"),
    ("synthetic-4000", 1, 900, "48 / 2"),
    ("synthetic-4000", 10, 900, "93 / 4"),
    ("synthetic-4000", 50, 900, "123 / 5"),
]
CONTENDERS = {
    "monkey": ["--strategy=monkey"],
    "fastbot, independent": ["--strategy=fastbot", "--mode=independent"],
    "fastbot, collaborative": ["--strategy=fastbot", "--mode=collaborative"],
}


def score(app: Path, phones: int, steps: int, flags: list[str]) -> str:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        runs = list(pool.map(lambda seed: campaign(app, phones, steps, seed, *flags), SEEDS))
    screens = spread([it.screens for it in runs])
    has_crashes = runs[0].report["simulator"]["crashes_total"] > 0
    return f"{screens} / {spread([it.crashes for it in runs])}" if has_crashes else screens


def run() -> None:
    for title, rows in (("Recorded apps", RECORDED), ("Synthetic apps", SYNTHETIC)):
        heading(title, "App", "Phones × steps", "Fastbot's own engine", *CONTENDERS)
        for name, phones, steps, fastbot in rows:
            app = app_model(name)
            scores = [
                score(app, phones, steps, flags) if app else NEEDS_CORPUS
                for flags in CONTENDERS.values()
            ]
            row(name, f"{phones} × {steps:,}", fastbot, *scores)
