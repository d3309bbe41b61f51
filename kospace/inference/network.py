"""Running a model's ONNX graph."""

import math
import os
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kospace.array_types import Bytes, Floats, Indices
from kospace.core.batch_predictor import BatchPredictor
from kospace.core.features import Alphabet, FeatureExtractor
from kospace.core.gaps import GapScores
from kospace.core.windows import Windowing, predict_lines
from kospace.inference.beam_search import get_tag_set
from kospace.inference.config import ModelConfig

_OUTPUT_NAME = "space"
STRIDE_KEY = "stride"  # in a graph's metadata: the number of gaps for each step of its LSTM

# A batch's activations should fit a core's cache, but a beam search has a high cost per batch.
_BATCH_CHARACTERS = 3072
_BEAM_BATCH_CHARACTERS = 8192
_MAX_BOUND_SIZE = 128  # bounds the memory of each thread's bindings


class CharacterNetwork:
    """A network of the papers, whose input is each character's index. It is thread-safe."""

    def __init__(self, graph_path: Path, config: ModelConfig) -> None:
        self._session, self._windowing = _create_session(graph_path), config.windowing
        self._alphabet = Alphabet(config.alphabet)
        self._tag_set = None if config.tag_set == "01" else get_tag_set(config.tag_set)

    def write_probabilities(self, scores: GapScores, is_hashtag: bool) -> None:
        indices = self._alphabet.get_indices(scores.gaps.base_code_points)
        scores.probabilities[:] = predict_lines(
            lambda positions: self._predict_windows(indices[positions]),
            scores.gaps.line_ends,
            self._windowing,
            _BEAM_BATCH_CHARACTERS if self._tag_set else _BATCH_CHARACTERS,
        )

    def _predict_windows(self, indices: Indices) -> Floats:
        (output,) = self._session.run([_OUTPUT_NAME], {"characters": indices})
        return self._tag_set.compute_space_probabilities(output) if self._tag_set else output


class EmbeddingNetwork:
    """The default network. It is thread-safe: each thread has buffers of its own."""

    def __init__(
        self, graph_path: Path, table: Bytes, features: FeatureExtractor, windowing: Windowing
    ) -> None:
        self._session, self._table = _create_session(graph_path), table
        self._features, self._windowing = features, windowing
        self._thread_state = threading.local()

    def write_probabilities(self, scores: GapScores, is_hashtag: bool) -> None:
        try:
            predictor = self._thread_state.predictor
        except AttributeError:
            predictor = self._thread_state.predictor = self._create_predictor()
        predictor.write_probabilities(scores, is_hashtag)

    def _create_predictor(self) -> BatchPredictor:
        features, windowing = self._features, self._windowing
        runner = _GraphRunner(
            self._session,
            max(_BATCH_CHARACTERS, windowing.size),
            (len(features.column_sizes), self._table.shape[1]),
            features.dense_feature_count,
        )
        encoder = features.create_encoder(windowing.size)
        return BatchPredictor(
            encoder, self._table, windowing, runner.inputs, runner.outputs, runner.run_graph
        )


class _GraphRunner:
    """Runs a session from `inputs` to `outputs`, which hold `capacity` gaps."""

    def __init__(
        self, session: Any, capacity: int, embedding_shape: tuple[int, int], dense_size: int
    ) -> None:
        self._session, self._embedding_shape = session, embedding_shape
        self.inputs = np.empty((capacity, math.prod(embedding_shape) + dense_size), np.uint8)
        self.outputs = np.empty(capacity, np.float32)
        self._bindings: dict[int, Any] = {}  # for one window, by its size
        self._index_inputs = {}
        if stride := session.get_modelmeta().custom_metadata_map.get(STRIDE_KEY):
            self._index_inputs["step_indices"] = np.arange(capacity) // int(stride)
            self._index_inputs["zero_indices"] = np.zeros(capacity, np.int64)

    def run_graph(self, window_count: int, size: int) -> None:
        if window_count == 1 and size <= _MAX_BOUND_SIZE and self._index_inputs:
            # Converting the inputs and the output would take a fifth of a short call.
            binding = self._bindings.get(size) or self._bind_buffers(size)
            self._session.run_with_iobinding(binding)
        else:
            (output,) = self._session.run([_OUTPUT_NAME], self._get_inputs(window_count, size))
            self.outputs[: window_count * size] = output.ravel()

    def _get_inputs(self, window_count: int, size: int) -> dict[str, NDArray[Any]]:
        features = self.inputs[: window_count * size].reshape(window_count, size, -1)
        if self._index_inputs:
            indices = {name: array[:size] for name, array in self._index_inputs.items()}
            return {"features": features, **indices}
        # An earlier graph computes its indices, and has two inputs in place of `features`.
        width = math.prod(self._embedding_shape)
        inputs = {"rows": features[..., :width].reshape(window_count, size, *self._embedding_shape)}
        if features.shape[2] > width:
            inputs["measures"] = features[..., width:]
        return inputs

    def _bind_buffers(self, size: int) -> Any:
        binding = self._session.io_binding()
        for name, array in self._get_inputs(1, size).items():
            binding.bind_input(name, *_describe_buffer(array))
        binding.bind_output(_OUTPUT_NAME, *_describe_buffer(self.outputs[None, :size]))
        self._bindings[size] = binding
        return binding


def _describe_buffer(array: NDArray[Any]) -> tuple[Any, ...]:
    return "cpu", 0, array.dtype, array.shape, array.ctypes.data


def _create_session(graph_path: Path) -> Any:
    # ONNX Runtime sends telemetry unless this is set before it is imported.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the layers are too small to parallelize
    options.enable_mem_pattern = False  # it caches a plan per input shape, and shapes are many
    # The exported graph is already optimized, so another pass would only cost start-up time.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 4
    # Loading from bytes prevents an untrusted graph from referencing other files.
    return onnxruntime.InferenceSession(graph_path.read_bytes(), options, ["CPUExecutionProvider"])
