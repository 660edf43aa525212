"""From an exported dataset to a bundle."""

import logging
import zlib
from dataclasses import asdict
from pathlib import Path

import torch

from .bundle import write_bundle
from .dataset import Dataset, rows_of
from .fit_network import fit_network
from .fit_scorer import fit_scorer, scores
from .learner import Learner
from .network import Network
from .pretrain import Teacher, pretrain
from .recipes import Recipe
from .selection import select

log = logging.getLogger(__name__)


def train(data: Dataset, recipe: Recipe, version: str, work: Path, out: Path) -> None:
    # Checkpoints of other data or another recipe must never be resumed.
    work = work / f"checkpoints-{zlib.crc32(repr(recipe).encode(), data.fingerprint()):08x}"
    work.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(recipe.seed)
    # Idle kernels have tiny gradients, on which a CPU is many times slower.
    torch.set_flush_denormal(True)
    device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
    log.info("training on %s, with checkpoints in %s", device, work)
    held_out = data.folds(recipe.folds)[0]

    learner, teacher = Learner(Network(recipe.kernels), data, device), None
    scorer = fit_scorer(data, ~held_out, recipe, work / "scorer.pt")
    if recipe.pretraining:
        teacher = Teacher(scorer, data, ~held_out)
        pretrain(learner, teacher, recipe.pretraining, work)
    fit_network(learner, held_out, recipe, teacher, work / "network.pt")

    rows = rows_of(held_out & data.has_choice() & data.is_original())
    choices = data.choices(rows)
    by_mixture = learner.logits(learner.many_mixtures(rows), choices)
    selection = select(choices, scores(scorer, data, choices), by_mixture)
    log.info("on %d steps of held-out apps: %s", len(rows), selection)

    # The scorer needs no validation to stop, so the one that ships learns from every app.
    scorer = fit_scorer(data, torch.ones_like(held_out), recipe, work / "final-scorer.pt")
    manifest = {
        "feature_version": data.feature_version,
        "version": version,
        "uses_scorer": selection.uses_scorer,
        "mixture_power": selection.mixture_power,
        "validation": {"steps": len(rows), "top1": selection.top1},
        "recipe": asdict(recipe),
    }
    write_bundle(out, manifest, learner.network, scorer, data.words.shape[1])
    log.info("wrote %s, version %s", out, version)
