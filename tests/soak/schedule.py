"""Which fault hits what and when, as a pure function of the seed."""

import random
from dataclasses import dataclass
from enum import StrEnum
from itertools import product

from tests.soak.scale import Scale


class Part(StrEnum):
    """In the order in which they start."""

    REDIS = "redis"
    KAFKA = "kafka"
    COORDINATOR = "coordinator"
    INFERENCE = "inference"
    HOST = "host"


class Kind(StrEnum):
    KILL = "kill"
    FREEZE = "freeze"
    PARTITION = "partition"
    RESTART = "restart"


@dataclass(frozen=True)
class Fault:
    at: float
    kind: Kind
    part: Part
    members: tuple[int, ...]
    """A rolling restart takes these in turn. Any other fault has one."""
    seconds: float
    """How long the member stays dead, frozen or cut off."""


def head_count(part: Part, scale: Scale) -> int:
    return {Part.HOST: scale.hosts, Part.COORDINATOR: 2, Part.INFERENCE: 2}.get(part, 1)


def schedule(seed: int, scale: Scale) -> list[Fault]:
    """Faults come closer together than the longest lasts, so those of different parts overlap.

    A restart would hide a leak. So where a part has several members, its first is killed and
    restarted only in the last round, though it is frozen and cut off like the others.
    """
    draw = random.Random(f"faults {seed}")
    pairs = list(product(Kind, Part))
    # The spare slots let the fleet fill before the first fault, and recover after the last.
    gap = scale.seconds / (scale.rounds * len(pairs) + 3)
    faults: list[Fault] = []
    for number in range(1, scale.rounds + 1):
        for kind, part in draw.sample(pairs, len(pairs)):
            members = list(range(head_count(part, scale)))
            if kind in (Kind.KILL, Kind.RESTART) and number < scale.rounds:
                members = members[1:] or members
            at = round((len(faults) + 1 + draw.random()) * gap, 1)
            if kind is Kind.RESTART:
                faults.append(Fault(at, kind, part, tuple(members), 0))
            else:
                # Coordinators give a seat away after 4/3 of a lease, so some outlast that.
                seconds = round(draw.uniform(0.4, 2.2) * scale.lease, 1)
                faults.append(Fault(at, kind, part, (draw.choice(members),), seconds))
    return faults
