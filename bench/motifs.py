"""How fast motifs are mined, and the Polariz paper's experiment."""

import subprocess
import tarfile
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import mean, stdev

from bench.common import CORPUS, NEEDS_CORPUS, ROOT, TAPSWARM, app_model, campaign, heading, row

SEEDS = range(1, 11)
APPS = ["weibo", "activitylauncher", "agram", "album", "acrylic"]
APPS += ["synthetic-200", "synthetic-1000", "synthetic-4000"]
# An hour: at the paper's 200 ms an event, and at the usual 800 ms.
STEPS = {"sapienz": 18_000, "swarm": 4500}
ALPHABETS = ["roles", "regions"]
PAPER_TRACES = 1350
# Welch's t beyond which two sets of ten runs differ, at the 5% level.
SIGNIFICANT_T = 2.1


def mine(out: Path, *arguments: object) -> float:
    command = [TAPSWARM, "motifs", "mine", f"--out={out}", *arguments]
    start = time.monotonic()
    subprocess.run(list(map(str, command)), check=True, capture_output=True)
    return time.monotonic() - start


def speed() -> None:
    heading("Mining", "Traces of 300 steps", "Megabytes", "Seconds, with reading")
    with tempfile.TemporaryDirectory() as name:
        folder, app = Path(name), ROOT / "apps/synthetic-200.json.xz"
        budget = [f"--phones={PAPER_TRACES}", "--steps=300", "--seed=1", "--mode=independent"]
        flags = ["--strategy=fastbot", "--triage=0", "--screenshots=0", f"--out={folder}"]
        subprocess.run([TAPSWARM, "run", f"--sim={app}", *budget, *flags], capture_output=True)
        size = sum(path.stat().st_size for path in folder.glob("traces/*.jsonl")) / 1e6
        for times in (1, 10):
            seconds = mine(folder / "motifs.toml", *[folder / "traces"] * times)
            row(f"{PAPER_TRACES * times:,}", f"{size * times:,.0f}", f"{seconds:.1f}")


def screens(app: Path, strategy: str, motifs: str) -> list[int]:
    flags = (f"--strategy={strategy}", motifs, "--triage=0", "--screenshots=0")
    with ThreadPoolExecutor(2) as pool:
        runs = pool.map(lambda seed: campaign(app, 1, STEPS[strategy], seed, *flags), SEEDS)
        return [run.screens for run in runs]


def cell(values: list[int], without: list[int]) -> str:
    error = ((stdev(values) ** 2 + stdev(without) ** 2) / len(values)) ** 0.5
    gain = mean(values) - mean(without)
    mark = "" if abs(gain) <= SIGNIFICANT_T * error else " ▲" if gain > 0 else " ▼"
    return f"{mean(values):,.1f} ± {stdev(values):.1f}{mark}"


def experiment() -> None:
    archive = CORPUS / "traces/traces.tar.xz"
    if not archive.exists():
        return print(f"\nMotifs: {NEEDS_CORPUS}")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        with tarfile.open(archive) as traces:
            traces.extractall(folder, filter="data")
        for alphabet in ALPHABETS:
            mine(folder / f"{alphabet}.toml", folder / "train", f"--alphabet={alphabet}")
        for strategy in STEPS:
            heading(f"Motifs in {strategy}", "App", "Without", *(f"By {it}" for it in ALPHABETS))
            for app in filter(None, map(app_model, APPS)):
                without = screens(app, strategy, "--motif-rate=0")
                files = (f"--motifs={folder / it}.toml" for it in ALPHABETS)
                results = [without, *(screens(app, strategy, it) for it in files)]
                row(app.name.split(".")[0], *(cell(it, without) for it in results))
