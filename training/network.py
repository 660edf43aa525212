"""MUBot's network (section III-B of the paper): a CNN, a GRU and a mixture density head."""

import math
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

MAP_HEIGHT, MAP_WIDTH = 144, 80
MAP_FEATURES = 180
SCREENS = 4
GESTURE_VALUES = 9
CHANNELS = (1, 16, 32, 64, 128)
POOLINGS = 3
# The paper gives no width. This one fits the sizes in its Table V.
WIDTH = 384
# The least deviation. One-hot kinds are exact, so their likelihood has no other bound.
EPSILON = 0.01


class Mixture(NamedTuple):
    log_weights: Tensor  # [batch, kernels]
    means: Tensor  # [batch, kernels, GESTURE_VALUES]
    deviations: Tensor  # likewise


def nnelu(values: Tensor) -> Tensor:
    """As printed in the paper it is negative below zero; its text asks for this."""
    return functional.elu(values) + (1 + EPSILON)


class Network(nn.Module):
    def __init__(self, kernels: int = 8) -> None:
        super().__init__()
        self.kernels = kernels
        layers = [nn.Conv2d(CHANNELS[i], CHANNELS[i + 1], 3, padding=1) for i in range(4)]
        layers.append(nn.Conv2d(CHANNELS[-1], 1, 1))
        self.convolutions = nn.ModuleList(layers)
        self.gru = nn.GRU(MAP_FEATURES + GESTURE_VALUES, WIDTH, batch_first=True)
        self.dense = nn.Linear(WIDTH, WIDTH)
        self.weights = nn.Linear(WIDTH, kernels)
        self.means = nn.Linear(WIDTH, kernels * GESTURE_VALUES)
        self.deviations = nn.Linear(WIDTH, kernels * GESTURE_VALUES)
        for name, parameter in self.named_parameters():
            if "bias" in name:
                nn.init.zeros_(parameter)
            elif name.startswith("convolutions"):
                nn.init.kaiming_normal_(parameter, nonlinearity="relu")
            else:
                is_head = not name.startswith(("gru", "dense"))
                nn.init.orthogonal_(parameter, gain=0.01 if is_head else 1)
        # Kernels start alike but for their places. Otherwise the first one to fit the one-hot
        # kinds takes every gesture, and the others never learn.
        with torch.no_grad():
            self.means.bias.view(kernels, GESTURE_VALUES)[:, :2].uniform_()
            self.deviations.bias.fill_(math.log(0.3))

    def encode(self, maps: Tensor) -> Tensor:
        """[count, 1, height, width] to [count, MAP_FEATURES]."""
        for index, convolution in enumerate(self.convolutions):
            maps = convolution(maps)
            # The last layer has one channel, which a ReLU could switch off for good.
            if index < len(self.convolutions) - 1:
                maps = functional.relu(maps)
            if index < POOLINGS:
                maps = functional.avg_pool2d(maps, 2)
        return maps.flatten(1)

    def decide(self, features: Tensor, gestures: Tensor) -> Mixture:
        """From [batch, SCREENS, MAP_FEATURES] and [batch, SCREENS, GESTURE_VALUES]."""
        _, state = self.gru(torch.cat([features, gestures], dim=2))
        hidden = functional.relu(self.dense(state[0]))
        shape = (-1, self.kernels, GESTURE_VALUES)
        return Mixture(
            functional.log_softmax(self.weights(hidden), dim=1),
            self.means(hidden).view(shape),
            nnelu(self.deviations(hidden)).view(shape),
        )

    def forward(self, maps: Tensor, gestures: Tensor) -> Mixture:
        """As the paper serves it: `maps` is [batch, SCREENS, height, width]."""
        features = self.encode(maps.reshape(-1, 1, MAP_HEIGHT, MAP_WIDTH))
        return self.decide(features.view(-1, SCREENS, MAP_FEATURES), gestures)
