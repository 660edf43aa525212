"""The network at work on a dataset."""

import torch
from torch import Tensor

from .dataset import MAPS, Choices, Dataset
from .loss import log_density
from .network import Mixture, Network

MAPS_AT_ONCE = {"cpu": 8, "cuda": 1024}
STEPS_AT_ONCE = 512


class Learner:
    """Runs the network on `device`. All results come back to the CPU, where the data is."""

    def __init__(self, network: Network, data: Dataset, device: torch.device) -> None:
        self.network, self.data, self.device = network.to(device), data, device
        self.frozen_features: Tensor | None = None

    def encode(self, maps: Tensor) -> Tensor:
        parts = (self.data.maps[it] for it in torch.split(maps, MAPS_AT_ONCE[self.device.type]))
        return torch.cat([self.network.encode(it.to(self.device)) for it in parts])

    def freeze_encoder(self) -> None:
        """From now on a step costs a thirtieth as much, and the CNN cannot memorise screens."""
        with torch.no_grad():
            self.frozen_features = self.encode(torch.arange(len(self.data.maps)))

    def mixture(self, rows: Tensor) -> Mixture:
        maps = self.data.steps[rows, MAPS]
        if self.frozen_features is None:
            distinct, places = torch.unique(maps, return_inverse=True)
            features = self.encode(distinct)[places]
        else:
            features = self.frozen_features[maps]
        mixture = self.network.decide(features, self.data.history(rows).to(self.device))
        return Mixture(*(it.cpu() for it in mixture))

    def many_mixtures(self, rows: Tensor) -> Mixture:
        with torch.no_grad():
            parts = [self.mixture(it) for it in torch.split(rows, STEPS_AT_ONCE)]
        return Mixture(*(torch.cat(it) for it in zip(*parts, strict=True)))

    def logits(self, mixture: Mixture, choices: Choices) -> Tensor:
        """The log density at each widget's centre."""
        by_widget = Mixture(*(it[choices.owners] for it in mixture))
        return log_density(by_widget, self.data.centres[choices.cues])
