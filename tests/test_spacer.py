import enum
import itertools
import math
import os
import pickle
import random
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import hashseg
import kospace
from kospace.inference.prediction import iter_spacings
from kospace.proofreading import apply_edits

SPACED = "오늘은 날씨가 좋아서 공원에 갔다."
SPACELESS = SPACED.replace(" ", "")


def test_space():
    assert kospace.space(SPACELESS) == SPACED
    assert kospace.space(SPACELESS, model="ko") == SPACED


def test_input_spaces_are_removed_only_with_fix():
    assert kospace.space("오늘은 날씨 가좋다") == "오늘은 날씨 가 좋다"
    assert kospace.space("오늘은 날씨 가좋다", fix=True) == "오늘은 날씨가 좋다"


@pytest.mark.parametrize("text", ["", " ", "\n", "\r\n\t ", "가"])
def test_text_without_gaps(fixer, text):
    assert fixer.space(text) == text
    assert fixer.probabilities(text) == []
    assert fixer.alternatives(text) == [(text, 1.0)]


def test_long_line_has_no_errors_at_window_boundaries(spacer):
    sentences = [SPACED, "저녁에는 친구를 만나서 밥을 먹었다.", "내일은 비가 온다고 한다."] * 700
    assert spacer.space("".join(sentences).replace(" ", "")) == " ".join(sentences)


def test_words(spacer):
    assert spacer.words(" 밥을먹었다\n응") == [("밥을", 1, 3), ("먹었다", 3, 6), ("응", 7, 8)]


def test_lower_threshold_inserts_more_spaces():
    low_threshold_output, high_threshold_output = (
        kospace.Spacer(threshold=threshold).space(SPACELESS) for threshold in (1e-7, 1 - 1e-7)
    )
    assert low_threshold_output.count(" ") > SPACED.count(" ")
    assert high_threshold_output == SPACELESS


def test_alternatives_match_brute_force_search():
    probabilities = np.array([0.9, 1, 0.4, 0, 0.2, 0.55], np.float32)
    scores = {
        spacing: math.prod(np.where(spacing, probabilities, 1 - probabilities).tolist())
        for spacing in itertools.product([False, True], repeat=len(probabilities))
    }
    expected = sorted(filter(scores.get, scores), key=scores.get, reverse=True)
    actual = list(iter_spacings(probabilities, 0.5))
    assert [tuple(spacing) for spacing, _ in actual] == expected
    assert [score for _, score in actual] == pytest.approx([scores[key] for key in expected])


def test_space_many_is_lazy_and_in_order(spacer):
    infinite_texts = (f"{index}번버스를탔다" for index in itertools.count())
    outputs = list(itertools.islice(spacer.space_many(infinite_texts), 5000))
    assert [line.split("번")[0] for line in outputs] == [str(index) for index in range(5000)]


def test_missing_values_pass_through(spacer):
    nan = float("nan")
    assert kospace.space(None) is None
    assert kospace.space(nan) is nan
    assert list(spacer.space_many([None, SPACELESS, nan, ""])) == [None, SPACED, nan, ""]


@pytest.mark.parametrize("value", [3, 2.5, b"bytes", ["list"], np.array(["a", "b"])])
def test_non_text_is_rejected(spacer, value):
    for function in (kospace.space, spacer.words, spacer.probabilities, spacer.alternatives):
        with pytest.raises(TypeError, match=type(value).__name__):
            function(value)
    outputs = spacer.space_many([SPACELESS, value])
    assert next(outputs) == SPACED
    with pytest.raises(TypeError, match=type(value).__name__):
        next(outputs)


def test_space_many_rejects_a_single_string(spacer):
    with pytest.raises(TypeError, match="iterable of texts"):
        spacer.space_many(SPACELESS)


@pytest.mark.parametrize("threshold", [0, 1, -3, float("nan"), 1 - 1e-11, 1 - 2**-25, 1e-50, 1e300])
def test_threshold_out_of_range(threshold):
    with pytest.raises(kospace.KospaceError, match=re.escape(f"received {threshold}")):
        kospace.Spacer(threshold=threshold)


