"""What leases and heartbeats cost as a fleet grows, with phones too slow to matter."""

import subprocess
import time

from bench.common import TAPSWARM, heading, row
from bench.fleet import NO_TRIAGE, SMALL_APP
from bench.fleet_rig import Fleet, fleet
from rig.process import wait_until

PHONES_PER_HOST = 100
PHONES_PER_CAMPAIGN = 200
SECONDS = 30
LEASED = 'tapswarm_phones{state="leased"}'
HEARTBEATS = "tapswarm_heartbeat_seconds"


def fill(running: Fleet) -> float:
    """Returns the seconds until every phone is leased."""
    start = time.monotonic()
    submit = [str(TAPSWARM), "submit", f"--coordinator={running.address}", f"--sim={SMALL_APP}"]
    slow = ["--strategy=fastbot", "--duration=1h", "--throttle=30s", NO_TRIAGE]
    for _ in range(running.phones // PHONES_PER_CAMPAIGN):
        command = [*submit, *slow, f"--phones={PHONES_PER_CAMPAIGN}"]
        subprocess.run(command, check=True, capture_output=True)
    wait_until("every phone is leased", lambda: running.metrics().get(LEASED) == running.phones)
    return time.monotonic() - start


def measure(phones: int) -> None:
    with fleet(SMALL_APP, phones // PHONES_PER_HOST, phones) as running:
        filled = fill(running)
        time.sleep(SECONDS / 2)
        services = (running.coordinator, running.redis)
        before, cpu = running.metrics(), [it.cpu_seconds() for it in services]
        time.sleep(SECONDS)
        cores = [(it.cpu_seconds() - at) / SECONDS for it, at in zip(services, cpu, strict=True)]
        after = running.metrics()
        peak = running.coordinator.peak_megabytes()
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
        "To lease all",
        "Heartbeats a second",
        "To serve one: mean / 99th percentile",
        "Cores: coordinator / Redis",
        "Coordinator's peak memory",
        "Lapsed leases",
    )
    for phones in (1000, 10_000):
        measure(phones)
