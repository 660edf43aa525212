"""The arrays that `tapswarm model export` writes. Nothing here makes or changes a feature."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from .network import GESTURE_VALUES, MAP_HEIGHT, MAP_WIDTH, SCREENS

FORMAT = 1
# The columns of `steps.i32`.
APP, VARIANT, MAPS, FIRST_CUE, CUES, CHOSEN, COLUMNS = 0, 1, slice(2, 6), 6, 7, 8, 9


class TrainingError(Exception):
    """Something that the user can put right."""


class Choices(NamedTuple):
    """The widgets of some steps, one step after another."""

    cues: Tensor  # [widgets], rows of the dataset's cues
    owners: Tensor  # [widgets], which of the steps each belongs to
    chosen: Tensor  # [steps], indices into `cues`; meaningless where nothing was chosen

    def log_shares(self, logits: Tensor) -> Tensor:
        """A log-softmax within each step."""
        zeros = logits.new_zeros(len(self.chosen))
        peaks = zeros.scatter_reduce(0, self.owners, logits.detach(), "amax", include_self=False)
        logits = logits - peaks[self.owners]
        return logits - zeros.index_add(0, self.owners, logits.exp())[self.owners].log()

    def surprise(self, logits: Tensor) -> Tensor:
        """The mean negative log-likelihood of what was chosen."""
        return -self.log_shares(logits)[self.chosen].mean()

    def top1(self, logits: Tensor) -> float:
        """Ties share the credit."""
        rival = logits - logits[self.chosen][self.owners]
        zeros = logits.new_zeros(len(self.chosen))
        above = zeros.index_add(0, self.owners, (rival > 0).float())
        tied = zeros.index_add(0, self.owners, (rival == 0).float())
        return float(((above == 0) / tied).mean())


@dataclass(frozen=True)
class Dataset:
    """Steps are named by their rows. The large arrays stay on disk until they are read."""

    feature_version: int
    vocabulary: int
    apps: list[str]
    maps: Tensor
    steps: Tensor
    gestures: Tensor
    numbers: Tensor
    words: Tensor
    centres: Tensor

    @classmethod
    def load(cls, folder: Path) -> "Dataset":
        def array(name: str, *shape: int) -> Tensor:
            path, kind = folder / name, "<f4" if name.endswith("f32") else "<i4"
            values = np.memmap(path, kind, "c") if path.stat().st_size else np.empty(0, kind)
            return torch.from_numpy(values).view(-1, *shape)

        about = json.loads((folder / "dataset.json").read_text())
        if about["format"] > FORMAT:
            raise TrainingError(
                f"{folder} has dataset format {about['format']}, and this training code reads "
                f"format {FORMAT}; upgrade it"
            )
        if about["map"] != [MAP_HEIGHT, MAP_WIDTH]:
            raise TrainingError(
                f"{folder} was exported by another version of tapswarm; "
                "export it with the version that this training code came with"
            )
        return cls(
            feature_version=about["feature_version"],
            vocabulary=about["vocabulary"],
            apps=about["apps"],
            maps=array("maps.f32", 1, MAP_HEIGHT, MAP_WIDTH),
            steps=array("steps.i32", COLUMNS).long(),
            gestures=array("gestures.f32", SCREENS, GESTURE_VALUES),
            numbers=array("numbers.f32", about["numbers"]),
            words=array("words.i32", about["words"]),
            centres=array("centres.f32", 2),
        )

    def fingerprint(self) -> int:
        found = 0
        for values in (self.steps, self.gestures, self.numbers, self.words):
            found = zlib.crc32(values.numpy().data, found)
        return found

    def has_gesture(self) -> Tensor:
        return self.gestures[:, -1, 2:].sum(dim=1) > 0

    def has_choice(self) -> Tensor:
        return self.steps[:, CHOSEN] >= 0

    def is_original(self) -> Tensor:
        return self.steps[:, VARIANT] == 0

    def folds(self, count: int) -> list[Tensor]:
        """Masks of steps that share no app. Apps in which nobody chose a widget are in none."""
        apps = torch.unique(self.steps[self.has_choice(), APP]).tolist()
        if len(apps) < 2:
            raise TrainingError(
                "give traces with taps in at least two apps, since validation holds out whole apps"
            )
        apps.sort(key=lambda app: zlib.crc32(self.apps[app].encode()))
        parts = [apps[start::count] for start in range(min(count, len(apps)))]
        return [torch.isin(self.steps[:, APP], torch.tensor(part)) for part in parts]

    def history(self, rows: Tensor) -> Tensor:
        """The gestures that the network is shown: the one to come is zeros."""
        gestures = self.gestures[rows]
        gestures[:, -1] = 0
        return gestures

    def choices(self, rows: Tensor) -> Choices:
        steps = self.steps[rows]
        starts = steps[:, CUES].cumsum(0) - steps[:, CUES]
        owners = torch.repeat_interleave(steps[:, CUES])
        cues = torch.arange(len(owners)) + (steps[:, FIRST_CUE] - starts)[owners]
        return Choices(cues, owners, starts + steps[:, CHOSEN])


def rows_of(mask: Tensor) -> Tensor:
    return mask.nonzero().flatten()


def draw(rows: Tensor, count: int) -> Tensor:
    return rows[torch.randint(len(rows), (count,))]
