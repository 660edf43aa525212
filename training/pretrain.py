"""Teaches the network where the scorer expects a touch, on screens with or without an action."""

from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from .dataset import CUES, MAPS, Choices, Dataset, draw, rows_of
from .fit_scorer import scores
from .learner import Learner
from .loop import optimise
from .network import MAP_HEIGHT, MAP_WIDTH, POOLINGS
from .recipes import Pretraining
from .scorer import Scorer


class Teacher:
    def __init__(self, scorer: Scorer, data: Dataset, allowed: Tensor) -> None:
        self.scorer, self.data = scorer, data
        self.rows = rows_of(allowed & (data.steps[:, CUES] > 1))

    def lesson(self, count: int) -> tuple[Tensor, Choices, Tensor]:
        """Some steps, their widgets, and each widget's chance of a touch."""
        rows = draw(self.rows, count)
        choices = self.data.choices(rows)
        return rows, choices, choices.log_shares(scores(self.scorer, self.data, choices)).exp()

    def encoder_loss(self, learner: Learner, count: int) -> Tensor:
        """Each of a map's features is read as the logit of a touch in its cell."""
        rows, choices, shares = self.lesson(count)
        centres = self.data.centres[choices.cues]
        across = _cell_shares(centres[:, 0], MAP_WIDTH >> POOLINGS)
        down = _cell_shares(centres[:, 1], MAP_HEIGHT >> POOLINGS)
        cells = (down[:, :, None] * across[:, None]).flatten(1) * shares[:, None]
        heat = cells.new_zeros(count, cells.shape[1]).index_add(0, choices.owners, cells)
        features = learner.encode(self.data.steps[rows, MAPS][:, -1])
        return functional.cross_entropy(features.cpu(), heat)

    def sequence_loss(self, learner: Learner, count: int) -> Tensor:
        """The mixture should be dense at likely widgets, and also rank them as the scorer does."""
        rows, choices, shares = self.lesson(count)
        logits = learner.logits(learner.mixture(rows), choices)
        return -(shares * (logits + 2 * choices.log_shares(logits))).sum() / count


def pretrain(learner: Learner, teacher: Teacher, plan: Pretraining, work: Path) -> None:
    """Leaves the encoder frozen."""
    optimise(
        learner.network,
        plan.encoder,
        lambda: teacher.encoder_loss(learner, plan.encoder.batch),
        work / "encoder-pretraining.pt",
    )
    learner.freeze_encoder()
    optimise(
        learner.network,
        plan.sequence,
        lambda: teacher.sequence_loss(learner, plan.sequence.batch),
        work / "sequence-pretraining.pt",
    )


def _cell_shares(places: Tensor, cells: int) -> Tensor:
    """Spreads each place over the one or two cells nearest to it."""
    distances = places[:, None] * cells - (torch.arange(cells) + 0.5)
    return functional.normalize((1 - distances.abs()).clamp(min=0), p=1)
