"""From a spacer's prediction to edits."""

import itertools
import re
import unicodedata
from collections.abc import Iterable, Iterator
from typing import Protocol

import numpy as np

from kospace.array_types import Flags, Indices
from kospace.batching import iter_batches
from kospace.core.characters import BREAK, EMPTY, SPACE, to_text
from kospace.core.compatibility import COMPATIBILITY_RANGES
from kospace.core.dictionary_matching import EntryMatcher
from kospace.core.gaps import Gaps, find_character_ends
from kospace.errors import KospaceError
from kospace.inference.prediction import Edit, Prediction
from kospace.orthography.reasons import (
    LANGUAGES,
    Reason,
    find_reason,
    format_message,
    iter_valid_spans,
)
from kospace.proofreading.dictionary_reasons import find_dictionary_reasons
from kospace.validation import check_text

_CONFIDENCE_DIGITS = 4
_MAX_SPAN_WORDS = 5  # of a valid span, before its last gap
_FULL_WIDTH_RANGES = ((0xFF10, 0xFF1A), (0xFF21, 0xFF3B), (0xFF41, 0xFF5B))  # digits and letters
_COMPATIBILITY_CHARACTER = re.compile(
    "[{}]".format(
        "".join(
            f"{start:c}-{end - 1:c}" for start, end in COMPATIBILITY_RANGES + _FULL_WIDTH_RANGES
        )
    )
)


class GapPredictor(Protocol):
    """The part of `Spacer` that proofreading uses."""

    @property
    def _dictionary(self) -> EntryMatcher | None: ...

    def predict_gaps(self, text: str) -> Prediction: ...


def find_edits(spacer: GapPredictor, text: str, language: str = "en") -> list[Edit]:
    """Locate and explain each change that a spacer makes to one text.

    Args:
        spacer: A `Spacer`. Without `fix`, it only inserts spaces.
        text: Text of any length and any number of lines.
        language: The language of the messages, "en" or "ko".

    Returns:
        The edits that turn `text` into `spacer.space(text)`, in order of offset.

    Raises:
        KospaceError: `language` is not one of `LANGUAGES`.
        TypeError: `text` is not a `str`.
    """
    _check_language(language)
    return _find_batch_edits(spacer, [text], language)[0]


def find_edits_many(
    spacer: GapPredictor, texts: Iterable[str], language: str = "en"
) -> Iterator[list[Edit]]:
    """Return an iterator over `find_edits` of each of `texts`, which are read lazily in batches."""
    _check_language(language)
    if isinstance(texts, str | bytes):
        raise TypeError("find_edits_many takes an iterable of texts; for one text, use find_edits")
    return itertools.chain.from_iterable(
        _find_batch_edits(spacer, batch, language) for batch in iter_batches(texts)
    )


def _check_language(language: str) -> None:
    if language not in LANGUAGES:
        raise KospaceError(f"`language` must be one of {LANGUAGES}; received {language!r}")


def _find_batch_edits(spacer: GapPredictor, texts: list[str], language: str) -> list[list[Edit]]:
    texts = [check_text(text, "find_edits_many") for text in texts]
    text_starts = [0, *itertools.accumulate(len(text) + 1 for text in texts)][:-1]
    prediction = spacer.predict_gaps("\n".join(texts))
    return _create_edits(prediction, spacer._dictionary, text_starts, language)


def _create_edits(
    prediction: Prediction, dictionary: EntryMatcher | None, text_starts: list[int], language: str
) -> list[list[Edit]]:
    """Return the edits of each text. `text_starts` are their offsets in the predicted text."""
    results: list[list[Edit]] = [[] for _ in text_starts]
    gaps, spaced = prediction.gaps, prediction.get_spaced_gaps()
    is_changed = gaps.input_spaces == np.where(spaced, np.uint8(EMPTY), np.uint8(SPACE))
    (changed,) = is_changed.nonzero()
    if not len(changed):
        return results

    reasons_by_gap = _find_valid_gaps(gaps, changed)
    if dictionary:
        is_forced = prediction.probabilities == spaced
        reasons_by_gap |= find_dictionary_reasons(
            dictionary, gaps.base_code_points, spaced, is_changed, is_forced
        )
    context, context_offsets = _render_context(gaps, spaced)
    starts, ends = find_character_ends(gaps)[changed], gaps.starts[changed + 1]
    text_indices = np.searchsorted(text_starts, starts, "right") - 1
    bases = np.take(text_starts, text_indices)
    confidences = _compute_confidences(prediction, changed)
    columns = (changed, context_offsets[changed + 1], text_indices, starts - bases, ends - bases)
    for gap, offset, text_index, start, end, confidence in zip(
        *(column.tolist() for column in columns), confidences, strict=True
    ):
        reason, term = reasons_by_gap.get(gap) or find_reason(context, offset)
        message = format_message(reason, term, language)
        confidence = 0.0 if reason.is_optional else confidence
        replacement = " " if start == end else ""
        results[text_index].append(Edit(start, end, replacement, reason.rule, message, confidence))
    return results


def _find_valid_gaps(gaps: Gaps, changed: Indices) -> dict[int, tuple[Reason, str]]:
    """Return the reason, with no term, for each gap of a correct span near a `changed` gap."""
    is_separator = gaps.input_spaces != EMPTY
    text, offsets = _render_context(gaps, is_separator)
    word_starts = np.flatnonzero(np.concatenate([[True], is_separator[:-1]]))
    changed_words = np.unique(word_starts.searchsorted(changed, "right") - 1)
    nearby_words = np.unique((changed_words[:, None] - np.arange(_MAX_SPAN_WORDS)).clip(0))
    return {
        gap: (reason, "")
        for start, end, reason in iter_valid_spans(
            text, offsets[word_starts[nearby_words]].tolist()
        )
        for gap in range(offsets.searchsorted(start), offsets.searchsorted(end) - 1)
    }


def _render_context(gaps: Gaps, spaced: Flags) -> tuple[str, Indices]:
    """Return the text with this spacing, for `find_reason`, and the offset of each character."""
    offsets = np.arange(len(spaced))
    offsets[1:] += spaced[:-1].cumsum()
    code_points = np.full(offsets[-1] + 2, ord(" "), np.uint32)
    code_points[offsets] = gaps.base_code_points
    code_points[offsets[gaps.input_spaces == BREAK] + 1] = ord("\n")
    # Only the first letter of a ligature is kept, so that the offsets stay valid.
    text = _COMPATIBILITY_CHARACTER.sub(
        lambda match: unicodedata.normalize("NFKC", match[0])[0], to_text(code_points)
    )
    return text, offsets


def _compute_confidences(prediction: Prediction, changed: Indices) -> list[float]:
    """Return the probability of each chosen spacing, rescaled so that the threshold is 0.5."""
    probabilities = prediction.probabilities[changed].astype(np.float64)
    thresholds = prediction.thresholds[changed]
    spaced, closed = probabilities * (1 - thresholds), (1 - probabilities) * thresholds
    return (np.maximum(spaced, closed) / (spaced + closed)).round(_CONFIDENCE_DIGITS).tolist()
