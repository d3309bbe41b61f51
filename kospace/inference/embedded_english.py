"""Reading the Latin words of a spaceless Korean line with the English model."""

import numpy as np

from kospace.array_types import Flags
from kospace.core.characters import BREAK, UPPER, get_character_kinds, normalize_for_lexicon
from kospace.core.gap_flags import IN_EMBEDDED_ENGLISH, SOFT
from kospace.core.gap_rules import GapFlags
from kospace.core.gaps import Gaps, compute_line_lengths
from kospace.core.hashing import compute_word_keys
from kospace.core.lexicon import UNKNOWN_WORD, Lexicon
from kospace.inference.model import Model
from kospace.inference.prediction import Prediction, compute_log_odds

# In log-odds, against a space: in Korean text, a run of Latin letters is often one name.
_BIAS = 1.0
_CAPITAL_BIAS = 1.5  # replaces `_BIAS` before a capital
_KNOWN_NAME_BIAS = 1.5  # in addition to that, if the whole run is in the lexicon
_MAX_LOG_ODDS = 12


def predict_embedded_english(model: Model, flags: GapFlags, prediction: Prediction) -> None:
    """Replace the probabilities of the IN_EMBEDDED_ENGLISH gaps with those of `model`, in place.

    Before a capital, the Korean model's prediction keeps half of the weight, since that model has
    seen which names Korean text writes as one word. A SOFT gap before a capital is not replaced.
    A run that is in the lexicon, such as `tensorflow`, can be split only before a capital.
    """
    gaps, is_embedded = prediction.gaps, flags & IN_EMBEDDED_ENGLISH != 0
    indices = (is_embedded | np.roll(is_embedded, 1)).nonzero()[0]
    runs = Gaps("", len(indices), False)
    runs.base_code_points[:] = gaps.base_code_points[indices]
    runs.input_spaces[:] = BREAK * ~is_embedded[indices]
    runs.truncate_arrays(len(indices))

    english, korean = (
        compute_log_odds(probabilities, 0.5).clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS)
        for probabilities in (
            model.predict_gaps(runs).probabilities,
            prediction.probabilities[indices],
        )
    )
    precedes_capital = np.roll(get_character_kinds(runs.base_code_points) == UPPER, -1)
    averaged = (english + korean) / 2 - _CAPITAL_BIAS
    log_odds = np.where(precedes_capital, averaged, english - _BIAS)
    if isinstance(model.vocabulary, Lexicon):
        is_known = _mark_known_words(runs, model.vocabulary)
        log_odds -= is_known * np.where(precedes_capital, _KNOWN_NAME_BIAS, _MAX_LOG_ODDS)

    is_free = is_embedded[indices] & ~(precedes_capital & (flags & SOFT != 0)[indices])
    if gaps.is_expanded:
        is_free &= ~gaps.get_inner_gaps()[indices]
    prediction.probabilities[indices[is_free]] = 1 / (1 + np.exp(-log_odds[is_free]))


def _mark_known_words(runs: Gaps, lexicon: Lexicon) -> Flags:
    """Return for each character whether its whole line is a word of `lexicon`."""
    lengths = compute_line_lengths(runs.line_ends)
    letters = normalize_for_lexicon(runs.base_code_points)
    values = lexicon.get_word_values(compute_word_keys(letters, runs.line_ends - lengths))
    is_known: Flags = values != UNKNOWN_WORD
    return is_known.repeat(lengths)
