"""Choosing the script, and so the model, of each line."""

from collections.abc import Sequence

from kospace.array_types import Flags
from kospace.core.gap_flags import CHINESE, HANGUL, LATIN
from kospace.core.gap_rules import GapFlags
from kospace.core.gaps import Gaps, compute_line_lengths, select_lines
from kospace.core.language_detection import detect_line_scripts, exclude_foreign_lines
from kospace.inference.model import Model, load_english_lexicon
from kospace.inference.prediction import Prediction

AUTO_LANGUAGES = {HANGUL: "ko", LATIN: "en"}
_RULE_SCRIPTS = {"latin": LATIN, "chinese": CHINESE}

type Route = tuple[Model, Flags]  # a model, and for each line whether the model reads it


def detect_auto_scripts(gaps: Gaps, flags: GapFlags) -> bytearray:
    """Return each line's key in `AUTO_LANGUAGES`, or OTHER if `auto` leaves it unchanged."""
    line_scripts = detect_line_scripts(gaps, flags)
    if LATIN in line_scripts and " " in gaps.text:
        exclude_foreign_lines(gaps, line_scripts, load_english_lexicon())
    return line_scripts


def get_rule_script(model: Model) -> int:
    """Return the script whose rules apply to the lines that `model` reads."""
    return _RULE_SCRIPTS.get(model.config.script, HANGUL)


def predict_routes(gaps: Gaps, routes: Sequence[Route], threshold: float | None) -> Prediction:
    """Run each model on its lines. Any other line keeps its input spacing."""
    prediction = Prediction(gaps, 0.5)
    prediction.probabilities[:] = gaps.input_spaces > 0
    for model, lines in routes:
        selection = lines.repeat(compute_line_lengths(gaps.line_ends))
        partial = model.predict_gaps(select_lines(gaps, selection), threshold)
        prediction.probabilities[selection] = partial.probabilities
        prediction.thresholds[selection] = partial.thresholds
    return prediction