@pytest.mark.parametrize("threshold", [1 - 1e-7, 1 - 2**-24, 1e-7, 1e-45])
def test_extreme_threshold_keeps_input_spaces(threshold):
    spacer = kospace.Spacer(threshold=threshold)
    assert spacer.space("가 나 다\na b c") == "가 나 다\na b c"
    assert "3.95" in spacer.space("값은 3.95")


def test_pickling_keeps_the_settings():
    copy = pickle.loads(pickle.dumps(kospace.Spacer("ko", fix=True, threshold=0.4)))
    assert repr(copy) == "Spacer('ko', fix=True, threshold=0.4)"
    assert copy.space(SPACELESS) == SPACED


@pytest.mark.slow
@pytest.mark.parametrize("model", ["auto", "zh"])
def test_threads_give_the_single_thread_results(model):
    generator = random.Random(0)
    fragments = [
        SPACELESS,
        "thetrainwaslate",
        "我们明天去北京",
        "a@example.org",
        "된장찌개",
        " ",
        "\n",
    ]
    texts = ["".join(generator.choices(fragments, k=generator.randint(1, 12))) for _ in range(200)]
    # Separate instances, so that the threads also race on first use.
    serial, shared = (kospace.Spacer(model, fix=True, dictionary=["된장 찌개"]) for _ in range(2))

    def run_calls(spacer, text):
        return spacer.probabilities(text), spacer.space(text), hashseg.alternatives(text[:30], 1)

    with ThreadPoolExecutor(16) as pool:
        actual = list(pool.map(run_calls, itertools.repeat(shared), texts))
    assert actual == [run_calls(serial, text) for text in texts]


class LabeledText(str):
    def __str__(self):
        return "a label, as in a `(str, Enum)` member"


def create_enum_member(text):
    return enum.StrEnum("Text", {"MEMBER": text}).MEMBER


@pytest.mark.parametrize("convert", [np.str_, create_enum_member, LabeledText])
@pytest.mark.parametrize("text", [SPACELESS, "asunnyday #nothere", "我们明天去北京", "가", ""])
def test_str_subclasses_give_the_results_of_str(convert, text):
    def run_calls(convert):
        value, entries = convert(text), [convert("sunny day")]
        spacer = kospace.Spacer(convert("zh" if "北京" in text else "auto"), dictionary=entries)
        texts = [
            kospace.space(value, model=convert("ko"), dictionary=entries),
            spacer.space(value),
            *spacer.space_many([value, value]),
            spacer.unwrap(value),
            spacer.unwrap([value, value]),
            *(word.text for word in spacer.words(value)),
            *(alternative.text for alternative in spacer.alternatives(value)),
            hashseg.segment(value, dictionary=entries),
            hashseg.segment(value, context=value),
            *hashseg.segment_many([value, value]),
            *(alternative.text for alternative in hashseg.alternatives(value, context=value)),
            hashseg.expand(value),
        ]
        return texts, spacer.probabilities(value)

    assert run_calls(convert) == run_calls(str)


@pytest.mark.slow
def test_first_use_imports_no_framework_and_writes_nothing(tmp_path):
    program = (
        "import sys, kospace.cli; kospace.space('밥을먹었다');"
        "assert not {'tensorflow', 'keras', 'onnx', 'kiwipiepy'} & sys.modules.keys()"
    )
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, env=environment)
    assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")
    assert list(tmp_path.iterdir()) == []


def test_find_edits_reproduces_space(spacer):
    text = "친구 가 어제밥을먹었다"
    assert apply_edits(text, spacer.find_edits(text)) == spacer.space(text)
    assert apply_edits(text, kospace.find_edits(text)) == "친구가 어제 밥을 먹었다"
    assert "항" in kospace.find_edits(text, language="ko")[0].message
