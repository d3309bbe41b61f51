"""Showing a user's text on a terminal: colour, control characters and display width."""

import functools
import os
import re
import unicodedata
from typing import TextIO

# Also line separators, bidirectional controls, and the surrogates of undecodable file names.
CONTROL_CHARACTER = "[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"

_ASCII_AND_HANGUL = re.compile("[ -~가-힣]*")
_EMOJI_MODIFIER = "\ufe0f|[\U0001f1e6-\U0001f1ff]"  # the presentation selector, or a flag's half


def should_use_color(stream: TextIO | None) -> bool:
    """Return whether `stream` is a terminal, unless `NO_COLOR` or `FORCE_COLOR` is set."""
    if os.environ.get("NO_COLOR"):
        return False
    if os.environ.get("FORCE_COLOR", "0") not in ("", "0"):
        return True
    return stream is not None and stream.isatty() and os.environ.get("TERM") != "dumb"


def escape_control_characters(text: str) -> str:
    r"""Write each as in a Python literal, such as `\t` or `\x1b`."""
    if text.isprintable():
        return text
    return re.sub(CONTROL_CHARACTER, lambda match: ascii(match[0])[1:-1], text)


def compute_display_width(text: str) -> int:
    """Return the number of terminal cells of `text`, which has no control characters."""
    if _ASCII_AND_HANGUL.fullmatch(text):
        return 2 * len(text) - len(text.encode("ascii", "ignore"))
    import regex  # too slow for the start-up of `kospace space`

    return sum(map(_compute_cluster_width, regex.findall(r"\X", text)))


@functools.lru_cache(maxsize=1 << 12)
def _compute_cluster_width(cluster: str) -> int:
    if unicodedata.category(cluster[0]) in ("Mn", "Me", "Cf"):
        return 0
    is_wide = unicodedata.east_asian_width(cluster[0]) in "WF"
    return 2 if is_wide or re.search(_EMOJI_MODIFIER, cluster) else 1
