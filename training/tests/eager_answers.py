"""Prints eager PyTorch's answer to each exported step. Arguments: a bundle and a dataset."""

import json
import sys
from pathlib import Path

import torch

from training import load_network, load_scorer
from training.dataset import MAPS, Dataset
from training.fit_scorer import scores


def main(bundle: str, folder: str) -> None:
    torch.set_num_threads(1)
    torch.set_grad_enabled(False)
    network, scorer, data = load_network(bundle), load_scorer(bundle), Dataset.load(Path(folder))
    for row in torch.arange(len(data.steps))[:, None]:
        mixture = network.forward(data.maps[data.steps[row, MAPS]], data.history(row))
        weights = mixture.log_weights.exp()[..., None]
        kernels = torch.cat([weights, mixture.means, mixture.deviations], dim=2)
        found = torch.cat([kernels.flatten(), scores(scorer, data, data.choices(row))])
        print(json.dumps(found.tolist()))


if __name__ == "__main__":
    main(*sys.argv[1:])
