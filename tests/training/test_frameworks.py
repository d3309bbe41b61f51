import importlib.util
import json
import sys
from importlib.metadata import version
from types import SimpleNamespace

import pytest

from kospace import KospaceError
from kospace.optional_dependencies import check_installed
from kospace.training import train
from kospace.training.frameworks import (
    get_keras_modules,
    import_frameworks,
    select_backend,
    use_default_keras_settings,
)
from tests.helpers import assert_cli_error, invoke_cli, run_command
from tests.training.helpers import create_environment

SETTINGS = {"epochs": 0.01, "min_steps": 10}
OPTIONS = [f"--set={name}={value}" for name, value in SETTINGS.items()]


def shadow_package(directory, package):
    """Return an environment in which `package` logs to stderr, then raises on import."""
    directory.mkdir()
    source = "import os\nos.write(2, b'native log\\n')\nraise AttributeError('no dtype\\nmore')"
    (directory / f"{package}.py").write_text(source)
    return create_environment(PYTHONPATH=str(directory))


@pytest.mark.slow
@pytest.mark.parametrize("package", ["tensorflow", "keras"])
def test_framework_that_fails_to_import_gives_one_line(corpus_file, tmp_path, package):
    environment = shadow_package(tmp_path / "packages", package)
    result = run_command("train", corpus_file, "-o", tmp_path / "model", env=environment)
    assert_cli_error(
        result,
        f"{package} {version(package)} is installed but fails to import",
        "AttributeError: no dtype",
        "-m pip install -c constraints.txt -e '.[train]'",
    )
    assert [path.name for path in tmp_path.iterdir()] == ["packages"]


@pytest.mark.slow
def test_log_level_0_shows_the_import_logs(corpus_file, tmp_path):
    environment = shadow_package(tmp_path / "packages", "tensorflow")
    environment["TF_CPP_MIN_LOG_LEVEL"] = "0"
    result = run_command("train", corpus_file, "-o", tmp_path / "model", env=environment)
    assert result.stderr.startswith(b"native log\nError: tensorflow")


def test_absent_package_gives_the_install_line_of_this_interpreter():
    with pytest.raises(KospaceError, match=r"^absent is not installed; .*'\.\[serve\]'$") as raised:
        check_installed("serve", "json", "absent.submodule")
    assert sys.executable in str(raised.value)


def test_another_keras_backend_is_rejected(corpus_file, tmp_path, monkeypatch):
    monkeypatch.setenv("KERAS_BACKEND", "jax")
    monkeypatch.delitem(sys.modules, "keras", raising=False)  # its backend would take precedence
    result = invoke_cli("train", corpus_file, "-o", tmp_path / "model")
    assert_cli_error(result, "KERAS_BACKEND must be tensorflow or torch, or unset; received 'jax'")


def test_keras_that_was_imported_with_another_backend_is_rejected(monkeypatch):
    keras = SimpleNamespace(config=SimpleNamespace(backend=lambda: "jax"))
    monkeypatch.setitem(sys.modules, "keras", keras)
    with pytest.raises(KospaceError, match="Keras is already using 'jax'"):
        select_backend()


@pytest.mark.parametrize(
    ("installed", "variable", "expected"),
    [
        ({"tensorflow", "torch"}, "", {"train": ["tensorflow", "keras"]}),
        ({"tensorflow", "torch"}, "torch", {"train-torch": ["torch", "keras"]}),
        ({"torch"}, "", {"train-torch": ["torch", "keras"]}),
        ({"torch"}, "tensorflow", {"train": ["tensorflow", "keras"]}),
        (set(), "", {"train": ["tensorflow", "keras"]}),
    ],
)
def test_backend_selection(monkeypatch, installed, variable, expected):
    monkeypatch.setenv("KERAS_BACKEND", variable)
    monkeypatch.delitem(sys.modules, "keras", raising=False)
    monkeypatch.setattr(importlib.util, "find_spec", installed.__contains__)
    assert get_keras_modules() == expected


@pytest.mark.slow
@pytest.mark.parametrize("recipe", ["default", "cho2018"])
def test_keras_json_changes_nothing_and_stderr_is_empty(corpus_file, tmp_path, recipe):
    train(corpus_file, tmp_path / "expected", recipe=recipe, settings=SETTINGS)
    keras_config = {
        "image_data_format": "channels_first",
        "floatx": "float16",
        "epsilon": 0.3,
        "backend": "jax",
    }
    (tmp_path / "keras.json").write_text(json.dumps(keras_config))
    environment = create_environment(KERAS_HOME=str(tmp_path))
    if select_backend() == "torch":
        environment["KERAS_BACKEND"] = "torch"
    output = tmp_path / "actual"
    result = run_command(
        "train", corpus_file, "-o", output, "--recipe", recipe, *OPTIONS, env=environment
    )
    assert (result.returncode, result.stderr) == (0, b"")
    for name in ("network.onnx", "config.json"):
        assert (output / name).read_bytes() == (tmp_path / "expected" / name).read_bytes()
    assert json.loads((tmp_path / "keras.json").read_text()) == keras_config


@pytest.mark.slow
@pytest.mark.parametrize("backend_name", ["tensorflow", "torch"])
def test_onednn_notice_is_not_printed(corpus_file, tmp_path, backend_name):
    """TensorFlow prints it at any log level, and enables oneDNN by default on newer CPUs."""
    environment = create_environment(TF_ENABLE_ONEDNN_OPTS="1", KERAS_BACKEND=backend_name)
    result = run_command("train", corpus_file, "-o", tmp_path / "model", *OPTIONS, env=environment)
    assert (result.returncode, result.stderr) == (0, b"")


@pytest.mark.slow
def test_callers_keras_settings_are_restored():
    import_frameworks(get_keras_modules())
    from keras import config

    with use_default_keras_settings():  # also undoes the next two lines
        config.set_image_data_format("channels_first")
        config.set_dtype_policy("mixed_float16")
        with use_default_keras_settings():
            assert config.image_data_format() == "channels_last"
            assert config.dtype_policy().name == "float32"
        assert config.image_data_format() == "channels_first"
        assert config.dtype_policy().name == "mixed_float16"
