"""The paper's loss (sections III-B and III-C)."""

import math

import torch
from torch import Tensor

from .network import Mixture

# Without a floor, the prior term falls for ever as a weight nears zero.
NEGLIGIBLE_WEIGHT = 1e-3


def log_density(mixture: Mixture, points: Tensor) -> Tensor:
    """At one point a row. Shorter points are places, with the kinds summed out."""
    axes = points.shape[1]
    means, deviations = mixture.means[..., :axes], mixture.deviations[..., :axes]
    distances = (points[:, None] - means) / deviations
    by_axis = -distances.square() / 2 - deviations.log() - math.log(math.tau) / 2
    return torch.logsumexp(mixture.log_weights + by_axis.sum(dim=2), dim=1)


def paper_loss(mixture: Mixture, gestures: Tensor, weights: Tensor, prior_factor: float) -> Tensor:
    """The mixture's negative log-likelihood and the prior term, weighted row by row.

    The paper sums the prior over the kernels. With its λ of 0.5, that outweighs the data and
    leaves one kernel. As a mean, it removes only the kernels that explain next to nothing.
    """
    log_weights = mixture.log_weights.clamp(min=math.log(NEGLIGIBLE_WEIGHT))
    prior = -(prior_factor - 1) * log_weights.mean(dim=1)
    return (weights * (prior - log_density(mixture, gestures))).mean()


def class_weights(gestures: Tensor) -> Tensor:
    """One for each kind, so that all kinds that occur weigh the same in all."""
    counts = gestures[:, 2:].sum(dim=0)
    return torch.where(counts > 0, counts.sum() / counts / (counts > 0).sum(), 0)
