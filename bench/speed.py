"""What a step and a whole embedded campaign cost."""

import json
import subprocess

from bench.common import CORPUS, NEEDS_CORPUS, ROOT, campaign, heading, row, spread

BENCH = ["cargo", "bench", "-q", "--locked", "-p", "tapswarm", "--bench"]
LARGE = ROOT / "apps/synthetic-4000.json.xz"


def decisions() -> str:
    dumps = CORPUS / "device-output/hierarchy"
    if not dumps.is_dir():
        return NEEDS_CORPUS
    command = [*BENCH, "decide"]
    output = subprocess.run([*command, "--", dumps], check=True, stdout=subprocess.PIPE, cwd=ROOT)
    figures = json.loads(output.stdout)
    return spread([figures["least"], figures["median"], figures["most"]]) + " MB/s"


def plans() -> str:
    command = [*BENCH, "plan", "--", str(LARGE)]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, cwd=ROOT)
    figures = json.loads(output.stdout)
    return f"{figures['median_us']} µs; 99th percentile {figures['p99_us']} µs"


def memory() -> None:
    """Steps go on long after the graph has stopped growing, and memory must not follow them."""
    heading("Memory", "Steps, by 10 phones on synthetic-200", "States", "Peak memory")
    for steps in (100, 1000, 10_000, 30_000):
        run = campaign(ROOT / "apps/synthetic-200.json.xz", 10, steps, 1)
        row(f"{10 * steps:,}", run.report["states"], f"{run.peak_megabytes:.0f} MB")


def run() -> None:
    heading("Speed", "Work", "Median (range)")
    row("Parse, abstract and decide on real dumps, one core", decisions())
    row("A `swarm` decision, with parsing: 50 × 900 on synthetic-4000", plans())
    for work, flags in (
        ("`fastbot` without triage", ("--strategy=fastbot", "--triage=0")),
        ("`swarm` with its model, triage and pictures", ()),
    ):
        runs = [campaign(LARGE, 50, 900, seed, *flags) for seed in (1, 2, 3)]
        seconds = spread([it.seconds for it in runs], 1)
        peak = spread([it.peak_megabytes for it in runs])
        row(f"The whole command, 50 × 900 on synthetic-4000: {work}", f"{seconds} s; {peak} MB")
    memory()
