"""Proofreading: each change that a spacer makes, with its offsets, rule, message and confidence.

An *edit* is a change that `space` makes, so applying all the edits of a text gives exactly
`spacer.space(text)`. A *finding* is an edit that is worth reporting as a mistake, and anything that
reports to a writer passes its edits through `select_findings`. It omits three kinds of edit:

- One where the orthography allows both spacings (`해 주세요`, `해주세요`). The model must choose
  one in text that has no spaces, but the writer's choice is not a mistake. Such an edit has a
  confidence of 0, and a message that says that both are allowed. So has one that would change the
  meaning of correct text (`제 20대`, "my twenties").
- The removal of three or more spaces, which are layout.
- One that the model barely prefers and that its rule does not confirm, unless it is part of a
  larger repair of the same word.

The model decides where the edits are. `kospace.orthography.reasons` only explains them, from the
words on both sides of the gap in the corrected text.
"""

from kospace.inference.prediction import Edit
from kospace.orthography.reasons import LANGUAGES
from kospace.proofreading.edits import RULES, apply_edits
from kospace.proofreading.finder import find_edits, find_edits_many
from kospace.proofreading.findings import select_findings

__all__ = [
    "LANGUAGES",
    "RULES",
    "Edit",
    "apply_edits",
    "find_edits",
    "find_edits_many",
    "select_findings",
]
