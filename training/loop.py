"""The optimisation loop that every stage shares: progress, checkpoints and validation."""

import copy
import logging
import math
from collections.abc import Callable
from pathlib import Path

import torch
from torch import Tensor, nn

from .dataset import TrainingError
from .recipes import Schedule

MAX_STEPS_BETWEEN_CHECKPOINTS = 200
MAX_GRADIENT_NORM = 10.0

log = logging.getLogger(__name__)


def optimise(
    model: nn.Module,
    schedule: Schedule,
    batch_loss: Callable[[], Tensor],
    checkpoint: Path,
    validation_loss: Callable[[], float] | None = None,
) -> None:
    """Goes on from `checkpoint` if there is one, and ends with the weights that validated best."""
    optimiser = torch.optim.Adam(
        model.parameters(), schedule.rate, schedule.betas, weight_decay=schedule.weight_decay
    )
    done, best_loss, best = 0, math.inf, None
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location="cpu")
        model.load_state_dict(saved["model"])
        optimiser.load_state_dict(saved["optimiser"])
        torch.set_rng_state(saved["random"])
        done, best_loss, best = saved["done"], saved["best_loss"], saved["best"]
        log.info("%s: resumed at step %d", checkpoint.stem, done)
    interval = min(math.ceil(schedule.steps / 10), MAX_STEPS_BETWEEN_CHECKPOINTS)
    while done < schedule.steps:
        steps, total = range(done, min(done + interval, schedule.steps)), 0.0
        for step in steps:
            for group in optimiser.param_groups:
                group["lr"] = rate_at(schedule, step)
            optimiser.zero_grad()
            loss = batch_loss()
            torch.autograd.backward(loss)
            nn.utils.clip_grad_norm_(model.parameters(), MAX_GRADIENT_NORM)
            optimiser.step()
            total += loss.item()
        done = steps.stop
        if not math.isfinite(total):
            raise TrainingError(f"the loss of {checkpoint.stem} is not finite by step {done}")
        progress = f"step {done} of {schedule.steps}, loss {total / len(steps):.3f}"
        if validation_loss:
            with torch.no_grad():
                found = validation_loss()
            progress += f", on held-out apps {found:.3f}"
            if found < best_loss:
                best_loss, best = found, copy.deepcopy(model.state_dict())
        log.info("%s: %s", checkpoint.stem, progress)
        state = {
            "model": model.state_dict(),
            "optimiser": optimiser.state_dict(),
            "random": torch.get_rng_state(),
            "done": done,
            "best_loss": best_loss,
            "best": best,
        }
        torch.save(state, checkpoint.with_suffix(".partial"))
        checkpoint.with_suffix(".partial").replace(checkpoint)
    if best is not None:
        model.load_state_dict(best)


def rate_at(schedule: Schedule, step: int) -> float:
    decays = sum(step >= round(share * schedule.steps) for share in schedule.decays)
    return schedule.rate * 0.1**decays
