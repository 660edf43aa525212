"""Puts a soak's record through every check."""

from dataclasses import asdict
from typing import Any

from tests.soak import checks
from tests.soak.costs import costs
from tests.soak.levels import levels, still_growing
from tests.soak.run import Record
from tests.soak.scale import Scale
from tests.soak.schedule import schedule

LEVELS = "memory, descriptors, disk, keys and metrics level off"


def summary(seed: int, scale: Scale, record: Record) -> dict[str, Any]:
    campaigns, planned = record.campaigns, schedule(seed, scale)
    problems = {
        "no process ends unasked or hangs": record.mishaps,
        "every fault happened": checks.missing_faults(planned, record.injections),
        "enough work was done": checks.too_little_work(campaigns, scale),
        "no acknowledged campaign is lost": checks.lost_campaigns(campaigns),
        "no counted crash is lost": checks.lost_crashes(campaigns),
        "no phone has two owners": checks.shared_phones(campaigns),
        "no seat has two phones": checks.shared_seats(campaigns),
        "the whole fleet works afterwards": checks.absent_from(record.roll_call, scale),
        "nothing outlasts the retention": record.leftovers,
    }
    found = []
    if scale.warm_up is not None:
        # The load falls off afterwards, which would flatter every level.
        found = levels([it for it in record.readings if it.at <= scale.seconds], scale.warm_up)
        problems[LEVELS] = still_growing(found)
    work = checks.work_done(campaigns)
    return {
        "passed": not any(problems.values()),
        "seed": seed,
        "scale": asdict(scale) | {"binary": str(scale.binary)},
        "problems": problems,
        "not_judged": [] if LEVELS in problems else [LEVELS],
        "work": dict(sorted(work.items())),
        "costs": costs(record.readings, work),
        "levels": list(map(asdict, found)),
        "faults": list(map(asdict, record.injections)),
    }
