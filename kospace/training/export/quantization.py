"""Quantizing the default model to 8 bits: the embedding table, and every layer but the LSTM.

Quantization is static, so that no prediction depends on the rest of its batch.
"""

from collections.abc import Sequence
from typing import NamedTuple

import keras
import numpy as np
import onnx
from onnx import TensorProto

from kospace.array_types import Bytes, Floats
from kospace.inference.network import STRIDE_KEY
from kospace.training.export.onnx_builder import RUNTIME_DOMAIN, OnnxGraphBuilder
from kospace.training.recipes import Recipe

ZERO_POINT = 128  # of signed values
DENSE_FEATURE_SCALE = 1 / 32  # a dense feature is `(byte - ZERO_POINT) * DENSE_FEATURE_SCALE`
_MAX_WEIGHT = 64  # above this, processors without VNNI overflow their 16-bit sums


class _QuantizedTensor(NamedTuple):
    """A tensor of bytes, each of which represents `(byte - zero_point) * scale` of its channel."""

    name: str
    scales: Floats
    zero_points: Floats


class _QuantizedGraphBuilder(OnnxGraphBuilder):
    def __init__(self, network: keras.Model, samples: list[Floats]) -> None:
        super().__init__(network)
        self._samples = samples

    def add_relu_layer(self, layer: str, source: _QuantizedTensor) -> _QuantizedTensor:
        """Add a dense or convolution layer. Saturation to unsigned bytes implements its ReLU."""
        kernel, bias = self.get_weights(layer)
        kernel = kernel.reshape(-1, *kernel.shape[-2:]) * source.scales[:, None]
        (stride,) = getattr(self.network.get_layer(layer), "strides", [1])
        pads = [(len(kernel) - 1) // 2, len(kernel) // 2] if stride == 1 else [0, stride - 1]
        inputs, maxima = self._calibrate_layer(layer, source, pads, stride)
        weight_scales = np.abs(kernel).max(axis=(0, 1)).clip(min=1e-7) / _MAX_WEIGHT
        unrounded = kernel.reshape(-1, len(bias)) / weight_scales
        rounded = quantize_with_error_feedback(unrounded, inputs)
        integers = rounded.reshape(kernel.shape)
        rounding_bias = inputs.mean(axis=0) @ (rounded - unrounded)
        bias_correction = rounding_bias + (source.zero_points @ integers).sum(axis=0)
        integer_bias = np.rint(bias / weight_scales - bias_correction).clip(-(2**30), 2**30)
        scales = maxima.clip(min=0.1) / 255
        one, zero = np.float32(1), np.uint8(0)
        name = self.add_node(
            "QLinearConv",
            *(source.name, one, zero),
            *(integers.T.astype(np.int8), weight_scales / scales, np.int8(0)),
            *(one, zero, integer_bias.astype(np.int32)),
            pads=pads,
            strides=[stride],
            channels_last=1,
            domain=RUNTIME_DOMAIN,
        )
        return _QuantizedTensor(name, scales, np.zeros_like(scales))

    def add_quantized_lstm(self, layer: str, source: _QuantizedTensor) -> _QuantizedTensor:
        time_major = self.add_node("Transpose", source.name, perm=[1, 0, 2])
        steps = self.add_node("Cast", time_major, to=TensorProto.FLOAT)
        states = self.add_time_major_lstm(layer, steps, source.scales)
        scale, units = np.float32(1 / 127), len(self.get_weights(layer)[1])
        name = self.to_batch_major(
            self.add_node("QuantizeLinear", states, scale, np.uint8(ZERO_POINT))
        )
        return _QuantizedTensor(
            name, np.full(2 * units, scale), np.full(2 * units, ZERO_POINT, np.float32)
        )

    def add_average_pool(self, source: _QuantizedTensor) -> _QuantizedTensor:
        one, zero = np.float32(1), np.uint8(0)
        mean = self.add_node(
            "QLinearGlobalAveragePool",
            *(source.name, one, zero, one, zero),
            channels_last=1,
            domain=RUNTIME_DOMAIN,
        )
        return source._replace(name=mean)

    def add_concatenation(self, *parts: _QuantizedTensor) -> _QuantizedTensor:
        names, scales, zero_points = zip(*parts, strict=True)
        name = self.add_node("Concat", *names, axis=2)
        return _QuantizedTensor(name, np.concatenate(scales), np.concatenate(zero_points))

    def add_upsampling(self, steps: _QuantizedTensor, indices: str) -> _QuantizedTensor:
        """Give each gap the step that the input named `indices` selects."""
        return steps._replace(name=self.add_node("Gather", steps.name, indices, axis=1))

    def _calibrate_layer(
        self, name: str, source: _QuantizedTensor, pads: list[int], stride: int
    ) -> tuple[Floats, Floats]:
        """Return the kernel's input patch at each sample gap, and the maximum of each output."""
        layer = self.network.get_layer(name)
        probe = keras.Model(self.network.input, [layer.input, layer.output])
        inputs, maxima = [], []
        for sample in self._samples:
            layer_input, layer_output = map(keras.ops.convert_to_numpy, probe(sample))
            padded = np.pad(layer_input / source.scales, [[0, 0], pads, [0, 0]])
            taps = [
                padded[:, tap::stride][:, : layer_output.shape[1]] for tap in range(sum(pads) + 1)
            ]
            inputs.append(np.concatenate(np.concatenate(taps, axis=2)))
            maxima.append(layer_output.max(axis=(0, 1)))
        return np.concatenate(inputs), np.max(maxima, axis=0)


def compute_table_scales(table: Floats, column_sizes: Sequence[int]) -> Floats:
    """Return a scale for each feature column and embedding dimension."""
    columns = np.split(table, np.cumsum(column_sizes)[:-1])
    return np.stack([np.abs(column).max(axis=0) / 127 for column in columns]).clip(min=1e-9)


def quantize_table(table: Floats, scales: Floats, column_sizes: Sequence[int]) -> Bytes:
    integers = np.rint(table / scales.repeat(column_sizes, axis=0)).clip(-127, 127)
    return (integers + ZERO_POINT).astype(np.uint8)


def dequantize_table(table: Bytes, scales: Floats, column_sizes: Sequence[int]) -> Floats:
    return (table.astype(np.float32) - ZERO_POINT) * scales.repeat(column_sizes, axis=0)


def quantize_network(
    network: keras.Model, recipe: Recipe, table_scales: Floats, samples: list[Floats]
) -> onnx.ModelProto:
    """Mirror `build_network` layer by layer. `samples` are the calibration inputs.

    Each node has a fixed cost in every call, so the caller concatenates the features and computes
    the upsampling indices.
    """
    builder = _QuantizedGraphBuilder(network, samples)
    width = network.input_shape[-1]
    scales = np.full(width, DENSE_FEATURE_SCALE, np.float32)
    scales[: table_scales.size] = table_scales.ravel()
    features = _QuantizedTensor("features", scales, np.full_like(scales, ZERO_POINT))
    near = builder.add_relu_layer("near", builder.add_relu_layer("projection", features))
    wide = builder.add_relu_layer("wide", near)
    summary = builder.add_relu_layer("summary", wide)
    context = builder.add_upsampling(builder.add_quantized_lstm("lstm", summary), "step_indices")
    mean = builder.add_upsampling(builder.add_average_pool(summary), "zero_indices")
    states = builder.add_concatenation(near, wide, context, mean)
    hidden = builder.add_relu_layer("hidden", states)

    # A matrix product rounds differently for one row than for many; a sum does not.
    kernel, bias = builder.get_weights("output")
    values = builder.add_node("Cast", hidden.name, to=TensorProto.FLOAT)
    terms = builder.add_node("Mul", values, kernel[:, 0] * hidden.scales)
    logits = builder.add_node("Add", builder.add_node("ReduceSum", terms, [2], keepdims=0), bias)
    builder.clip_probabilities(builder.add_node("Sigmoid", logits))
    inputs = {
        "features": (TensorProto.UINT8, ["windows", "gaps", width]),
        "step_indices": (TensorProto.INT64, ["gaps"]),
        "zero_indices": (TensorProto.INT64, ["gaps"]),
    }
    model = builder.build_model(inputs, ["windows", "gaps"])
    onnx.helper.set_model_props(model, {STRIDE_KEY: str(recipe.layer_sizes.stride)})
    return model


def quantize_with_error_feedback(kernel: Floats, inputs: Floats) -> Floats:
    """Round row by row, and propagate each row's error to later rows with correlated inputs."""
    centred = inputs - inputs.mean(axis=0)
    covariance = (centred.T @ centred).astype(np.float64) / len(inputs)
    covariance += np.eye(len(kernel)) * (1 + 0.01 * covariance.diagonal().mean())
    cholesky_factor = np.linalg.cholesky(np.linalg.inv(covariance)).T
    kernel = kernel.copy()
    for row, coefficients in enumerate(cholesky_factor):
        integers = np.rint(kernel[row]).clip(-_MAX_WEIGHT, _MAX_WEIGHT)
        kernel[row:] -= np.outer(coefficients[row:] / coefficients[row], kernel[row] - integers)
        kernel[row] = integers
    return kernel
