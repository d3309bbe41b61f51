"""The hashtag segmenter that `kospace serve` loads through an entry point."""

from collections.abc import Iterable

from hashseg.segmentation import segment_many
from hashseg.tweets import expand
from kospace.dictionary import Dictionary


def split_tags(texts: list[str], are_tweets: bool, dictionary: Dictionary | None) -> Iterable[str]:
    """Segment each of `texts` as one hashtag or, if `are_tweets`, expand the hashtags in it."""
    if are_tweets:
        return (expand(text, dictionary=dictionary) for text in texts)
    return segment_many(texts, dictionary=dictionary)
