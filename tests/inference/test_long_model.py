import pickle
import shutil
from dataclasses import replace

import pytest

import kospace
from kospace.inference.config import read_config, write_config
from kospace.inference.model import find_model
from tests.helpers import invoke_cli


def test_long_lines_are_routed_to_the_long_model(tmp_path):
    long_model = shutil.copytree(find_model("ko"), tmp_path / "model")
    write_config(replace(read_config(long_model), threshold=1 - 1e-7), long_model)  # adds no space
    text, expected = "밥을먹었다\n밥을먹었어요", "밥을 먹었다\n밥을먹었어요"
    spacer = kospace.Spacer("ko", long_model=long_model, long_over=5)
    assert pickle.loads(pickle.dumps(spacer)).space(text) == expected
    options = ["--model", "ko", "--long-model", long_model, "--long-over", 5]
    assert invoke_cli("space", *options, stdin=text.encode()).stdout.decode() == expected


@pytest.mark.parametrize(("model", "message"), [("auto", "'auto'"), ("en", "the same script")])
def test_incompatible_long_model_is_rejected(model, message):
    with pytest.raises(kospace.KospaceError, match=message):
        kospace.Spacer(model, long_model="ko")
