"""Trains the widget scorer. It is small enough to stay on the CPU."""

from pathlib import Path

import torch
from torch import Tensor

from .dataset import APP, Choices, Dataset, rows_of
from .loop import optimise
from .recipes import Recipe
from .scorer import Scorer


def fit_scorer(data: Dataset, allowed: Tensor, recipe: Recipe, checkpoint: Path) -> Scorer:
    usable = allowed & data.has_choice()
    rows, scarcity = rows_of(usable), 1000 / max(int((usable & data.is_original()).sum()), 1000)
    apps = data.steps[rows, APP]
    # An app with many traces counts for more than one with few, but not in proportion.
    chances = torch.bincount(apps)[apps].float().rsqrt()
    scorer = Scorer(data.numbers.shape[1], data.vocabulary)

    def batch_loss() -> Tensor:
        choices = data.choices(rows[torch.multinomial(chances, recipe.scorer.batch, True)])
        by_numbers = scorer.hidden.weight.square().sum() + scorer.output.weight.square().sum()
        by_words = scorer.words.weight.square().sum()
        penalty = recipe.number_penalty * by_numbers + recipe.word_penalty * by_words
        return choices.surprise(scores(scorer, data, choices)) + scarcity * penalty

    optimise(scorer, recipe.scorer, batch_loss, checkpoint)
    return scorer.requires_grad_(False)


def scores(scorer: Scorer, data: Dataset, choices: Choices) -> Tensor:
    return scorer.forward(data.numbers[choices.cues], data.words[choices.cues])
