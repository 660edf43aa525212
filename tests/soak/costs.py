"""What the work cost, for sizing a fleet."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median

from tests.soak.gauges import REDIS_COUNTERS, Reading
from tests.soak.schedule import Part


def costs(readings: list[Reading], work: Counter[str]) -> dict[str, dict[str, float]]:
    """Starting up is left out, since a process is read only once it is ready."""
    actions = max(1, work["actions"])
    found: dict[str, dict[str, float]] = {}
    for part in Part:
        own = [it for it in readings if it.subject.startswith(f"{part}-")]
        memory = [it.value for it in own if it.gauge == "memory_mb"] or [0]
        seconds = sum(_increases(own, "cpu_seconds"))
        found[part] = {
            "cpu_seconds_of_all": round(seconds),
            "cpu_ms_per_action": round(seconds * 1000 / actions, 2),
            "median_memory_mb_of_each": round(median(memory)),
            "most_memory_mb_of_any": round(max(memory)),
        }
    for gauge in REDIS_COUNTERS.values():
        found[Part.REDIS][f"{gauge}_per_action"] = round(sum(_increases(readings, gauge)) / actions)
    stored = (name for name in sorted(work) if name.endswith(("_bytes", "_objects")))
    found["artifacts"] = {f"{name}_per_action": round(work[name] / actions, 3) for name in stored}
    return found


def _increases(readings: list[Reading], gauge: str) -> Iterator[float]:
    lives: dict[int, list[float]] = defaultdict(list)
    for it in readings:
        if it.gauge == gauge:
            lives[it.life].append(it.value)
    return (values[-1] - values[0] for values in lives.values())
