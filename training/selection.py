"""Chooses, on held-out apps, what a bundle's `default` model is."""

from dataclasses import dataclass

from torch import Tensor

from .dataset import Choices

POWERS = (0.0, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1.0)


@dataclass(frozen=True)
class Selection:
    uses_scorer: bool
    mixture_power: float
    top1: dict[str, float]


def select(choices: Choices, by_scorer: Tensor, by_mixture: Tensor) -> Selection:
    """By likelihood, which a few hundred steps measure far better than top-1."""
    power = min(POWERS, key=lambda it: float(choices.surprise(by_scorer + it * by_mixture)))
    combined = by_scorer + power * by_mixture
    uses_scorer = bool(choices.surprise(combined) < choices.surprise(by_mixture))
    models = {
        "uniform": by_scorer * 0,
        "mubot": by_mixture,
        "scorer": by_scorer,
        "default": combined if uses_scorer else by_mixture,
    }
    top1 = {name: round(choices.top1(logits), 3) for name, logits in models.items()}
    return Selection(uses_scorer, power, top1)
