"""Cleaners, which convert raw corpora to training lines."""

from collections.abc import Callable

from kospace.cleaning.base import Cleaner
from kospace.cleaning.drama import DramaCleaner
from kospace.cleaning.subtitles import SubtitleCleaner
from kospace.cleaning.transcripts import TranscriptCleaner
from kospace.cleaning.tweets import TweetCleaner

CLEANERS: dict[str, Callable[..., Cleaner]] = {
    "drama": DramaCleaner,
    "subtitles": SubtitleCleaner,
    "transcript": TranscriptCleaner,
    "tweets": TweetCleaner,
}
