from pathlib import Path

import pytest
import torch
from torch import Tensor, nn

from training.loop import optimise, rate_at
from training.recipes import Recipe, Schedule

SCHEDULE = Schedule(steps=40, batch=4, rate=0.1)


def run(checkpoint: Path, stop_after: int | None = None) -> tuple[list[float], int]:
    """The weights that come out, and the steps that this run took."""
    torch.manual_seed(0)
    model, steps = nn.Linear(3, 1), 0

    def batch_loss() -> Tensor:
        nonlocal steps
        if steps == stop_after:
            raise InterruptedError
        steps += 1
        return torch.square(model(torch.randn(4, 3)) - 1).mean()

    optimise(model, SCHEDULE, batch_loss, checkpoint)
    return model.weight[0].tolist(), steps


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path: Path) -> None:
    unbroken, _ = run(tmp_path / "whole.pt")
    with pytest.raises(InterruptedError):
        run(tmp_path / "cut.pt", stop_after=22)
    assert run(tmp_path / "cut.pt") == (unbroken, 20)


def test_the_weights_that_validated_best_are_kept(tmp_path: Path) -> None:
    model = nn.Linear(1, 1)
    model.weight.data.zero_()
    # Training raises the weight by 0.1 a step, far beyond what validation likes.
    optimise(
        model,
        SCHEDULE,
        lambda: -model.weight.sum(),
        tmp_path / "run.pt",
        lambda: abs(model.weight.item() - 0.8),
    )
    assert model.weight.item() == pytest.approx(0.8, abs=0.01)


def test_the_default_schedule_is_the_papers() -> None:
    rates = [rate_at(Recipe().network, step) for step in (3599, 3600, 7199, 7200)]
    assert rates == pytest.approx([2e-4, 2e-5, 2e-5, 2e-6])
