"""What leases and heartbeats cost as a fleet grows, with phones too slow to matter."""

import subprocess
import time
from collections import defaultdict
from contextlib import closing
from http.client import HTTPConnection

from bench.common import TAPSWARM, heading, row
from bench.fleet import NO_TRIAGE, SMALL_APP, cpu_seconds
from bench.fleet_rig import Fleet, fleet
from tests.rig.process import Process, wait_until

PHONES_PER_HOST = 100
PHONES_PER_CAMPAIGN = 200
SECONDS = 30
LEASED = 'tapswarm_phones{state="leased"}'
HEARTBEATS = "tapswarm_heartbeat_seconds"


def metrics(*services: Process) -> dict[str, float]:
    """Each series, summed over the services."""
    sums: dict[str, float] = defaultdict(float)
    for service in services:
        address = service.wait_for(r"serving metrics on (\S+)")[1]
        with closing(HTTPConnection(address, timeout=60)) as connection:
            connection.request("GET", "/metrics")
            lines = connection.getresponse().read().decode().splitlines()
        for series, value in (it.rsplit(" ", 1) for it in lines if not it.startswith("#")):
            sums[series] += float(value)
    return sums


def fill(running: Fleet) -> float:
    """Returns the seconds until every phone is leased."""
    start = time.monotonic()
    submit = [str(TAPSWARM), "submit", f"--coordinator={running.address}", f"--sim={SMALL_APP}"]
    slow = ["--strategy=fastbot", "--duration=1h", "--throttle=30s", NO_TRIAGE]
    for _ in range(running.phones // PHONES_PER_CAMPAIGN):
        command = [*submit, *slow, f"--phones={PHONES_PER_CAMPAIGN}"]
        subprocess.run(command, check=True, capture_output=True)
    wait_until(
        "every phone is leased", lambda: metrics(running.coordinators[0])[LEASED] == running.phones
    )
    return time.monotonic() - start


def measure(phones: int, coordinators: int) -> None:
    with fleet(SMALL_APP, phones // PHONES_PER_HOST, phones, coordinators=coordinators) as running:
        filled = fill(running)
        time.sleep(SECONDS / 2)
        groups = (running.coordinators, [running.redis])
        before, cpu = metrics(*running.coordinators), list(map(cpu_seconds, groups))
        time.sleep(SECONDS)
        cores = [(cpu_seconds(it) - at) / SECONDS for it, at in zip(groups, cpu, strict=True)]
        after = metrics(*running.coordinators)
        peak = max(it.peak_megabytes() for it in running.coordinators)
    grown = {series: value - before.get(series, 0) for series, value in after.items()}
    count = grown[f"{HEARTBEATS}_count"]
    buckets = {
        float(series.split('"')[1]): value
        for series, value in grown.items()
        if series.startswith(f"{HEARTBEATS}_bucket")
    }
    slowest = min(bound for bound, within in buckets.items() if within >= 0.99 * count)
    row(
        f"{phones:,}",
        coordinators,
        f"{filled:.0f} s",
        f"{count / SECONDS:.0f}",
        f"{grown[f'{HEARTBEATS}_sum'] / count * 1000:.1f} / under {slowest * 1000:g} ms",
        " / ".join(f"{it:.2f}" for it in cores),
        f"{peak:.0f} MB",
        f"{after['tapswarm_leases_lapsed_total']:.0f}",
    )


def run() -> None:
    heading(
        "Leases at scale",
        "Phones",
        "Coordinators",
        "To lease all",
        "Heartbeats a second",
        "To serve one: mean / 99th percentile",
        "Cores: coordinators / Redis",
        "Coordinator's peak memory",
        "Lapsed leases",
    )
    for phones, coordinators in ((1000, 1), (10_000, 1), (10_000, 2)):
        measure(phones, coordinators)
