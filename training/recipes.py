"""How to train, by name."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    """Adam's. The rate falls to a tenth at each of `decays`, given as shares of the steps."""

    steps: int
    batch: int
    rate: float
    decays: tuple[float, ...] = (0.7,)
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = 0.0


@dataclass(frozen=True)
class Pretraining:
    """The network first learns from the scorer, on screens that need no human label."""

    encoder: Schedule
    sequence: Schedule


@dataclass(frozen=True)
class Recipe:
    """The defaults are the paper's (section III-C), apart from the scorer, which it lacks."""

    kernels: int = 8
    network: Schedule = Schedule(12_000, 512, 2e-4, (0.3, 0.6), (0.5, 0.999), 5e-4)
    # The paper's λ: below 1 it removes idle kernels, and above 1 it keeps them.
    prior_factor: float = 0.5
    # 0 weighs every action alike, and 1 every kind.
    class_weight_power: float = 1.0
    # Augmented forms of each trace.
    variants: int = 0
    # Deviations added to a gesture's place and kind, which keep kernels from memorising it.
    label_noise: tuple[float, float] = (0.0, 0.0)
    # The weight of ranking the chosen widget first, beside the paper's loss.
    ranking_weight: float = 0.0
    pretraining: Pretraining | None = None
    scorer: Schedule = Schedule(300, 1024, 0.02)
    # The scorer's penalties on squared weights, at a thousand choices; they shrink with more.
    number_penalty: float = 4e-3
    word_penalty: float = 2e-3
    # One part of the apps is held out.
    folds: int = 5
    seed: int = 0


RECIPES = {
    "paper": Recipe(),
    # For about a thousand actions, and a few minutes on one core.
    "starter": Recipe(
        network=Schedule(300, 64, 3e-4, weight_decay=5e-4),
        prior_factor=1.1,
        class_weight_power=0.25,
        variants=8,
        label_noise=(0.02, 0.2),
        ranking_weight=2.0,
        pretraining=Pretraining(encoder=Schedule(450, 12, 1e-3), sequence=Schedule(500, 64, 1e-3)),
        scorer=Schedule(150, 1024, 0.02),
    ),
}
