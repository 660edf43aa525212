"""The widget scorer: one logit for each place that could be touched."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Scorer(nn.Module):
    """A small perceptron over a widget's numbers, plus one weight for each of its words.

    Word 0 is padding, and its weight stays zero.
    """

    def __init__(self, numbers: int, vocabulary: int, width: int = 32) -> None:
        super().__init__()
        self.hidden = nn.Linear(numbers, width)
        self.output = nn.Linear(width, 1, bias=False)
        self.words = nn.Embedding(vocabulary, 1, padding_idx=0)
        nn.init.zeros_(self.words.weight)

    def forward(self, numbers: Tensor, words: Tensor) -> Tensor:
        """From [widgets, numbers] and [widgets, words] to [widgets]."""
        by_numbers = self.output(functional.relu(self.hidden(numbers)))
        return torch.flatten(by_numbers + self.words(words).sum(dim=1))
