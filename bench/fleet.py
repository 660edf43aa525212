"""What a fleet costs as it grows, and what its phones reach compared with one process's."""

import json
from itertools import pairwise
from pathlib import Path

from bench.common import ROOT, campaign, heading, row, spread
from bench.fleet_rig import fleet, steps_of
from tests.rig.process import Process

APP = ROOT / "apps/synthetic-4000.json.xz"
# Loading a larger app leaves so much free heap that the phones' memory would not show.
SMALL_APP = ROOT / "apps/synthetic-200.json.xz"
HOSTS = 4
THROTTLE_MS = 800
SECONDS = 60
LAUNCH_COST = 5
# Replays leave no steps in the traces, and so would count as standing still.
NO_TRIAGE = "--triage=0"


def pace(results: Path, phones: int) -> tuple[float, list[int]]:
    """The share of all possible steps that were taken, and what each took beyond its pause."""
    busy_ms, added = 0, []
    for steps in steps_of(results):
        costs = [LAUNCH_COST if step["action"]["kind"] == "launch" else 1 for step in steps]
        for (step, following), cost in zip(pairwise(steps), costs, strict=False):
            added.append(following["at_ms"] - step["at_ms"] - cost * THROTTLE_MS)
        last_pause = min(costs[-1] * THROTTLE_MS, SECONDS * 1000 - steps[-1]["at_ms"])
        busy_ms += sum(costs[:-1]) * THROTTLE_MS + last_pause
    return busy_ms / (phones * SECONDS * 1000), sorted(added)


def cpu_seconds(group: list[Process]) -> float:
    return sum(process.cpu_seconds() for process in group)


def load() -> None:
    columns = ["Pace", "Added to a step: median / 99th percentile", "Hosts' peak memory"]
    heading("Fleet load", "Phones", *columns, "CPU seconds: hosts / coordinator / Redis")
    memory = {}
    for phones in (100, 1000):
        with fleet(SMALL_APP, HOSTS, phones) as running:
            groups = [running.hosts, running.coordinators, [running.redis]]
            before = list(map(cpu_seconds, groups))
            results = running.submit(
                f"--duration={SECONDS}s", f"--throttle={THROTTLE_MS}ms", NO_TRIAGE
            )
            cpu = [cpu_seconds(it) - at for it, at in zip(groups, before, strict=True)]
            memory[phones] = sum(host.peak_megabytes() for host in running.hosts)
            share, added = pace(results, phones)
        delay = f"{added[len(added) // 2]} / {added[len(added) * 99 // 100]} ms"
        used = " / ".join(f"{seconds:.1f}" for seconds in cpu)
        row(f"{phones:,}", f"{share:.1%}", delay, f"{memory[phones]:.0f} MB", used)
    print(f"\nEach added phone takes {(memory[1000] - memory[100]) / 900:.2f} MB of host memory.")


def reach() -> None:
    heading("Fleet reach", "Strategy", "Screens in one process", "Screens on two hosts")
    for strategy, seeds in (("swarm", range(1, 6)), ("fastbot", range(1, 16))):
        flags = (f"--strategy={strategy}", NO_TRIAGE)
        alone = [campaign(APP, 10, 900, seed, *flags).screens for seed in seeds]
        together = []
        for seed in seeds:
            # A new fleet each time, so that nothing is known of the app.
            with fleet(APP, 2, 10) as running:
                results = running.submit(*flags, "--steps=900", "--throttle=5ms", f"--seed={seed}")
                report = json.loads((results / "report.json").read_bytes())
                together.append(report["simulator"]["screens_seen"])
        row(strategy, spread(alone), spread(together))


def run() -> None:
    load()
    reach()
