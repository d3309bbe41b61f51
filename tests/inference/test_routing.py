import json
import pickle
import shutil

import pytest

import kospace
from kospace.inference.model import find_model

LINES = {
    "ko": "오늘은날씨가참좋네요",
    "en": "Canyoucallmebacklater?",
    "zh": "我们明天一起去北京。",
    "fr": "Je ne sais pas ce que vous voulez aujourd'hui",
}
TEXT = "\n".join(LINES.values())
NO_SPACES_THRESHOLD = 1 - 1e-7  # a threshold that marks the copy's output


def copy_model(language, directory, **changes):
    path = shutil.copytree(find_model(language), directory) / "config.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | changes))
    return directory


@pytest.mark.parametrize("language", ["ko", "en"])
@pytest.mark.parametrize("format_version", [3, 4])
def test_fine_tuned_model_replaces_only_its_base_language(tmp_path, language, format_version):
    marker = {3: {"dev_scores": {"everyday sample": 0.9}}, 4: {"base_language": language}}
    changes = {
        "format_version": format_version,
        "threshold": NO_SPACES_THRESHOLD,
        **marker[format_version],
    }
    spacer = kospace.Spacer(copy_model(language, tmp_path / "model", **changes))
    expected = [line if name == language else kospace.space(line) for name, line in LINES.items()]
    assert spacer.language == language
    assert spacer.space(TEXT).split("\n") == expected
    assert list(map(pickle.loads(pickle.dumps(spacer)).space, LINES.values())) == expected


def test_long_model_of_a_fine_tuned_model_reads_only_its_language(tmp_path):
    model = copy_model("ko", tmp_path / "short", format_version=4, base_language="ko")
    long_model = copy_model("ko", tmp_path / "long", threshold=NO_SPACES_THRESHOLD)
    spacer = kospace.Spacer(model, long_model=long_model, long_over=6)
    lines = ["밥을먹었다", LINES["ko"], LINES["en"]]
    expected = ["밥을 먹었다", LINES["ko"], "Can you call me back later?"]
    assert list(spacer.space_many(lines)) == list(map(spacer.space, lines)) == expected


def test_fine_tuned_chinese_model_reads_like_its_base(tmp_path):
    model = copy_model("zh", tmp_path / "model", format_version=4, base_language="zh")
    assert kospace.space(TEXT, model=model) == kospace.space(TEXT, model="zh")


@pytest.mark.parametrize("model", ["auto", "ko"])
def test_assigning_the_threshold_changes_the_output(model):
    spacer = kospace.Spacer(model)
    spacer.threshold = NO_SPACES_THRESHOLD
    assert spacer.space("밥을먹었다") == "밥을먹었다"
    assert pickle.loads(pickle.dumps(spacer)).threshold == NO_SPACES_THRESHOLD
    with pytest.raises(kospace.KospaceError, match="threshold"):
        spacer.threshold = 2
    spacer.threshold = None
    assert spacer.space("밥을먹었다") == "밥을 먹었다"
    with pytest.raises(AttributeError):
        spacer.model = "en"
