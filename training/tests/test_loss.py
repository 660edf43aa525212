import math
from statistics import NormalDist

import pytest
import torch

from training.dataset import Choices
from training.loss import class_weights, paper_loss
from training.network import EPSILON, Mixture, nnelu
from training.selection import select


def test_the_loss_matches_plain_arithmetic() -> None:
    shares = torch.rand(3, 4).softmax(dim=1)
    means, deviations = torch.rand(3, 4, 9), torch.rand(3, 4, 9) + 0.1
    gestures, weights = torch.rand(3, 9), [0.5, 1.0, 4.0]
    expected = 0.0
    for row, weight in enumerate(weights):
        likelihood = 0.0
        for kernel, share in enumerate(shares[row].tolist()):
            axes = torch.stack([means[row, kernel], deviations[row, kernel], gestures[row]], dim=1)
            likelihood += share * math.prod(NormalDist(m, d).pdf(x) for m, d, x in axes.tolist())
        prior = 0.5 * math.log(math.prod(shares[row].tolist())) / 4
        expected += weight * (prior - math.log(likelihood)) / 3
    mixture = Mixture(shares.log(), means, deviations)
    assert float(paper_loss(mixture, gestures, torch.tensor(weights), 0.5)) == pytest.approx(
        expected, rel=1e-5
    )


def test_class_weights_even_out_the_kinds_that_occur() -> None:
    gestures = torch.eye(9)[[2, 2, 2, 4]]
    assert class_weights(gestures).tolist() == pytest.approx([4 / 6, 0, 2, 0, 0, 0, 0])


def test_nnelu_is_positive_everywhere() -> None:
    found = nnelu(torch.tensor([-1e4, -1.0, 2.0])) - EPSILON
    assert found.tolist() == pytest.approx([0, math.exp(-1), 3], abs=1e-6)


def test_validation_keeps_the_scorer_only_if_it_helps() -> None:
    choices = Choices(torch.arange(4), torch.tensor([0, 0, 1, 1]), torch.tensor([0, 3]))
    right = torch.tensor([2.0, 0, 0, 2])
    good, bad = select(choices, right, -right), select(choices, -right, right)
    assert (good.uses_scorer, good.mixture_power, bad.uses_scorer) == (True, 0, False)
    assert good.top1 == {"uniform": 0.5, "mubot": 0, "scorer": 1, "default": 1}
