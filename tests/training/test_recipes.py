import subprocess
import sys

import pytest

from kospace import KospaceError
from kospace.inference.beam_search import TAG_SETS
from kospace.inference.config import read_config
from kospace.inference.model import find_model
from kospace.settings import merge_settings
from kospace.training.recipes import RECIPES, DuanRecipe, Recipe, apply_settings

COMMON_KEYS = """
    name seed epochs min_steps minutes patience batch_characters unpunctuated checkpoint_steps
    windowing threshold tag_threshold
"""


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        (
            "default",
            "grams shape typists dense_rate table_rate table_prior anchor character_dropout "
            "gram_dropout caution",
        ),
        ("cho2018", "vectors vector_size rate dropout system batch_windows"),
        ("duan2018", "vectors vector_size rate dropout tag_set width layers"),
    ],
)
def test_stored_keys_keep_their_spelling(name, keys):
    table = RECIPES[name].to_table()
    assert table.keys() >= {*COMMON_KEYS.split(), *keys.split()}
    assert apply_settings(RECIPES[name], table) == RECIPES[name]


@pytest.mark.parametrize("name", ["ko", "en", "zh"])
def test_stored_recipe_round_trips(name):
    stored = read_config(find_model(name)).recipe
    table = apply_settings(Recipe(), stored).to_table()
    assert merge_settings(table, stored) == table  # a newer setting may be absent from `stored`


def test_nested_table_changes_only_its_own_keys():
    recipe = apply_settings(RECIPES["cho2018"], {"windowing.size": 50})
    assert recipe.to_table()["windowing"] == {"size": 50, "overlap": 30, "hopping": True}


def test_each_tag_set_implies_its_settings_from_table_6():
    recipes = [apply_settings(DuanRecipe(), {"tag_set": name}) for name in TAG_SETS]
    settings = [(recipe.learning_rate, recipe.dropout) for recipe in recipes]
    assert settings == [(0.001, 0.6), (0.0012, 0.39), (0.002, 0.45)]


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("default", {"early_stopping_checks": 3}, "unknown setting early_stopping_checks"),
        ("default", {"system": "english"}, "unknown setting system"),
        ("default", {"patience": 2.0}, "patience must be a valid integer; received 2.0"),
        ("default", {"seed": True}, "seed must be a valid integer; received True"),
        ("default", {"epochs": "2"}, "epochs must be a valid number; received '2'"),
        ("default", {"anchor": float("nan")}, "anchor must be a finite number; received nan"),
        ("default", {"tag_threshold": 1}, "tag_threshold must be less than 1; received 1"),
        ("default", {"shape": 3}, "shape must be a table; received 3"),
        ("default", {"grams": []}, "grams must have 1 to 20,000,000 rows in total; received 0"),
        ("default", {"grams": [{"first": 0, "last": 0}]}, "grams[0].rows is required"),
        ("default", {"grams": [{"first": 1, "last": 0, "rows": 5}]}, "grams[0]: "),
        ("default", {"windowing.overlap": 100}, "windowing: "),
        ("default", {"typists.hurried": -1}, "typists.hurried must be greater than or equal to 0"),
        ("cho2018", {"windowing": {"size": 9, "overlap": 0}}, "windowing.size must be at least 10"),
        ("duan2018", {"layers": 20}, "layers must be less than 20; received 20"),
    ],
)
def test_error_names_the_external_key(name, settings, message):
    with pytest.raises(KospaceError) as raised:
        apply_settings(RECIPES[name], settings)
    assert str(raised.value).startswith(message)


@pytest.mark.slow
def test_spacing_does_not_import_pydantic():
    command = [sys.executable, "-X", "importtime", "-m", "kospace", "space"]
    result = subprocess.run(command, input=b"thecat", capture_output=True, check=True)
    assert b"onnxruntime" in result.stderr
    assert b"pydantic" not in result.stderr
