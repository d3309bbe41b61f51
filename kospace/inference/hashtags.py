"""The probability of a space in each gap of a hashtag or identifier."""

import re
from collections.abc import Iterable

import numpy as np

from kospace.core.characters import JAMO, SYLLABLE, has_property
from kospace.core.dictionary_matching import EntryMatcher
from kospace.core.dictionary_rules import apply_dictionary
from kospace.core.gaps import Gaps, compute_line_lengths, read_gaps
from kospace.core.hashtag_rules import extract_latin_runs, merge_scores
from kospace.inference.model import Model, load_shipped_model
from kospace.inference.prediction import Prediction
from kospace.inference.routing import predict_routes

# A `#` is part of a word only at its end, as in `C#`.
_HASH_SYMBOLS = re.compile(r"[#＃](?<![#＃].)(?:[#＃]*+(?=\w)|(?<![^\s_].)[#＃]*+)")
# Top-level domains that the model would split. One that is a single word needs no entry.
_COMPOUND_DOMAINS = (
    "autoinsurance|blackfriday|creditcard|creditunion|lifeinsurance|localdomain|localhost"
    "|realestate|travelersinsurance|weatherchannel"
)
_HOST_NAME = re.compile(
    rf"""(?<!\S)(?P<prefix>[a-z]{{2,8}}://(?:www\d?\.)?|www\d?\.)?
    (?:[^\s./:]++\.)++
    (?P<suffix>(?(prefix)[a-z]++|(?:{_COMPOUND_DOMAINS}|(?-i:[a-z]{{2,4}}|[A-Z]{{2,4}}))))
    (?![^\s/:?])""",
    re.IGNORECASE | re.VERBOSE,
)
_PUNYCODE_LABEL = re.compile(r"\bxn--[a-z0-9-]++", re.IGNORECASE)
_HANGUL = re.compile("[가-힣ㄱ-ㆎ]")


def strip_hashtag_symbols(tag: str) -> str:
    """Replace `_`, inner `#` and whitespace by single spaces, and remove them at the ends."""
    if tag.isalnum():
        return tag
    return " ".join(_HASH_SYMBOLS.sub(" ", tag).replace("_", " ").replace("＿", " ").split())


def predict_hashtags(
    tags: Iterable[str], english_model: Model, dictionary: EntryMatcher | None = None
) -> Prediction:
    """Predict `tags` as one text with a line for each. Hangul goes to the shipped Korean model."""
    gaps = read_gaps("\n".join(map(strip_hashtag_symbols, tags)))
    english = english_model.predict_gaps(extract_latin_runs(gaps), is_hashtag=True)
    prediction = Prediction(gaps, english_model.config.hashtag_threshold)
    may_have_hangul = not gaps.text.isascii() and (gaps.may_combine or _HANGUL.search(gaps.text))
    merge_scores(english, _predict_hangul(gaps) if may_have_hangul else None, prediction)
    if "." in gaps.text:
        _protect_host_names(prediction)
    if dictionary:
        spaced, hard_mask = prediction.get_spaced_gaps(), gaps.input_spaces > 0
        apply_dictionary(dictionary, gaps, prediction.probabilities, spaced, hard_mask)
    return prediction


def _protect_host_names(prediction: Prediction) -> None:
    """Keep the scheme, `www2`, the top-level domain and Punycode whole, in place."""
    text, starts = prediction.gaps.text, prediction.gaps.starts
    spans = [match.span() for match in _PUNYCODE_LABEL.finditer(text)]
    for match in _HOST_NAME.finditer(text):
        spans += [match.span(group) for group in ("prefix", "suffix") if match[group]]
    if spans:
        bounds = starts.searchsorted(spans) - [0, 1]  # of the gaps inside each span
        for start, end in bounds.tolist():
            prediction.probabilities[start : max(start, end)] = 0


def _predict_hangul(gaps: Gaps) -> Prediction:
    """Run the Korean model on the lines that have Hangul."""
    is_hangul = has_property(gaps.base_code_points, SYLLABLE | JAMO)
    line_starts = gaps.line_ends - compute_line_lengths(gaps.line_ends)
    lines = np.logical_or.reduceat(is_hangul, line_starts)
    return predict_routes(gaps, [(load_shipped_model("ko"), lines)], None)
