from dataclasses import replace
from pathlib import Path

import pytest
import torch

from training import load_network, load_scorer
from training.bundle import write_bundle
from training.dataset import APP, CHOSEN, COLUMNS, Dataset
from training.fit_network import fit_network
from training.learner import Learner
from training.network import MAP_HEIGHT, MAP_WIDTH, Network
from training.recipes import Recipe
from training.scorer import Scorer

MODES = torch.tensor([[0.2, 0.2], [0.8, 0.7]])


@pytest.mark.parametrize(("kernels", "published"), [(8, 947_000), (4, 918_000)])
def test_the_size_is_that_of_table_v(kernels: int, published: int) -> None:
    size = sum(it.numel() for it in Network(kernels).parameters())
    assert size == pytest.approx(published, rel=0.05)


def two_mode_policy(count: int) -> Dataset:
    """On one screen, people tap either of two places, and never between them."""
    steps = torch.zeros(count, COLUMNS, dtype=torch.long)
    steps[:, APP], steps[:, CHOSEN] = torch.arange(count) % 5, -1
    gestures = torch.zeros(count, 4, 9)
    gestures[:, -1, :2] = MODES[torch.arange(count) % 2] + 0.02 * torch.randn(count, 2)
    gestures[:, -1, 2] = 1
    maps, none = torch.rand(1, 1, MAP_HEIGHT, MAP_WIDTH), torch.empty(0)
    return Dataset(1, 1, list("abcde"), maps, steps, gestures, none, none, none)


def test_the_papers_recipe_learns_two_modes_and_samples_both(tmp_path: Path) -> None:
    data, paper = two_mode_policy(200), Recipe()
    recipe = replace(paper, network=replace(paper.network, steps=250, batch=64, decays=(0.8,)))
    learner = Learner(Network(), data, torch.device("cpu"))
    fit_network(learner, data.steps[:, APP] == 0, recipe, None, tmp_path / "network.pt")
    log_weights, means, deviations = (it[0] for it in learner.many_mixtures(torch.tensor([0])))
    kernels = torch.multinomial(log_weights.exp(), 1000, replacement=True)
    samples = torch.normal(means[kernels], deviations[kernels])
    shares = (torch.cdist(samples[:, :2], MODES) < 0.15).float().mean(dim=0)
    assert shares.min() > 0.3 and shares.sum() > 0.8
    assert (samples[:, 2:].argmax(dim=1) == 0).float().mean() > 0.9


def test_a_bundle_gives_back_the_networks_that_went_in(tmp_path: Path) -> None:
    network, scorer, path = Network(kernels=3), Scorer(5, 9), tmp_path / "bundle.zip"
    for parameter in [*network.parameters(), *scorer.parameters()]:
        parameter.data += 0.02 * torch.randn_like(parameter)
    write_bundle(path, {}, network, scorer, words=4)
    screens = torch.rand(2, 4, MAP_HEIGHT, MAP_WIDTH), torch.rand(2, 4, 9)
    torch.testing.assert_close(load_network(path)(*screens), network(*screens))
    cues = torch.rand(6, 5), torch.randint(9, (6, 4))
    torch.testing.assert_close(load_scorer(path)(*cues), scorer(*cues))
