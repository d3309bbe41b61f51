"""Recipe overrides for each script and for fine-tuning, tuned on dev sets."""

from typing import Any


def _create_ngrams(*specs: tuple[int, int, int]) -> list[dict[str, int]]:
    return [{"first": first, "last": last, "rows": rows} for first, last, rows in specs]


# A letter carries less information than a syllable, so the n-grams are longer.
_ALPHABET = {
    "grams": _create_ngrams(
        (0, 0, 2003),
        (-2, 0, 40_009),
        (1, 3, 40_009),
        (-1, 2, 130_003),
        (-4, 0, 260_003),
        (1, 5, 260_003),
        (-2, 3, 400_009),
    ),
    "epochs": 8,
    "batch_characters": 3000,
    "typists": {"spaceless": 0.7, "correct": 0.13, "original": 0, "morphemes": 0},
}
_CHINESE = {
    "grams": _create_ngrams(
        (0, 0, 25_581), (0, 1, 290_021)
    ),  # no two common characters share a row
    "shape": {"projection": 48, "filters": 48, "summary": 24, "lstm": 12, "hidden": 48},
    "epochs": 6,
    "batch_characters": 3000,
    "dense_rate": 0.003,
    "table_rate": 0.08,
    "character_dropout": 0.08,
    "gram_dropout": 0.35,
    "unpunctuated": 0.02,
    "typists": {
        **{"spaceless": 0.88, "correct": 0.04, "original": 0, "hurried": 0.04, "sloppy": 0.03},
        **{"morphemes": 0, "syllables": 0.01},
    },
}
STUDENT = {"table_rate": 0, "dense_rate": 0.003, "batch_characters": 3000}
_SHORT_RUN = {"seed": 0, "minutes": 0, "epochs": 4, "min_steps": 100, "patience": 8}


def get_script_preset(recipe_name: str, script: str) -> dict[str, Any]:
    if recipe_name == "cho2018":
        return {"system": "english" if script == "latin" else "korean"}
    preset_by_script = {"latin": _ALPHABET, "alphabet": _ALPHABET, "chinese": _CHINESE}
    return preset_by_script.get(script, {}) if recipe_name == "default" else {}


def get_fine_tuning_preset(recipe_name: str) -> dict[str, Any]:
    if recipe_name != "default":
        return {**_SHORT_RUN, "rate": 0.0001}
    # The layers are frozen: they are shared by all text, and the table stores the vocabulary.
    rates = {"dense_rate": 0, "table_rate": 0.02, "anchor": 0.2}
    return {**_SHORT_RUN, **rates, "batch_characters": 1500}


def get_feedback_preset(recipe_name: str) -> dict[str, Any]:
    """Overrides of the fine-tuning preset for feedback alone, where every line must be fitted."""
    schedule = {"epochs": 24, "min_steps": 320, "unpunctuated": 0}
    if recipe_name != "default":
        return schedule
    return {**schedule, "table_rate": 0.04, "anchor": 0.1, "typists": {"original": 0.4}}
