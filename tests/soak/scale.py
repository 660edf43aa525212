"""The two sizes of a soak."""

from dataclasses import dataclass
from pathlib import Path

from tests.rig.paths import DEBUG_BINARY, RELEASE_BINARY


@dataclass(frozen=True)
class Scale:
    """Times are in seconds."""

    binary: Path
    seconds: int
    hosts: int
    phones: int
    throttle: float
    crash_odds: int
    lease: int
    retention: int
    campaign_seconds: int
    """The mean length of a campaign."""
    rounds: int
    """In each, every kind of fault hits every part once."""
    warm_up: int | None
    """Levels are judged from then on. A run without one is too short for that."""
    least_pace: float
    """The share of all the steps that the phones could take with no fault and no pause."""


FULL = Scale(
    binary=RELEASE_BINARY,
    seconds=1800,
    hosts=5,
    phones=500,
    throttle=1.5,
    crash_odds=200,
    lease=15,
    retention=180,
    campaign_seconds=90,
    rounds=4,
    warm_up=420,
    least_pace=1 / 3,
)

SHORT = Scale(
    binary=DEBUG_BINARY,
    seconds=90,
    hosts=2,
    phones=20,
    throttle=0.25,
    crash_odds=10,
    lease=3,
    retention=3600,
    campaign_seconds=12,
    rounds=1,
    warm_up=None,
    # A slow machine must pass too, so this only tells work from none.
    least_pace=0.02,
)
