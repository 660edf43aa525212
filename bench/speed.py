"""What a step and a whole embedded campaign cost."""

import json
import subprocess

from bench.common import CORPUS, NEEDS_CORPUS, ROOT, campaign, heading, row, spread


def decisions() -> str:
    dumps = CORPUS / "device-output/hierarchy"
    if not dumps.is_dir():
        return NEEDS_CORPUS
    command = ["cargo", "bench", "-q", "--locked", "-p", "tapswarm", "--bench", "decide"]
    output = subprocess.run([*command, "--", dumps], check=True, stdout=subprocess.PIPE, cwd=ROOT)
    figures = json.loads(output.stdout)
    return spread([figures["least"], figures["median"], figures["most"]]) + " MB/s"


def run() -> None:
    heading("Speed", "Work", "Median (range)")
    row("Parse, abstract and decide on real dumps, one core", decisions())
    runs = [campaign(ROOT / "apps/synthetic-4000.json.xz", 50, 900, seed) for seed in (1, 2, 3)]
    work = "50 phones × 900 steps on synthetic-4000"
    row(f"{work}, with loading and the report", spread([it.seconds for it in runs], 1) + " s")
    row(f"{work}, peak memory", spread([it.peak_megabytes for it in runs]) + " MB")
