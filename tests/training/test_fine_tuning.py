import json
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import kospace
from kospace.inference.config import FORMAT_VERSION, read_config
from kospace.inference.model import find_model
from kospace.training import train
from kospace.training.data.splits import HELD_OUT_KEY
from kospace.training.validation import REGRESSION_SET_KEY
from tests.helpers import ROOT, SENTENCES, invoke_cli
from tests.training.helpers import CHINESE_SENTENCES, ENGLISH_SENTENCES, write_lines

pytestmark = pytest.mark.slow

SHORT_RUN = {"epochs": 1, "min_steps": 2}


def test_documented_commands_turn_a_script_into_a_model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "corpora", tmp_path / "corpora")
    block = re.search(r"(?s)```sh\n(.*?)```", (ROOT / "docs" / "training.md").read_text("utf-8"))
    *commands, last = (line for line in block[1].splitlines() if not line.startswith("./install"))
    for command in commands:
        result = invoke_cli(*shlex.split(command)[1:])
        assert result.returncode == 0, result.stderr.decode()
    assert re.search(rb"held-out lines: \S+ before, \S+ after", result.stdout)
    assert b"the base model's weights are kept" not in result.stdout
    _, text, _, _, *arguments = shlex.split(last)
    actual = invoke_cli(*arguments, stdin=text.encode()).stdout.decode()
    assert actual == "퍼뜩 손부터 씻고 온나" != kospace.space(text)
    assert "> # kospace Korean model" in (tmp_path / "bakery" / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    ("name", "sentences"),
    [
        ("tests/stored/model_1", SENTENCES),
        ("tests/stored/model_2", ENGLISH_SENTENCES),
        ("tests/stored/model_3", CHINESE_SENTENCES),
        ("tests/stored/model_4", SENTENCES),
        ("models/en", ENGLISH_SENTENCES),
        ("models/zh", CHINESE_SENTENCES),
    ],
    ids=["format_1", "format_2", "format_3", "format_4", "en", "zh"],
)
def test_model_of_each_format_learns_a_new_convention(tmp_path, name, sentences):
    corpus = write_lines(tmp_path / "text.txt", (line.replace(" ", "", 2) for line in sentences))
    settings = {"epochs": 1, "min_steps": 80, "table_rate": 0.3, "anchor": 0}
    if name.endswith("model_3"):  # its layers are undertrained, so the table alone has no effect
        settings["dense_rate"] = 0.01
    scores, base_scores = train(corpus, tmp_path / "model", base=ROOT / name, settings=settings)
    assert scores[HELD_OUT_KEY] > base_scores[HELD_OUT_KEY] + 0.02
    stored = json.loads((tmp_path / "model" / "config.json").read_bytes())
    assert stored["format_version"] == FORMAT_VERSION
    assert stored["recipe"]["grams"] == stored["grams"]


def test_house_style_is_learned_with_little_regression(tmp_path):
    lines = (
        line.replace("옆집 아저씨", "옆집아저씨").replace("두 개", "두개") for line in SENTENCES
    )
    output = tmp_path / "model"
    scores, base_scores = train(write_lines(tmp_path / "notes.txt", lines), output, base="ko")
    assert scores[HELD_OUT_KEY] > base_scores[HELD_OUT_KEY] + 0.01
    assert scores[REGRESSION_SET_KEY] > base_scores[REGRESSION_SET_KEY] - 0.01
    assert kospace.space("옆집아저씨가웃었다", model=output) == "옆집아저씨가 웃었다"
    assert kospace.space("Canyoucallmeback?", model=output) == "Can you call me back?"


def test_fine_tuning_in_place_maps_none_of_the_files_that_it_replaces(tmp_path, monkeypatch):
    directory = shutil.copytree(find_model("en"), tmp_path / "model")
    lines = [f"The parcel {index} is on the table." for index in range(30)]
    corpus = write_lines(tmp_path / "notes.txt", lines)
    load, mapped_paths = np.load, []

    def record_load(path, mmap_mode=None):
        mapped_paths.extend([Path(path)] if mmap_mode else [])
        return load(path, mmap_mode)

    monkeypatch.setattr(np, "load", record_load)
    train(corpus, directory, base=directory, overwrite=True, settings=SHORT_RUN)
    assert not [path for path in mapped_paths if path.is_relative_to(directory)]
    assert kospace.Spacer(directory).language == "en"


def test_model_fine_tuned_on_another_language_reads_every_line(tmp_path):
    lines = [f"Посылка номер {index} лежит на столе." for index in range(30)]
    corpus = write_lines(tmp_path / "notes.txt", lines)
    train(corpus, tmp_path / "model", base="en", settings=SHORT_RUN)
    spacer = kospace.Spacer(tmp_path / "model")
    assert spacer.language is None
    assert spacer.space("밥을먹었다") == "밥을먹었다"


def test_worse_model_falls_back_to_the_base_weights(tmp_path):
    lines = (" ".join(re.findall("...?", line.replace(" ", ""))) + "!" for line in SENTENCES)
    output, messages = tmp_path / "model", []
    outcome = train(
        write_lines(tmp_path / "misspaced.txt", lines),
        output,
        base="ko",
        dev=write_lines(tmp_path / "dev.txt", SENTENCES),
        settings={"table_rate": 0.5},
        report=messages.append,
    )
    assert outcome.scores == outcome.base_scores
    assert any("the base model's weights are kept" in message for message in messages)
    assert read_config(output).checksums == read_config(find_model("ko")).checksums
