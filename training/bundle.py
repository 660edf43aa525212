"""A trained model as one file: a zip of `manifest.json` and three ONNX graphs."""

import json
from collections.abc import Mapping
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import onnx

from . import graphs
from .network import Network
from .scorer import Scorer

FORMAT = 1


def write_bundle(
    path: Path, manifest: Mapping[str, object], network: Network, scorer: Scorer, words: int
) -> None:
    """The same weights give the same bytes. An older file stays until the new one is whole."""
    entries = {"manifest.json": json.dumps({"format": FORMAT, **manifest}, indent=2).encode()}
    for name, graph in [
        ("encoder.onnx", graphs.encoder_graph(network)),
        ("sequence.onnx", graphs.sequence_graph(network)),
        ("scorer.onnx", graphs.scorer_graph(scorer, words)),
    ]:
        onnx.checker.check_model(graph, full_check=True)
        entries[name] = graph.SerializeToString()
    partial = path.with_name(path.name + ".partial")
    with ZipFile(partial, "w") as archive:
        for name, content in entries.items():
            archive.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    partial.replace(path)


def load_network(bundle_path: Path | str) -> Network:
    """The paper's network in eager PyTorch, with a bundle's weights."""
    return graphs.network_of(_graph(bundle_path, "encoder"), _graph(bundle_path, "sequence"))


def load_scorer(bundle_path: Path | str) -> Scorer:
    return graphs.scorer_of(_graph(bundle_path, "scorer"))


def _graph(bundle_path: Path | str, name: str) -> onnx.ModelProto:
    with ZipFile(bundle_path) as archive:
        return onnx.load_model_from_string(archive.read(f"{name}.onnx"))
