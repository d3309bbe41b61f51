import os
from pathlib import Path

import pytest

from kospace.cli.check.settings import Settings
from tests.cli.check.helpers import list_findings, read_text, write_files
from tests.helpers import assert_cli_error, invoke_cli

TEXT = "너 뿐이야\n할수 있다\n비가온다\n"


@pytest.mark.parametrize(
    ("name", "header"), [("kospace.toml", "\ufeff"), ("pyproject.toml", "[tool.kospace]\n")]
)
@pytest.mark.parametrize("directory", [".", "project", "project/docs"])
def test_settings_apply_from_any_directory(name, header, directory, monkeypatch):
    settings = 'dictionary = "words.txt"\nignore = ["particle"]\nexclude = ["docs/b.*"]'
    contents = {
        name: header + settings,
        "words.txt": "비가온다",
        "docs/a.md": TEXT,
        "docs/b.md": TEXT,
    }
    write_files({f"project/{path}": content for path, content in contents.items()})
    write_files({"project/docs/pyproject.toml": "[tool.other"})
    monkeypatch.chdir(directory)
    path = os.path.relpath("project/docs", directory)
    assert list_findings(path, keys="line") == [2]
    assert list_findings(path, "--ignore", "bound-noun") == []
    assert list_findings(path, "--no-config", keys="line") == [1, 2, 3] * 2


def test_kospace_toml_precedes_pyproject_and_config_precedes_both():
    write_files(
        {
            "a.txt": TEXT,
            "kospace.toml": 'ignore = "particle"',
            "pyproject.toml": '[tool.kospace]\nignore = "bound-noun"',
        }
    )
    assert list_findings("a.txt", keys="line") == [2, 3]
    assert list_findings("a.txt", "--config", "pyproject.toml", keys="line") == [1, 3]


def test_options_override_the_settings():
    write_files({"a.txt": TEXT, "kospace.toml": 'model = "absent"\nlanguage = "ko"'})
    assert_cli_error(invoke_cli("check", "a.txt"), Path("absent").absolute())
    assert "3건" in invoke_cli("check", "a.txt", "--model", "auto").stdout.decode()
    assert b"3 findings" in invoke_cli("check", "a.txt", "--model=ko", "--language=en").stdout


def test_columns_apply_only_to_tables():
    write_files(
        {"a.txt": "비가온다", "b.csv": "text\n비가온다", "kospace.toml": 'columns = "text"'}
    )
    assert list_findings("a.txt", keys="path") == ["a.txt"]
    assert list_findings(".", keys="path") == ["a.txt", "b.csv"]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("package.json", '{"name": "app"}'),
        ("tsconfig.json", '{\n  // options\n  "strict": true\n}'),
        ("events.jsonl", '{"id": 1}\n'),
        ("prices.csv", "id,price\n1,2\n"),
    ],
)
def test_table_without_the_default_column_is_skipped_only_in_a_directory(name, content):
    write_files({name: content, "z.csv": "text\n비가 온다", "kospace.toml": 'columns = ["text"]'})
    for options in ([], ["--apply"], ["--interactive"]):
        result = invoke_cli("check", ".", *options)
        assert (result.returncode, result.stdout) == (0, b"No findings in 1 file.\n")
        assert result.stderr.decode().startswith(f"skipped {name}")
    assert invoke_cli("check", name).returncode == 2
    assert invoke_cli("check", ".", "--column", "text").returncode == 2


def test_corrupt_table_with_the_default_column_is_an_error():
    write_files({"a.json": '{"text": "비가', "kospace.toml": 'columns = ["text"]'})
    assert invoke_cli("check", ".").returncode == 2


def test_named_file_is_skipped_if_excluded_or_a_dictionary():
    settings = 'dictionary = "words.txt"\nexclude = "drafts"'
    write_files({"drafts/a.txt": TEXT, "words.txt": TEXT, "kospace.toml": settings})
    assert list_findings("drafts/a.txt", "words.txt", "--apply") == []
    assert read_text("drafts/a.txt") == read_text("words.txt") == TEXT


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        *[(pattern, True) for pattern in ["*.md", "b", "b/", "a/b", "/a", "./a/b", "a/**/*.md"]],
        *[(pattern, False) for pattern in ["/b", "b/c.md", "a/*.md", "c", "project"]],
    ],
)
def test_exclude_patterns(tmp_path, pattern, expected):
    settings = Settings(tmp_path / "project", exclude=(pattern,))
    assert settings.is_excluded(Path("project/a/b/c.md")) is expected
    assert not settings.is_excluded(Path("other/a/b/c.md"))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("ignored = []", "unknown setting ignored; expected one of dictionary, ignore"),
        ('ignore = ["particles"]', "ignore[0] must be one of particle, bound-noun"),
        ("exclude = 3", "exclude must be a list; received 3"),
        ('exclude = [""]', "exclude[0]: expected text that is not blank"),
        ("dictionary = [3]", "dictionary[0] must be a valid string; received 3"),
        ("threshold = 1", "threshold must be less than 1; received 1"),
        ('language = "fr"', "language must be one of en, ko; received 'fr'"),
        ("ignore = [", "not TOML"),
        ('ignore = "가"'.encode("cp949"), "TOML must be UTF-8"),
    ],
)
def test_invalid_settings_name_the_file_and_the_key(content, message):
    write_files({"kospace.toml": content})
    result = invoke_cli("check")
    assert_cli_error(result, f"kospace.toml: {message}")
    assert result.returncode == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[project]", "expected a [tool.kospace] table"),
        ("tool.kospace = 1", "[tool.kospace]: expected a table; received 1"),
        ('tool.kospace.dictionary = "absent.txt"', "absent.txt: No such file"),
    ],
)
def test_invalid_pyproject_is_reported(content, message):
    write_files({"pyproject.toml": content})
    assert_cli_error(invoke_cli("check", "--config", "pyproject.toml"), message)
