"""The networks as ONNX graphs, laid out for serving.

They are written node by node, since a traced GRU repeats work that a server can cache or skip.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import torch
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from torch import Tensor, nn

from .network import (
    EPSILON,
    GESTURE_VALUES,
    MAP_FEATURES,
    MAP_HEIGHT,
    MAP_WIDTH,
    POOLINGS,
    SCREENS,
    WIDTH,
    Network,
)
from .scorer import Scorer

OPSET = 17
IR_VERSION = 8
# In PyTorch's order.
GATES = ("reset", "update", "new")
HEADS = ("dense", "weights", "means", "deviations")

Shapes = Mapping[str, list[int | str]]


class Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def constant(self, name: str, values: Tensor) -> str:
        array = np.ascontiguousarray(values.detach().cpu().numpy())
        self.constants.append(numpy_helper.from_array(array, name))
        return name

    def integers(self, *values: int) -> str:
        return self.constant(f"integers{len(self.constants)}", torch.tensor(values))

    def node(self, operator: str, *inputs: str, output: str = "", **attributes: Any) -> str:
        output = output or f"{operator}{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def linear(self, name: str, values: str, weight: Tensor, bias: Tensor) -> str:
        product = self.node("MatMul", values, self.constant(f"{name}.matrix", weight.T))
        return self.node("Add", product, self.constant(f"{name}.bias", bias))

    def layer(self, name: str, values: str, layer: nn.Linear) -> str:
        return self.linear(name, values, layer.weight, layer.bias)

    def finish(self, name: str, inputs: Shapes, outputs: Shapes) -> ModelProto:
        def describe(shapes: Shapes) -> list[Any]:
            kinds = {"words": TensorProto.INT32}
            return [
                helper.make_tensor_value_info(key, kinds.get(key, TensorProto.FLOAT), shape)
                for key, shape in shapes.items()
            ]

        graph = helper.make_graph(
            self.nodes, name, describe(inputs), describe(outputs), self.constants
        )
        opsets = [helper.make_opsetid("", OPSET)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def encoder_graph(network: Network) -> ModelProto:
    """Ends with the GRU's projection of a map's features, so that this is cached with them."""
    graph, state, values = Graph(), network.state_dict(), "maps"
    for index in range(len(network.convolutions)):
        names = [f"convolutions.{index}.{part}" for part in ("weight", "bias")]
        size = state[names[0]].shape[-1]
        constants = [graph.constant(name, state[name]) for name in names]
        window = {"kernel_shape": [size] * 2, "pads": [size // 2] * 4, "strides": [1, 1]}
        values = graph.node("Conv", values, *constants, output="", **window)
        if index < len(network.convolutions) - 1:
            values = graph.node("Relu", values)
        if index < POOLINGS:
            values = graph.node("AveragePool", values, kernel_shape=[2, 2], strides=[2, 2])
    # The first two gates only ever add their two biases together.
    bias = state["gru.bias_ih_l0"].clone()
    bias[: 2 * WIDTH] += state["gru.bias_hh_l0"][: 2 * WIDTH]
    weight = state["gru.weight_ih_l0"][:, :MAP_FEATURES]
    values = graph.linear("projection", graph.node("Flatten", values), weight, bias)
    graph.node("Identity", values, output="features")
    inputs: Shapes = {"maps": ["count", 1, MAP_HEIGHT, MAP_WIDTH]}
    return graph.finish("encoder", inputs, {"features": ["count", len(GATES) * WIDTH]})


def sequence_graph(network: Network) -> ModelProto:
    graph = Graph()
    hidden = graph.node("Relu", graph.layer("dense", unrolled_gru(graph, network), network.dense))
    graph.node("Softmax", graph.layer("weights", hidden, network.weights), output="weights", axis=1)
    shape = graph.integers(-1, network.kernels, GESTURE_VALUES)
    graph.node("Reshape", graph.layer("means", hidden, network.means), shape, output="means")
    bent = graph.node("Elu", graph.layer("deviations", hidden, network.deviations))
    positive = graph.node("Add", bent, graph.constant("floor", torch.tensor([1 + EPSILON])))
    graph.node("Reshape", positive, shape, output="deviations")
    inputs: Shapes = {
        "features": ["batch", SCREENS, len(GATES) * WIDTH],
        "gestures": ["batch", SCREENS, GESTURE_VALUES],
    }
    by_kernel: list[int | str] = ["batch", network.kernels, GESTURE_VALUES]
    outputs = {"weights": by_kernel[:2], "means": by_kernel, "deviations": by_kernel}
    return graph.finish("sequence", inputs, outputs)


def unrolled_gru(graph: Graph, network: Network) -> str:
    """Adds the GRU's steps, and returns the name of its last state."""
    state = network.state_dict()
    by_gesture = graph.constant("gesture.matrix", state["gru.weight_ih_l0"][:, MAP_FEATURES:].T)
    projected = graph.node("Add", graph.node("MatMul", "gestures", by_gesture), "features")
    parts = [f"{gate}{step}" for step in range(SCREENS) for gate in GATES]
    flat, sizes = graph.node("Flatten", projected), graph.integers(*[WIDTH] * len(parts))
    graph.nodes.append(helper.make_node("Split", [flat, sizes], parts, axis=1))
    for gate, weight in zip(GATES, state["gru.weight_hh_l0"].split(WIDTH), strict=True):
        graph.constant(f"{gate}.matrix", weight.T)
    bias = graph.constant("new.bias", state["gru.bias_hh_l0"][2 * WIDTH :])

    def candidate(step: int, reset: str, recalled: str) -> str:
        kept = graph.node("Mul", graph.node("Sigmoid", reset), recalled)
        return graph.node("Tanh", graph.node("Add", kept, f"new{step}"))

    # The first state is zero, so the first step needs no products.
    new = candidate(0, "reset0", bias)
    hidden = graph.node("Sub", new, graph.node("Mul", graph.node("Sigmoid", "update0"), new))
    for step in range(1, SCREENS):
        reset, update, recalled = (graph.node("MatMul", hidden, f"{it}.matrix") for it in GATES)
        reset = graph.node("Add", reset, f"reset{step}")
        update = graph.node("Sigmoid", graph.node("Add", update, f"update{step}"))
        new = candidate(step, reset, graph.node("Add", recalled, bias))
        hidden = graph.node("Add", graph.node("Mul", graph.node("Sub", hidden, new), update), new)
    return hidden


