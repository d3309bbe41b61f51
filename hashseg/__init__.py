"""Splits hashtags and code identifiers into words."""

from hashseg.segmentation import alternatives, segment, segment_many
from hashseg.tweets import expand

__all__ = ["alternatives", "expand", "segment", "segment_many"]
