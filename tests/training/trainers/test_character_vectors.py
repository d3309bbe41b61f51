from pathlib import Path
from typing import Any

import pytest

import kospace
from kospace.training.trainers.character_vectors import read_vectors


def test_text_file_gives_only_single_characters(tmp_path):
    (tmp_path / "glove.txt").write_text("the 9 9\na 0.1 1\n. . . 3 3\nb -1 0.5\n# 0 2\n")
    assert list(read_vectors(tmp_path / "glove.txt")) == ["a", "b", "#"]


def save_fasttext_model(directory: Path, **options: int) -> tuple[Path, Any]:
    fasttext = pytest.importorskip("fasttext")
    text_file, model_file = directory / "text.txt", directory / "vectors.bin"
    text_file.write_text("나 학교 가 학생 나\n" * 200, "utf-8")
    model = fasttext.train_unsupervised(str(text_file), dim=8, thread=1, verbose=0, **options)
    model.save_model(str(model_file))
    return model_file, model


@pytest.mark.parametrize(
    ("options", "expected"),
    [({"maxn": 0}, "나가"), ({"minn": 2, "maxn": 3, "bucket": 50}, "나가학교생")],
)
def test_fasttext_model_gives_character_and_subword_vectors(tmp_path, options, expected):
    model_file, model = save_fasttext_model(tmp_path, **options)
    vectors = read_vectors(model_file)
    assert vectors.keys() == set(expected)
    for character in expected:
        assert vectors[character] == pytest.approx(model.get_word_vector(character))


@pytest.mark.parametrize(
    ("byte_count", "message"), [(0, "not a fastText model"), (4, "truncated"), (110, "truncated")]
)
def test_truncated_fasttext_model_is_rejected(tmp_path, byte_count, message):
    model_file, _ = save_fasttext_model(tmp_path, maxn=0)
    model_file.write_bytes(model_file.read_bytes()[:byte_count])
    with pytest.raises(kospace.KospaceError, match=message):
        read_vectors(model_file)
