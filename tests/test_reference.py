"""Pins what stored models and users depend on. Running this file records the reference again."""

import hashlib
import json
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import hashseg
import kospace
from kospace.core.gap_flags import FORCED, HARD, SOFT
from kospace.core.gap_rules import mark_protected_gaps
from kospace.core.gaps import read_gaps
from kospace.core.script_rules import mark_script_rules
from kospace.inference.model import load_shipped_model
from kospace.inference.routing import get_rule_script

DIRECTORY = Path(__file__).with_name("reference")
LINES = (DIRECTORY / "lines.txt").read_text("utf-8").splitlines()
LINES.append(unicodedata.normalize("NFD", "자모가분리된글자와café도읽는다"))
HASHTAGS = [
    *("#mondaymotivation", "#SaveOurLibraries", "parseHTTPResponse", "MAX_RETRYCOUNT"),
    *("#top10books2026", "#오늘저녁메뉴", "#서울coffeeshop", "#don'tstopnow", "#приветMир", "C#"),
]
MODELS = ["ko", "en", "zh"]
# Processors differ in the LSTM's last digits, which can change an 8-bit activation by one step.
TOLERANCE = 0.02


def record_features(name):
    digests = []
    for line in LINES:
        gaps = read_gaps(line)
        window = gaps.base_code_points[None, :100], gaps.input_spaces[None, :100] > 0
        digest = hashlib.sha256()
        for is_hashtag in (False, True):
            for array in load_shipped_model(name).features.compute_inputs(*window, is_hashtag):
                digest.update(np.ascontiguousarray(array, "<i8").tobytes())
        digests.append(digest.hexdigest()[:16])
    return digests


def record_rule_masks(name):
    spacer, script = kospace.Spacer(name), get_rule_script(load_shipped_model(name))
    masks = []
    for line in LINES:
        gaps = spacer._normalize_for_rules(read_gaps(line))
        for fix in (False, True):
            flags = mark_protected_gaps(gaps, fix)
            mark_script_rules(gaps, bytearray([script] * len(gaps.line_ends)), flags, fix)
            bits = [flags & bit != 0 for bit in (HARD, FORCED, SOFT)]
            masks.append("".join(np.select(bits, ["H", "F", "S"], ".")))
    return masks


def record_outputs(name):
    if name == "hashseg":
        return list(hashseg.segment_many(HASHTAGS))
    return [kospace.space(line, model=name, fix=fix) for line in LINES for fix in (False, True)]


def record_probabilities(name):
    spacer = kospace.Spacer(name, fix=True)
    return [" ".join(f"{p:.3f}" for p in spacer.probabilities(line)) for line in LINES]


RECORDERS = {
    "features": (record_features, MODELS),
    "rule_masks": (record_rule_masks, MODELS),
    "outputs": (record_outputs, ["auto", "zh", "hashseg"]),
    "probabilities": (record_probabilities, MODELS),
}


@pytest.mark.parametrize(
    ("kind", "name"), [(kind, name) for kind, (_, names) in RECORDERS.items() for name in names]
)
def test_results_match_the_reference(kind, name):
    expected = json.loads((DIRECTORY / f"{kind}.json").read_bytes())[name]
    actual = RECORDERS[kind][0](name)
    if kind == "probabilities":
        actual, expected = (np.array(" ".join(rows).split(), float) for rows in (actual, expected))
        np.testing.assert_allclose(actual, expected, rtol=0, atol=TOLERANCE)
    else:
        assert actual == expected


if __name__ == "__main__":
    for kind, (record, names) in RECORDERS.items():
        text = json.dumps({name: record(name) for name in names}, ensure_ascii=False, indent=1)
        (DIRECTORY / f"{kind}.json").write_text(text + "\n", "utf-8")
