"""Building an ONNX graph node by node from a Keras network's weights."""

from typing import Any

import keras
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from kospace.array_types import Floats
from kospace.inference.config import MIN_PROBABILITY

RUNTIME_DOMAIN = "com.microsoft"  # its 8-bit operators take channels last, as Keras does


class OnnxGraphBuilder:
    def __init__(self, network: keras.Model) -> None:
        self.network = network
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[TensorProto] = []

    def get_weights(self, layer_name: str) -> list[Floats]:
        return list(self.network.get_layer(layer_name).get_weights())

    def add_node(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        """Add a node, and return its output's name. An input that is not a name is a constant."""
        names = [value if isinstance(value, str) else self._add_constant(value) for value in inputs]
        output = f"{operator}{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def add_dense(self, layer_name: str, source: str) -> str:
        kernel, bias = self.get_weights(layer_name)
        return self.add_node("Add", self.add_node("MatMul", source, kernel), bias)

    def add_time_major_lstm(self, layer_name: str, source: str, scales: Floats | float = 1) -> str:
        """Add a BiLSTM that maps (gaps, windows, inputs) to (gaps, 2, windows, units)."""
        weights = [_reorder_gates(weight) for weight in self.get_weights(layer_name)]
        kernel, recurrent, bias = (np.stack(weights[index::3]) for index in range(3))
        biases = np.concatenate([bias, np.zeros_like(bias)], axis=1)
        attributes = {"direction": "bidirectional", "hidden_size": recurrent.shape[-1]}
        return self.add_node("LSTM", source, kernel * scales, recurrent, biases, **attributes)

    def to_batch_major(self, states: str) -> str:
        """Reshape an LSTM's output to Keras' layout, (windows, gaps, 2 * units)."""
        return self.add_node(
            "Reshape", self.add_node("Transpose", states, perm=[2, 0, 1, 3]), [0, 0, -1]
        )

    def add_lstm(self, layer_name: str, source: str) -> str:
        time_major = self.add_node("Transpose", source, perm=[1, 0, 2])
        return self.to_batch_major(self.add_time_major_lstm(layer_name, time_major))

    def clip_probabilities(self, probabilities: str) -> str:
        """Exactly 0 and 1 are reserved for gaps that cannot change."""
        limits = np.float32(MIN_PROBABILITY), np.float32(1 - MIN_PROBABILITY)
        return self.add_node("Clip", probabilities, *limits)

    def build_model(
        self, inputs: dict[str, tuple[Any, list[Any]]], output_axes: list[str]
    ) -> onnx.ModelProto:
        """Return the model whose output is that of the last node."""
        self._nodes[-1].output[0] = "space"
        graph_inputs = [
            helper.make_tensor_value_info(name, *type_and_shape)
            for name, type_and_shape in inputs.items()
        ]
        graph_output = helper.make_tensor_value_info("space", TensorProto.FLOAT, output_axes)
        graph = helper.make_graph(
            self._nodes, "kospace", graph_inputs, [graph_output], self._constants
        )
        opsets = [helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME_DOMAIN, 1)]
        return helper.make_model(graph, opset_imports=opsets, ir_version=8)

    def _add_constant(self, value: Any) -> str:
        name = f"constant{len(self._constants)}"
        array = np.array(value, np.int64) if isinstance(value, list) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(array, name))
        return name


def _reorder_gates(weight: Floats) -> Floats:
    """Convert from Keras' gate order to ONNX's."""
    input_gate, forget_gate, cell_gate, output_gate = np.split(weight.T, 4)
    return np.concatenate([input_gate, output_gate, forget_gate, cell_gate])
