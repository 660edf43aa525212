"""What release 0.1 wrote for training, and what training wrote for it, stays readable."""

import json
import tarfile
from pathlib import Path

import pytest

from training.bundle import load_network, load_scorer
from training.dataset import Dataset, TrainingError

FROZEN = Path(__file__).parents[2] / "tests/releases/0.1"


@pytest.fixture
def folder(tmp_path: Path) -> Path:
    with tarfile.open(FROZEN / "dataset.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "dataset"


def test_its_dataset_is_read_whole(folder: Path) -> None:
    data = Dataset.load(folder)
    assert (data.apps, data.feature_version, data.vocabulary) == (["org.example.bank"], 1, 16384)
    arrays = [data.maps, data.steps, data.gestures, data.numbers, data.words, data.centres]
    shapes = [(5, 1, 144, 80), (80, 9), (80, 4, 9), (185, 40), (185, 24), (185, 2)]
    assert [tuple(array.shape) for array in arrays] == shapes
    assert int(data.has_gesture().sum()) == 49
    assert data.fingerprint() == 1903784568


def test_a_newer_dataset_is_refused(folder: Path) -> None:
    (folder / "dataset.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(TrainingError, match=r"format 99.*upgrade"):
        Dataset.load(folder)


def test_its_bundle_gives_its_weights_back() -> None:
    network, scorer = load_network(FROZEN / "bundle.zip"), load_scorer(FROZEN / "bundle.zip")
    assert network.kernels == 2
    assert scorer.hidden.weight[0, :3].tolist() == pytest.approx([-0.5, 0.1, 0.7])