def scorer_graph(scorer: Scorer, words: int) -> ModelProto:
    graph = Graph()
    hidden = graph.node("Relu", graph.layer("hidden", "numbers", scorer.hidden))
    product = graph.node("MatMul", hidden, graph.constant("output.matrix", scorer.output.weight.T))
    found = graph.node("Gather", graph.constant("lexicon", scorer.words.weight[:, 0]), "words")
    by_words = graph.node("ReduceSum", found, graph.integers(1), keepdims=0)
    graph.node("Add", graph.node("Reshape", product, graph.integers(-1)), by_words, output="scores")
    inputs: Shapes = {"numbers": ["count", scorer.hidden.in_features], "words": ["count", words]}
    return graph.finish("scorer", inputs, {"scores": ["count"]})


def constants(*models: ModelProto) -> dict[str, Tensor]:
    found = (it for model in models for it in model.graph.initializer)
    return {it.name: torch.from_numpy(numpy_helper.to_array(it).copy()) for it in found}


def network_of(encoder: ModelProto, sequence: ModelProto) -> Network:
    """A network that computes what the graphs do."""
    found = constants(encoder, sequence)
    state = {name: it for name, it in found.items() if name.startswith("convolutions")}
    for head in HEADS:
        state[f"{head}.weight"] = found[f"{head}.matrix"].T
        state[f"{head}.bias"] = found[f"{head}.bias"]
    state["gru.weight_ih_l0"] = torch.cat([found["projection.matrix"], found["gesture.matrix"]]).T
    state["gru.weight_hh_l0"] = torch.cat([found[f"{gate}.matrix"].T for gate in GATES])
    state["gru.bias_ih_l0"] = found["projection.bias"]
    state["gru.bias_hh_l0"] = torch.cat([torch.zeros(2 * WIDTH), found["new.bias"]])
    network = Network(kernels=len(found["weights.bias"]))
    network.load_state_dict(state)
    return network.eval()


def scorer_of(graph: ModelProto) -> Scorer:
    found = constants(graph)
    numbers, width = found["hidden.matrix"].shape
    scorer = Scorer(numbers, len(found["lexicon"]), width)
    state = {
        "hidden.weight": found["hidden.matrix"].T,
        "hidden.bias": found["hidden.bias"],
        "output.weight": found["output.matrix"].T,
        "words.weight": found["lexicon"][:, None],
    }
    scorer.load_state_dict(state)
    return scorer.eval()
