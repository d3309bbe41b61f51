"""Feedback as training data, and the regression sets that measure forgetting."""

from dataclasses import replace
from pathlib import Path

from kospace.errors import KospaceError
from kospace.evaluation.metrics import remove_spaces, score_model
from kospace.feedback_store import FeedbackStore
from kospace.inference.config import LANGUAGE_BY_SCRIPT
from kospace.inference.model import Model
from kospace.io.reading import read_lines
from kospace.spacer import Spacer
from kospace.training.data.corpus import Corpus

_REGRESSION_SET_DIRECTORY = Path(__file__).with_name("regression_sets")
_MIN_SAME_LANGUAGE_F1 = 0.8  # below this, the model is for another language of the same script


def read_feedback(database: Path) -> dict[str, str]:
    """Map each corrected line to its input. Of two corrections of a line, the later is used."""
    latest = {}
    for entry in FeedbackStore(database).list_entries():
        sides = (text.replace("\t", "\n").splitlines() for text in (entry.corrected, entry.text))
        for corrected, original in zip(*(filter(str.strip, side) for side in sides), strict=True):
            latest[remove_spaces(original)] = corrected, original
    if not latest:
        raise KospaceError(f"{database}: the database has no confirmed texts")
    return dict(latest.values())


def create_feedback_corpus(feedback_lines: dict[str, str]) -> Corpus:
    """Return a corpus whose inputs are the users' texts, and whose targets are the corrections."""
    input_spaces = Corpus.from_lines(feedback_lines.values()).input_spaces
    return replace(Corpus.from_lines(feedback_lines), input_spaces=input_spaces)


def read_regression_set(base_model: Model) -> list[str]:
    """Return general sentences in the language of `base_model`, or none if it has no such set."""
    if not (language := LANGUAGE_BY_SCRIPT.get(base_model.config.script)):
        return []
    lines = read_lines(_REGRESSION_SET_DIRECTORY / f"{language}.txt", "utf-8")
    return lines if score_model(Spacer(base_model), lines).f1 > _MIN_SAME_LANGUAGE_F1 else []
