"""The script of a corpus, and the shipped language that a fine-tuned model replaces."""

from collections.abc import Sequence

import numpy as np

from kospace.core.characters import is_chinese, is_latin, is_letter, is_wide, to_code_points
from kospace.core.gap_rules import mark_protected_gaps
from kospace.core.gaps import compose_gaps, read_gaps
from kospace.inference.config import LANGUAGE_BY_SCRIPT
from kospace.inference.model import Model
from kospace.inference.routing import AUTO_LANGUAGES, detect_auto_scripts
from kospace.training.data.feedback import read_regression_set


def detect_corpus_script(lines: Sequence[str]) -> str:
    """Return "latin", "alphabet" (any other alphabet), "chinese", or "other", as for Hangul."""
    code_points = to_code_points("".join(lines))
    letters = code_points[is_letter(code_points)]
    if np.count_nonzero(is_latin(letters)) > 0.9 * len(letters):
        return "latin"
    if (wide_count := np.count_nonzero(is_wide(letters))) < 0.1 * len(letters):
        return "alphabet"
    # Japanese and Korean mix Han characters with syllabic ones.
    min_han_count = max(0.95 * wide_count, 0.5 * len(letters))
    return "chinese" if np.count_nonzero(is_chinese(letters)) > min_han_count else "other"


def detect_base_language(base_model: Model) -> str | None:
    """Return "ko", "en" or "zh" if `base_model` spaces that language well, and otherwise None."""
    if base_model.language or not read_regression_set(base_model):
        return base_model.language
    return LANGUAGE_BY_SCRIPT[base_model.config.script]


def filter_by_language(lines: Sequence[str], language: str) -> list[str]:
    """Return the `lines` that a model fine-tuned for `language` would read. None may be blank."""
    text = "\n".join(" ".join(line.split()) for line in lines)
    gaps = read_gaps(text)
    scripts = detect_auto_scripts(gaps, mark_protected_gaps(compose_gaps(gaps), False))
    languages = [AUTO_LANGUAGES.get(script) for script in scripts]
    if language == "zh":
        has_han = (is_chinese(to_code_points(line)).any() for line in lines)
        languages = [
            name or ("zh" if flag else None) for name, flag in zip(languages, has_han, strict=True)
        ]
    return [line for line, name in zip(lines, languages, strict=True) if name == language]
