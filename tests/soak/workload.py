"""The stream of campaigns, as a pure function of the seed."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count

from tests.soak.scale import Scale

# Each campaign's share of the fleet. Dealing the same hand again and again keeps the load steady.
SHARES = (0.01, 0.02, 0.04, 0.06, 0.1, 0.1, 0.2, 0.3)
# `swarm` and `mubot` ask the model.
STRATEGIES = ("swarm", "swarm", "mubot", "fastbot", "fastbot", "monkey", "sapienz")
CANCEL_EVERY = 6
INDEPENDENT_EVERY = 5


@dataclass(frozen=True)
class Order:
    key: str
    phones: int
    flags: tuple[str, ...]
    cancel_after: float | None = None
    """Seconds from its submission."""


def orders(seed: int, scale: Scale) -> Iterator[Order]:
    draw = random.Random(f"campaigns {seed}")

    def deal(size: int) -> Iterator[int]:
        while True:
            yield from draw.sample(range(size), size)

    for number, share, strategy in zip(count(), deal(len(SHARES)), deal(len(STRATEGIES))):
        phones = max(1, round(SHARES[share] * scale.phones))
        seconds = round(draw.uniform(0.5, 1.5) * scale.campaign_seconds)
        steps = round(seconds / scale.throttle)
        budget, cancel_after = draw.choice((f"--duration={seconds}s", f"--steps={steps}")), None
        if number % CANCEL_EVERY == 1:
            budget, cancel_after = "--duration=1h", draw.uniform(0, seconds)
        flags = (
            f"--strategy={STRATEGIES[strategy]}",
            f"--min-phones={max(1, phones // draw.choice((2, 4, phones)))}",
            budget,
            "--triage=25",
            f"--team=team-{draw.randrange(3)}",
            f"--priority={draw.choice((50, 50, 51))}",
            f"--mode={'collaborative' if (number + 1) % INDEPENDENT_EVERY else 'independent'}",
        )
        yield Order(f"soak-{seed}-{number}", phones, flags, cancel_after)


def roll_call(scale: Scale, attempt: int) -> Order:
    """Needs every phone at once, and has each ask the model."""
    flags = ("--strategy=mubot", f"--min-phones={scale.phones}", "--steps=12", "--triage=0")
    return Order(f"roll-call-{attempt}", scale.phones, flags)
