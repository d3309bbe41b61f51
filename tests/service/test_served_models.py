"""Which model serves each name when `kospace serve` is given model directories."""

import json
import pickle
import shutil
from pathlib import Path

import pytest

from kospace import KospaceError, Spacer
from kospace.inference.config import FORMAT_VERSION
from kospace.inference.model import find_model
from kospace.service.registry import ModelRegistry
from tests.service.helpers import start_server

LINES = {"ko": "내일아침에다시연락할게요", "en": "Seeyouatthestation.", "zh": "我们明天去北京"}


def create_model(directory: Path, language: str, *, is_fine_tuned: bool = True) -> str:
    """Copy a shipped model with a threshold so low that its output identifies it."""
    shutil.copytree(find_model(language), directory)
    config = json.loads((directory / "config.json").read_text("utf-8"))
    config |= {"threshold": 1e-30, "base_language": language if is_fine_tuned else None}
    config["format_version"] = FORMAT_VERSION  # older versions have no base_language
    (directory / "config.json").write_text(json.dumps(config), "utf-8")
    assert Spacer(directory).space(LINES[language]) != space_with_shipped_model(language)
    return str(directory)


def space_with_shipped_model(language: str) -> str:
    return Spacer(language).space(LINES[language])


@pytest.fixture(scope="module")
def directories(tmp_path_factory: pytest.TempPathFactory) -> dict[str, str]:
    parent = tmp_path_factory.mktemp("models")
    return {language: create_model(parent / f"our-{language}", language) for language in LINES}


@pytest.mark.parametrize("language", LINES)
def test_fine_tuned_model_replaces_only_its_language(
    directories: dict[str, str], language: str
) -> None:
    registry = ModelRegistry([directories[language]])
    assert registry.names == [f"our-{language}", "auto", "en", "ko", "zh"]
    expected = Spacer(directories[language]).space(LINES[language])
    for name in (None, f"our-{language}", language):
        assert registry.create_spacer(name).space(LINES[language]) == expected
    for other in LINES.keys() - {language}:
        assert registry.create_spacer(other).space(LINES[other]) == space_with_shipped_model(other)
    text = "\n".join(LINES.values())
    expected_auto = Spacer("auto" if language == "zh" else directories[language]).space(text)
    assert registry.create_spacer("auto").space(text) == expected_auto


def test_auto_and_default_use_both_fine_tuned_models(directories: dict[str, str]) -> None:
    registry = ModelRegistry([directories["ko"], directories["en"]])
    texts = [LINES["ko"], LINES["en"]]
    expected = [Spacer(directories[language]).space(LINES[language]) for language in ("ko", "en")]
    for name in (None, "auto"):
        assert list(registry.create_spacer(name).space_many(texts)) == expected


def test_pickled_spacer_keeps_fine_tuned_models(directories: dict[str, str]) -> None:
    spacer = ModelRegistry([directories["ko"], directories["en"]]).create_spacer("auto")
    copy = pickle.loads(pickle.dumps(spacer))
    for language in ("ko", "en"):
        assert copy.space(LINES[language]) == Spacer(directories[language]).space(LINES[language])


def test_explicit_language_name_selects_the_shipped_model(directories: dict[str, str]) -> None:
    registry = ModelRegistry([directories["ko"], "ko"])
    assert registry.create_spacer("ko").space(LINES["ko"]) == space_with_shipped_model("ko")


def test_model_trained_from_scratch_replaces_no_language(tmp_path: Path) -> None:
    registry = ModelRegistry([create_model(tmp_path / "new", "ko", is_fine_tuned=False)])
    for name in ("auto", "ko"):
        assert registry.create_spacer(name).space(LINES["ko"]) == space_with_shipped_model("ko")


def test_directory_is_named_by_its_last_component(
    directories: dict[str, str], tmp_path: Path
) -> None:
    (tmp_path / "ko").symlink_to(directories["ko"])
    assert ModelRegistry([f"{tmp_path}/ko/"]).names == ["ko", "auto", "en", "zh"]
    with pytest.raises(KospaceError, match="both be named 'ko'"):
        ModelRegistry([f"{tmp_path}/ko", "ko"])


@pytest.mark.slow
def test_server_with_fine_tuned_model_serves_other_languages(
    directories: dict[str, str], tmp_path: Path
) -> None:
    expected = [Spacer(directories["ko"]).space(LINES["ko"]), space_with_shipped_model("en")]
    with start_server(tmp_path, "--model", directories["ko"]) as server:
        assert server.get("/v1/models").json() == {"models": ["our-ko", "auto", "en", "ko", "zh"]}
        for model in (None, "auto", "ko", "our-ko"):
            body = {"text": [LINES["ko"], LINES["en"]], "model": model}
            assert server.post("/v1/space", json=body).json() == {"text": expected}
        response = server.post("/v1/space", json={"text": LINES["zh"], "model": "zh"})
        assert response.json() == {"text": space_with_shipped_model("zh")}
