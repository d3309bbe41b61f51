"""Grouping short texts into batches, and splitting long ones into chunks that bound the memory."""

import bisect
import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sized
from typing import Any

import numpy as np

from kospace.core.characters import EMPTY
from kospace.core.graphemes import MAY_COMBINE
from kospace.core.machine_tokens import find_protected_spans
from kospace.inference.prediction import Prediction

# A stream's batches start small, for low latency, and grow until throughput levels off.
_MIN_BATCH_CHARACTERS = 1 << 12
_MAX_BATCH_CHARACTERS = 1 << 18


CHUNK_LENGTH = 1 << 17  # the target chunk length, in characters
_WINDOW_RADIUS = 150  # characters searched on each side of a target index
_WINDOW_MARGIN = _WINDOW_RADIUS // 3  # gaps this near a window's edge lack context
_TOKEN_MARGIN = 2  # a token keeps its delimiter and the next character, which show its context
_TOKEN_RADIUS = 1 << 13  # characters searched for tokens on each side of a target index
_LONG_ASCII_RUN = re.compile(f"(?<![!-~])[!-~]{{{_TOKEN_RADIUS // 2}}}")
_LINE_END = re.compile(r"[\n\r]|\Z")

type _Predictor = Callable[[str], Prediction]


def iter_batches(texts: Iterable[Any]) -> Iterator[list[Any]]:
    """Group `texts` by total length. Raise `TypeError` at once if `texts` is not iterable."""
    limit = _MAX_BATCH_CHARACTERS if isinstance(texts, Sized) else _MIN_BATCH_CHARACTERS
    return _generate_batches(iter(texts), limit)


def _generate_batches(texts: Iterator[Any], limit: int) -> Iterator[list[Any]]:
    batch, size = [], 0
    for text in texts:
        batch.append(text)
        size += len(text) + 1 if isinstance(text, str) else 1
        if size >= limit:
            yield batch
            batch, size, limit = [], 0, min(8 * limit, _MAX_BATCH_CHARACTERS)
    yield batch


def split_into_chunks(text: str, decide: _Predictor) -> Iterable[tuple[str, bool]]:
    """Return each chunk, and whether a new space follows it.

    Chunks end at line ends. Only a line longer than `2 * CHUNK_LENGTH` is split, at indices that
    depend on that line alone and are outside every machine-readable token.
    """
    return [(text, False)] if len(text) <= 2 * CHUNK_LENGTH else _generate_chunks(text, decide)


def _generate_chunks(text: str, decide: _Predictor) -> Iterator[tuple[str, bool]]:
    start = 0
    while len(text) - start > 2 * CHUNK_LENGTH:
        end = max(text.rfind(mark, start, start + 2 * CHUNK_LENGTH + 1) for mark in "\n\r") + 1
        if not end:
            end = next(_LINE_END.finditer(text, start)).end()
            for split_index, is_spaced in _find_split_points(text, start, end, decide):
                yield text[start:split_index], is_spaced
                start = split_index
            if end == len(text):
                break
        yield text[start:end], False
        start = end
    yield text[start:], False


def _find_split_points(
    text: str, start: int, end: int, decide: _Predictor
) -> Iterator[tuple[int, bool]]:
    """Yield where to split the line `text[start:end]`, and whether a new space goes there."""
    find_line_bounds = functools.cache(lambda: _find_token_bounds(text, start, end))
    has_brackets = any(text.find(bracket, start, end) >= 0 for bracket in "<{")
    target_index = start + CHUNK_LENGTH
    while end - target_index > CHUNK_LENGTH:
        # The prediction of each chunk finds its tokens again, so the search is local if possible.
        # Only a tag, a placeholder or a run of ASCII is taken to be longer than `_TOKEN_RADIUS`.
        lower = max(target_index - _TOKEN_RADIUS, start)
        upper = min(target_index + _TOKEN_RADIUS, end)
        if has_brackets or _LONG_ASCII_RUN.search(text[lower:upper]):
            token_bounds = find_line_bounds()
        else:
            token_bounds = _find_token_bounds(text, lower, upper)
        window_start = target_index - _WINDOW_RADIUS
        window = text[window_start : target_index + _WINDOW_RADIUS]
        for offset, is_spaced in _rank_gaps(window, decide):
            if bisect.bisect(token_bounds, window_start + offset) % 2 == 0:
                target_index = window_start + offset
                yield target_index, is_spaced
                break
        target_index += CHUNK_LENGTH


def _find_token_bounds(text: str, start: int, end: int) -> list[int]:
    """Return the starts and ends, alternating, of the merged token spans in `text[start:end]`."""
    bounds: list[int] = []
    for token_start, token_end in sorted(
        span[1:] for span in find_protected_spans(text[start:end])
    ):
        lower, upper = start + token_start - _TOKEN_MARGIN, start + token_end + _TOKEN_MARGIN
        if bounds and lower <= bounds[-1]:
            bounds[-1] = max(bounds[-1], upper)
        else:
            bounds += lower, upper
    return bounds


def _rank_gaps(window: str, decide: _Predictor) -> Iterator[tuple[int, bool]]:
    """Yield the offset after each gap that allows a split, and whether the gap gets a new space.

    The gaps come in descending order of their probability of a space.
    """
    decision = decide(window)
    starts, spaced = decision.gaps.starts.tolist(), decision.get_spaced_gaps()
    for gap in np.argsort(-decision.probabilities[:-1], kind="stable").tolist():
        offset = starts[gap + 1]
        has_context = _WINDOW_MARGIN < offset < len(window) - _WINDOW_MARGIN
        if has_context and not MAY_COMBINE.search(window, offset - 1, offset + 1):
            yield offset, bool(spaced[gap] and decision.gaps.input_spaces[gap] == EMPTY)
