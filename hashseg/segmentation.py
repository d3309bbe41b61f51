"""Splitting hashtags and identifiers into words."""

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, overload

import numpy as np

from hashseg.context import apply_context
from kospace.batching import iter_batches
from kospace.dictionary import Dictionary, DictionarySource, load_dictionary
from kospace.inference.hashtags import predict_hashtags
from kospace.inference.model import load_english_lexicon, load_shipped_model
from kospace.inference.prediction import Alternative, Prediction
from kospace.validation import check_text, is_missing, pass_missing

_MAX_CACHED_LENGTH = 100
_EXTRA_CANDIDATE_COUNT = 12  # generated for reranking, beyond the `n` that are returned
_WORD_LIKELIHOOD_WEIGHT = 0.5


@overload
def segment(
    tag: str, context: str | None = None, *, dictionary: DictionarySource | None = None
) -> str: ...
@overload
def segment[Missing: float | None](
    tag: Missing, context: str | None = None, *, dictionary: DictionarySource | None = None
) -> Missing: ...
def segment(
    tag: Any, context: str | None = None, *, dictionary: DictionarySource | None = None
) -> Any:
    """Split one hashtag or identifier: `"#SaveTheAmazon"` gives `"Save The Amazon"`.

    Args:
        tag: The hashtag, with or without its `#`; or None, NaN or `pandas.NA`.
        context: The tweet that `tag` came from.
        dictionary: A path, or an iterable of entries, which are spaced as they are written.

    Returns:
        The words, separated by single spaces. A missing value is returned unchanged.

    Raises:
        KospaceError: `dictionary` is invalid.
        TypeError: `tag` or `context` is neither a `str` nor a missing value.
    """
    entries = load_dictionary(dictionary)
    if not isinstance(tag, str):
        return pass_missing(tag, "segment_many")
    if context is None and len(tag) <= _MAX_CACHED_LENGTH:
        return _segment_cached(tag, entries)
    return _predict_in_context(tag, context, entries).render_text()


@overload
def segment_many(
    tags: Iterable[str], *, dictionary: DictionarySource | None = None
) -> Iterator[str]: ...
@overload
def segment_many[Missing: float | None](
    tags: Iterable[str | Missing], *, dictionary: DictionarySource | None = None
) -> Iterator[str | Missing]: ...
def segment_many(
    tags: Iterable[Any], *, dictionary: DictionarySource | None = None
) -> Iterator[Any]:
    """Split many hashtags or identifiers, in batches.

    Args:
        tags: Values that `segment` accepts. They are read lazily.
        dictionary: As for `segment`.

    Returns:
        An iterator over the results of `segment`, in order.

    Raises:
        KospaceError: `dictionary` is invalid.
        TypeError: `tags` is a single `str`, or holds a value that `segment` rejects.
    """
    if isinstance(tags, str | bytes):
        raise TypeError("segment_many takes an iterable of tags; for one tag, use segment")
    segment_batch = functools.partial(_segment_batch, dictionary=load_dictionary(dictionary))
    return itertools.chain.from_iterable(map(segment_batch, iter_batches(tags)))


def alternatives(
    tag: str, n: int = 5, *, context: str | None = None, dictionary: DictionarySource | None = None
) -> list[Alternative]:
    """Return the most likely segmentations of a hashtag or identifier.

    Args:
        tag: The hashtag, with or without its `#`.
        n: The maximum number of segmentations.
        context: As for `segment`.
        dictionary: As for `segment`.

    Returns:
        The segmentations in descending order of probability. The first is that of `segment`.

    Raises:
        KospaceError: `n` is less than 1, or `dictionary` is invalid.
        TypeError: `tag` is not a `str`.
    """
    tag = check_text(tag, "segment_many")
    prediction = _predict_in_context(tag, context, load_dictionary(dictionary))
    best, *others = prediction.list_alternatives(n + _EXTRA_CANDIDATE_COUNT if n > 1 else n)
    return [best, *_rerank_by_words(best, others)][:n]


def segment_in_contexts(
    tags: Sequence[str], contexts: Sequence[str], dictionary: Dictionary | None
) -> list[str]:
    """Apply `segment` in one batch to `tags`, each of which has a letter and a context."""
    prediction = _predict_tags(tags, dictionary)
    line_bounds = itertools.pairwise([0, *prediction.gaps.line_ends.tolist()])
    for (start, end), context in zip(line_bounds, contexts, strict=True):
        apply_context(prediction.select_line(start, end), context)
    return prediction.render_text().split("\n")


def _predict_tags(tags: Iterable[str], dictionary: Dictionary | None) -> Prediction:
    return predict_hashtags(map(str.__str__, tags), load_shipped_model("en"), dictionary)


def _rerank_by_words(best: Alternative, others: list[Alternative]) -> list[Alternative]:
    """Gap scores are independent, and rank `no t here` above `no there`. Word scores do not."""
    if not others:
        return others
    lexicon = load_english_lexicon()
    likelihoods = np.array(
        [lexicon.get_log_probabilities(text.split()).sum() for text, _ in others]
    )
    scores = np.array([score for _, score in others])
    relative_likelihoods = (likelihoods - likelihoods.max()).astype(float)
    weights = scores * np.exp(_WORD_LIKELIHOOD_WEIGHT * relative_likelihoods)
    new_scores = np.minimum(weights * (scores.sum() / (weights.sum() or 1)), best.score).tolist()
    order = (-weights).argsort(kind="stable")
    return [Alternative(others[index].text, new_scores[index]) for index in order]


@functools.lru_cache(maxsize=1 << 14)
def _segment_cached(tag: str, dictionary: Dictionary | None) -> str:
    """The same hashtags recur often in real tweets."""
    return _predict_tags((tag,), dictionary).render_text()


def _predict_in_context(tag: str, context: str | None, dictionary: Dictionary | None) -> Prediction:
    prediction = _predict_tags((tag,), dictionary)
    if isinstance(context, str):
        apply_context(prediction, context)
    elif not is_missing(context):
        raise TypeError(f"context must be text (str), not {type(context).__name__}")
    return prediction


def _segment_batch(values: list[Any], dictionary: Dictionary | None) -> Iterable[Any]:
    tags = [value for value in values if isinstance(value, str)]
    results = _predict_tags(tags, dictionary).render_text().split("\n") if tags else []
    if len(tags) == len(values):
        return results
    remaining = iter(results)
    return [
        next(remaining) if isinstance(value, str) else pass_missing(value, "segment_many")
        for value in values
    ]
