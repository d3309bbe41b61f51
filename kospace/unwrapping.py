"""Joining hard-wrapped lines, which in Korean may be broken inside a word."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np

from kospace.array_types import Floats, Indices
from kospace.core.characters import EMPTY, is_latin, is_syllable, is_wide, to_code_points
from kospace.inference.dehyphenation import (
    HYPHENS,
    SOFT_HYPHEN,
    HyphenKind,
    classify_hyphens,
    is_cased,
)
from kospace.inference.prediction import Prediction, compute_log_odds

type _Predictor = Callable[[str, bool], Prediction]  # `Spacer.predict_gaps`

_LINE = re.compile(r"([^\r\n]*+)(\r\n?|\n|\Z)")
# Excludes `다.`, which is far more often the wrapped end of a sentence.
_LIST_ITEM = re.compile(
    r"\s*+(?:[•·▪◦○●□■※▶①-⑳]|(?:[-*]|\(?(?:\d{1,2}|[a-z])[.)]|[가나라마바]\.) )"
)
_DASHES = "-–—―"
_MIN_PAGE_WIDTH = 30  # columns; on a narrower page, a short line does not imply a paragraph's end
_LATIN_BIAS = 4.0  # in log-odds: Latin text is seldom wrapped inside a word
_MAX_LOG_ODDS = 30.0


def split_at_paragraphs(blocks: Iterable[str]) -> Iterator[str]:
    """Yield the same text in blocks that end at blank lines."""
    pending: list[str] = []
    for block in blocks:
        end = max(block.rfind("\n\n") + 2, block.rfind("\n\r\n") + 3, 2)
        if block[:end].endswith(("\n\n", "\n\r\n")):
            yield "".join([*pending, block[:end]])
            pending, block = [], block[end:]
        pending.append(block)
    yield "".join(pending)


def unwrap_text(text: str, predict_gaps: _Predictor, dehyphenate: bool) -> str:
    """Return the spaced text, with each paragraph on one line."""
    segments = list(_split_at_line_breaks(text, dehyphenate))
    spaced = _decide_breaks(segments, predict_gaps)
    kinds = _classify_final_hyphens(segments, predict_gaps)
    for index, kind in kinds.items():
        spaced[index] = kind is HyphenKind.SUSPENDED
        if dehyphenate and kind is HyphenKind.DISCRETIONARY:
            segments[index] = segments[index][:-1]
    parts = [
        segment + " " * has_space
        for segment, has_space in zip(segments, [*spaced, False], strict=True)
    ]

    prediction = predict_gaps("".join(parts), False)
    # The model would split a rare word again, or with `fix`, close a suspended hyphen.
    gaps = _find_gaps_before(prediction, np.cumsum(list(map(len, parts)))[list(kinds)])
    prediction.probabilities[gaps] = prediction.gaps.input_spaces[gaps] != EMPTY
    return prediction.render_text()


def _decide_breaks(segments: list[str], predict_gaps: _Predictor) -> list[bool]:
    """Return whether a space goes between each two `segments`."""
    if len(segments) == 1:
        return []
    # A line break is neither an input space nor its absence, so both inputs are averaged.
    log_odds = (
        sum(_predict_breaks(segments, separator, predict_gaps) for separator in ("", " ")) / 2
    )
    lefts = to_code_points("".join(segment[-1] for segment in segments[:-1]))
    rights = to_code_points("".join(segment[0] for segment in segments[1:]))
    log_odds += _LATIN_BIAS * (is_latin(lefts) & is_latin(rights))
    # Where no model reads the line, the script decides: Chinese and Japanese have no spaces.
    is_unspaced = [is_wide(side) & ~is_syllable(side) for side in (lefts, rights)]
    default_spaced = ~(is_unspaced[0] | is_unspaced[1] | (lefts == ord("-")))
    spaced = np.where(log_odds == 0, default_spaced, log_odds > 0).tolist()
    return list(map(_apply_dash_spacing, segments[:-1], segments[1:], spaced, strict=True))


def _apply_dash_spacing(left: str, right: str, is_spaced: bool) -> bool:
    """Return the spacing on the other side of a dash at the line break, or else `is_spaced`."""
    before, after = left.rstrip(_DASHES), right.lstrip(_DASHES)
    if dash := left[len(before) :]:
        if before.endswith(" "):
            return True
        return is_spaced and (dash == "-" or not before[-1:].strip())
    if after != right and after.startswith(" "):
        return True
    # `--all` is an option, `–5` is a number, and after punctuation a dash may start an attribution.
    is_closed = right.startswith(("—", "―")) and left[-1].isalnum() and after[:1].isalnum()
    return is_spaced and not is_closed


def _classify_final_hyphens(segments: list[str], predict_gaps: _Predictor) -> dict[int, HyphenKind]:
    """Return, by index, the kind of the hyphen of each segment that ends inside a word with one."""
    indices = [
        index
        for index, (left, right) in enumerate(itertools.pairwise(segments))
        if left.endswith(SOFT_HYPHEN) or _is_hyphenated(left, right)
    ]
    if not indices:
        return {}
    offsets = np.cumsum([len(segment) + 1 for segment in segments])[indices] - 2
    kinds = classify_hyphens(
        " ".join(segments), offsets.tolist(), lambda text: predict_gaps(text, False).render_text()
    )
    return dict(zip(indices, kinds, strict=True))


def _ends_in_hyphen(line: str) -> bool:
    """Return false for a dash, which follows a space or another hyphen."""
    return line.endswith(HYPHENS) and line[-2:-1].strip() not in ("", "-")


def _is_hyphenated(line: str, next_line: str) -> bool:
    return _ends_in_hyphen(line) and (is_cased(next_line[0]) or next_line[0].isdigit())


def _find_gaps_before(prediction: Prediction, offsets: Indices) -> Indices:
    return prediction.gaps.starts.searchsorted(offsets) - 1


def _predict_breaks(segments: list[str], separator: str, predict_gaps: _Predictor) -> Floats:
    """Return the log-odds of a space between each two `segments`, joined by `separator`."""
    prediction = predict_gaps(separator.join(segments), True)
    offsets = np.cumsum([len(segment) + len(separator) for segment in segments[:-1]])
    indices = _find_gaps_before(prediction, offsets)
    log_odds = compute_log_odds(prediction.probabilities[indices], prediction.thresholds[indices])
    return log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)


def _split_at_line_breaks(text: str, dehyphenate: bool) -> Iterator[str]:
    """Split at the line breaks that need a decision.

    One after a space needs none, unless `dehyphenate` is true and a hyphen precedes the space.
    """
    parts: list[str] = []
    lines = _LINE.findall(text)[:-1]
    is_continuation = False
    wrapped_flags = _find_wrapped_lines([line for line, _ in lines])
    for (line, line_end), is_wrapped in zip(lines, wrapped_flags, strict=True):
        line = line.lstrip() if is_continuation else line
        if is_wrapped and dehyphenate and _ends_in_hyphen(line.rstrip()):
            line = line.rstrip()
        if not is_wrapped:
            parts += line, line_end
        elif line[-1].isspace():
            parts.append(line)
        else:
            yield "".join([*parts, line])
            parts = []
        is_continuation = is_wrapped
    yield "".join(parts)


def _find_wrapped_lines(lines: list[str]) -> Iterator[bool]:
    """Yield for each line whether the next one continues its paragraph."""
    widths = [len(line.rstrip().encode("cp949", "replace")) for line in lines]  # Hangul is 2 wide
    indents = [len(line) - len(line.lstrip()) for line in lines]
    is_in_list = False
    for index, line in enumerate(lines):
        next_line = lines[index + 1] if index + 1 < len(lines) else ""
        is_in_list = bool(line.strip()) and (is_in_list or bool(_LIST_ITEM.match(line)))
        if not line.strip() or not next_line.strip() or _LIST_ITEM.match(next_line):
            yield False
            continue
        if _is_hyphenated(line.rstrip(), next_line.lstrip()):
            yield True
            continue
        page_width = max(widths[max(index - 1, 0) : index + 2])
        is_short = page_width >= _MIN_PAGE_WIDTH and widths[index] < page_width / 2
        yield not is_short and (is_in_list or indents[index + 1] <= indents[index])
