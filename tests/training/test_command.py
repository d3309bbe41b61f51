import shutil

import pytest

import kospace
from kospace.evaluation.metrics import remove_spaces
from kospace.inference.model import find_model
from kospace.training import train
from tests.helpers import UNSEEN, assert_cli_error, invoke_cli


@pytest.mark.slow
def test_command_fits_its_corpus(corpus_file, tmp_path):
    output = tmp_path / "model"
    result = invoke_cli("train", corpus_file, "-o", output, "--set", "min_steps=200")
    assert result.returncode == 0, result.stderr.decode()
    assert b"held-out lines: 1.0000" in result.stdout
    assert result.stdout.startswith(b"device: ")
    assert kospace.space(remove_spaces(UNSEEN), model=output) == UNSEEN
    assert "sentences.txt" in (output / "README.md").read_text("utf-8")
    assert (output / "learning_curve.png").read_bytes().startswith(b"\x89PNG")
    assert list(tmp_path.iterdir()) == [output]


def test_existing_model_requires_overwrite(corpus_file, tmp_path):
    output = shutil.copytree(find_model("zh"), tmp_path / "model")
    assert_cli_error(invoke_cli("train", corpus_file, "-o", output), "pass --overwrite")
    with pytest.raises(kospace.KospaceError, match="pass `overwrite`"):
        train(corpus_file, output)


def test_directory_of_other_files_is_never_overwritten(corpus_file):
    result = invoke_cli("train", corpus_file, "-o", corpus_file.parent, "--overwrite")
    assert_cli_error(result, "not a model directory")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "\n \n", "no text"),
        ("a.txt", "띄어쓰기가없다\n" * 50, "found 0 spaces in 350 characters"),
        ("a.txt", "같은 줄\n" * 50, "at least 20 distinct lines, to hold some out; received 1"),
        ("a.txt", ("띄어쓰기가없다" * 20 + " 끝\n") * 50, "found 50 spaces in 7,100 characters"),
        ("a.toml", "sources = [", "a.toml"),
        ("a.toml", "sources = [{file = 'b'}]", "b: No such file"),
        ("a.toml", "sources = [{file = 'a.toml', kind = 'tags'}]\n[lexicon]", "line 1: "),
        ("a.toml", "sources = [{file = 'b'}]\nstudent.shape.row = 8", "student.shape.row cannot"),
        ("a.toml", "sources = [{file = 'b'}]\nstudent.shape.lstm = 0", "[student]: shape.lstm"),
        ("a.toml", "sources = [{file = 'b'}]\nrecipe.epochs = 0", "epochs must be greater than 0"),
    ],
    ids=lambda value: ascii(value[:40]),
)
def test_invalid_input_is_rejected_before_training(tmp_path, monkeypatch, name, text, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / name).write_text(text, "utf-8")
    result = invoke_cli("train", name, "-o", "model")
    assert_cli_error(result, message)
    assert result.returncode == 1
    assert [path.name for path in tmp_path.iterdir()] == [name]


@pytest.mark.parametrize(
    ("options", "exit_status", "message"),
    [
        ("--set shape.lsmt=3", 2, "unknown setting shape.lsmt; expected one of row"),
        ("--set epochs=many", 2, "epochs must be a valid number; received 'many'"),
        ("--set epochs", 2, "NAME=VALUE"),
        ("--minutes 0", 2, "--minutes must be greater than 0; received 0"),
        ("--recipe kim2020", 2, "default, cho2018, duan2018; received 'kim2020'"),
        ("--recipe duan2018 --set tag_set=BIO", 2, "01, BE, BEMS; received 'BIO'"),
        ("--recipe cho2018 --vectors absent", 1, "absent: No such file"),
        ("--vectors glove.txt", 2, "unknown setting vectors"),
        ("--clean poems", 2, "--clean must be one of drama"),
        ("--clean drama", 1, "no text is left after cleaning"),
        ("--format csv", 2, "--column"),
        ("--from kr", 2, "'kr'"),
        ("--from auto", 2, "--from must be a single model"),
        ("--from ko --recipe cho2018", 2, "the base model's, default; received 'cho2018'"),
        ("--from ko --set shape.lstm=3", 2, "fine-tuning cannot change shape"),
        ("--from ko --feedback absent.db", 1, "absent.db: No such file"),
        ("--work model/work", 2, "--work must be outside the model directory"),
        ("--tensorboard model/logs", 2, "--tensorboard must be outside the model directory"),
        ("--device tpu", 2, "--device must be one of auto, cpu, gpu; received 'tpu'"),
        ("--jobs 0", 2, "--jobs must be an integer from 1 to 1024; received 0"),
        ("other.toml", 2, "a manifest must be the only path in CORPUS"),
    ],
)
def test_invalid_option_is_rejected_before_training(
    corpus_file, tmp_path, monkeypatch, options, exit_status, message
):
    monkeypatch.chdir(tmp_path)
    result = invoke_cli("train", corpus_file, "-o", "model", *options.split())
    assert_cli_error(result, message)
    assert result.returncode == exit_status
    assert not list(tmp_path.iterdir())


def test_missing_corpus_is_a_usage_error(tmp_path):
    assert_cli_error(invoke_cli("train", "-o", tmp_path), "CORPUS is required")
    result = invoke_cli("train", "-o", tmp_path, "--feedback", tmp_path / "feedback.db")
    assert_cli_error(result, "--from is required when --feedback is given without CORPUS")
    assert result.returncode == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"form": "pdf"}, "^`form` must be one of text, .*; received 'pdf'$"),
        ({"encoding": "utf-9"}, "^`encoding` must be .*; received 'utf-9'$"),
        ({"base": "auto"}, "^`base` must be"),
    ],
)
def test_library_error_names_the_parameter(corpus_file, tmp_path, arguments, message):
    with pytest.raises(kospace.KospaceError, match=message):
        train(corpus_file, tmp_path, **arguments)
