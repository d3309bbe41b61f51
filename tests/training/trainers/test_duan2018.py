import pytest

import kospace
from kospace.inference.beam_search import TAG_SETS
from kospace.training import train
from kospace.training.data.splits import HELD_OUT_KEY
from tests.training.helpers import (
    CHINESE_SENTENCES,
    assert_agrees_with_keras,
    assert_keras_model_matches_graph,
    write_lines,
)

pytestmark = pytest.mark.slow

SMALL_SETTINGS = {"width": 24, "vector_size": 16, "rate": 0.01, "dropout": 0.1}


@pytest.mark.parametrize("tag_set", TAG_SETS)
def test_model_supports_the_whole_spacer_interface(tmp_path, tag_set):
    corpus, output = write_lines(tmp_path / "zh.txt", CHINESE_SENTENCES), tmp_path / "model"
    settings = SMALL_SETTINGS | {"min_steps": 150, "epochs": 1, "tag_set": tag_set}
    assert train(corpus, output, recipe="duan2018", settings=settings).scores[HELD_OUT_KEY] > 0.95
    text = "\n".join(["字", "学生 买 书", " ".join(CHINESE_SENTENCES[:20])])
    assert_agrees_with_keras(output, text, 1e-3, 1e-5)
    assert_keras_model_matches_graph(output, ["字", "学生买书\n老师很少"], tmp_path)
    spacer = kospace.Spacer(output, dictionary=["电子 邮件", "位老师"])
    assert spacer.space("那位老师昨天使用电子邮件。") == "那 位老师 昨天 使用 电子 邮件 。"
    assert "a.b@example.com" in spacer.space("学生昨天使用a.b@example.com和报纸。")
    assert spacer.alternatives("学生很少买书。")[0].text == "学生 很 少 买 书 。"


def test_run_with_dropout_resumes_to_the_same_model(tmp_path):
    def interrupt_at_step_10(message):
        if "step 10" in message:
            raise KeyboardInterrupt

    corpus = write_lines(tmp_path / "zh.txt", CHINESE_SENTENCES)
    settings = SMALL_SETTINGS | {"min_steps": 20, "epochs": 0.1, "layers": 1}
    options = {"recipe": "duan2018", "settings": settings}
    train(corpus, tmp_path / "expected", **options)
    with pytest.raises(KeyboardInterrupt):
        train(corpus, tmp_path / "actual", report=interrupt_at_step_10, **options)
    train(corpus, tmp_path / "actual", **options)
    actual, expected = (tmp_path / name / "network.onnx" for name in ("actual", "expected"))
    assert actual.read_bytes() == expected.read_bytes()
