"""Restores the spaces in text. Only spaces change."""

from kospace.errors import KospaceError, ModelError
from kospace.inference.prediction import Alternative, Edit
from kospace.spacer import Spacer, Word, find_edits, space

__all__ = [
    "Alternative",
    "Edit",
    "KospaceError",
    "ModelError",
    "Spacer",
    "Word",
    "find_edits",
    "space",
]
__version__ = "0.6.0"
