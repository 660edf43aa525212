"""How much of each simulated app the strategies reach, by the simulator's own count."""

import os
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from statistics import median

from bench.common import NEEDS_CORPUS, ROOT, Run, app_model, campaign, heading, row, spread
from bench.plot import Panel, bars

SEEDS = range(1, 6)
PLOT = ROOT / "docs/reference/exploring.svg"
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
    "swarm": ("--strategy=swarm",),
    "fastbot, collaborative": ("--strategy=fastbot",),
    "fastbot, independent": ("--strategy=fastbot", "--mode=independent"),
    "mubot": ("--strategy=mubot",),
    "monkey": ("--strategy=monkey",),
}
PARTS = ["travel", "learning", "texts", "forms", "claims", "retries", "model", "wandering"]
DISTURBING = ("lifecycle", "haste", "bad_input", "menu_key")
ABLATED = [
    ("weibo", 1, 500),
    ("weibo", 1, 4500),
    ("synthetic-200", 1, 4500),
    ("synthetic-4000", 10, 900),
]


@cache
def runs(name: str, phones: int, steps: int, *flags: str) -> list[Run]:
    """Empty if the app is not at hand. Triage and pictures change no count, and are left out."""
    if not (app := app_model(name)):
        return []
    flags = (*flags, "--triage=0", "--screenshots=0")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(lambda seed: campaign(app, phones, steps, seed, *flags), SEEDS))


def score(results: list[Run]) -> str:
    if not results:
        return NEEDS_CORPUS
    screens = spread([it.screens for it in results])
    has_crashes = results[0].report["simulator"]["crashes_total"] > 0
    return f"{screens} / {spread([it.crashes for it in results])}" if has_crashes else screens


def run() -> None:
    groups: dict[str, list[Panel]] = {}
    for title, rows in (("Recorded apps", RECORDED), ("Synthetic apps", SYNTHETIC)):
        heading(title, "App", "Phones × steps", "Fastbot's own engine", *CONTENDERS)
        for name, phones, steps, engine in rows:
            results = {it: runs(name, phones, steps, *flags) for it, flags in CONTENDERS.items()}
            row(name, f"{phones} × {steps:,}", engine, *map(score, results.values()))
            if results["swarm"]:
                screens = {it: median(r.screens for r in all) for it, all in results.items()}
                screens["Fastbot's own engine"] = int(engine.split()[0])
                total = results["swarm"][0].report["simulator"]["screens_total"]
                panel = Panel(f"{name}, {phones} × {steps:,}", total, screens)
                groups.setdefault(title, []).append(panel)
    PLOT.write_text(bars(groups))


def ablate() -> None:
    swarm = CONTENDERS["swarm"]
    heading("Parts of swarm", "Without", *(f"{it}, {n} × {steps:,}" for it, n, steps in ABLATED))
    row("nothing", *(score(runs(*case, *swarm)) for case in ABLATED))
    for part in PARTS:
        row(f"`{part}`", *(score(runs(*case, *swarm, f"--without={part}")) for case in ABLATED))
    calm = [f"--without={part}" for part in DISTURBING]
    row("disturbances", *(score(runs(*case, *swarm, *calm)) for case in ABLATED))
    heading("Many phones against one", "Phones × steps on synthetic-4000", "swarm")
    for phones, steps in ((1, 9000), (10, 900)):
        row(f"{phones} × {steps:,}", score(runs("synthetic-4000", phones, steps, *swarm)))
