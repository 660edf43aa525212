"""Trains the paper's network on people's gestures."""

from pathlib import Path

import torch
from torch import Tensor

from .dataset import CHOSEN, draw, rows_of
from .learner import Learner
from .loop import optimise
from .loss import class_weights, paper_loss
from .network import GESTURE_VALUES, Mixture
from .pretrain import Teacher
from .recipes import Recipe


def fit_network(
    learner: Learner, held_out: Tensor, recipe: Recipe, teacher: Teacher | None, checkpoint: Path
) -> None:
    """A teacher's lessons go on beside the gestures, so that a few of those cannot undo them."""
    data = learner.data
    training = rows_of(data.has_gesture() & ~held_out)
    validation = rows_of(data.has_gesture() & held_out & data.is_original())
    by_kind = class_weights(data.gestures[training, -1]) ** recipe.class_weight_power
    place_noise, kind_noise = recipe.label_noise
    noise = torch.tensor([place_noise] * 2 + [kind_noise] * (GESTURE_VALUES - 2))

    def loss(rows: Tensor, mixture: Mixture, jitter: Tensor) -> Tensor:
        gestures = data.gestures[rows, -1]
        weights = gestures[:, 2:] @ by_kind
        found = paper_loss(mixture, gestures + jitter, weights, recipe.prior_factor)
        chose = data.steps[rows, CHOSEN] >= 0
        if recipe.ranking_weight and chose.any():
            choices = data.choices(rows[chose])
            logits = learner.logits(Mixture(*(it[chose] for it in mixture)), choices)
            found = found + recipe.ranking_weight * choices.surprise(logits)
        return found

    def batch_loss() -> Tensor:
        rows = draw(training, recipe.network.batch)
        found = loss(rows, learner.mixture(rows), noise * torch.randn(len(rows), GESTURE_VALUES))
        return found + teacher.sequence_loss(learner, len(rows)) if teacher else found

    fixed_jitter = noise * torch.randn(len(validation), GESTURE_VALUES)

    def validation_loss() -> float:
        return float(loss(validation, learner.many_mixtures(validation), fixed_jitter))

    optimise(learner.network, recipe.network, batch_loss, checkpoint, validation_loss)
