import pytest

from kospace.formats import html_document, markdown
from tests.formats.helpers import assert_spaced

IGNORE, OFF, ON = (f"<!-- kospace: {name} -->" for name in ("ignore", "off", "on"))


@pytest.mark.parametrize(
    "sample",
    [
        f"비가온다 {IGNORE}\n비가·온다",
        f"비가·온다\n{IGNORE}\n\n비가온다\n비가·온다",
        f"---\na: b\n---\n비가·온다\r\n\r\n{OFF}\r\n\r\n비가온다\r\n\r\n비가온다 {ON} 비가·온다",
        f"{ON}\n\n비가·온다\n\n{OFF}\n{OFF}\n\n비가온다 {IGNORE}\n\n비가온다",
        "| a |\n| - |\n| 비가온다 <!--KOSPACE:ignore--> |\n| 비가·온다 |",
        f"> {IGNORE}\n> 비가온다\n> 비가·온다",
    ],
)
@pytest.mark.parametrize("file_format", ["markdown", "html"])
def test_comments_exempt_text(sample, file_format):
    assert_spaced(sample, file_format)


@pytest.mark.parametrize(
    ("sample", "file_format"),
    [
        (f"`{OFF}` 비가·온다\n\n```\n{OFF}\n```\n\n    {OFF}\n\n비가·온다", "markdown"),
        (f"<script>'{OFF}'</script><p title='{OFF}'>비가·온다", "html"),
    ],
)
def test_comment_in_code_has_no_effect(sample, file_format):
    assert_spaced(sample, file_format)


@pytest.mark.parametrize(
    ("file_format", "paragraph"), [("markdown", "{}\n\n"), ("html", "<p>{}</p>")]
)
def test_exemption_spans_chunks(monkeypatch, file_format, paragraph):
    monkeypatch.setattr(markdown, "_MIN_CHUNK_LENGTH", 1)
    monkeypatch.setattr(markdown, "_MIN_SECTION_LENGTH", 1)
    monkeypatch.setattr(html_document, "_CHUNK_LENGTH", 1)
    paragraphs = ["비가·온다", OFF, "비가온다", "비가온다", ON, "비가·온다"]
    assert_spaced("".join(map(paragraph.format, paragraphs)), file_format)


def test_unknown_directive_is_reported(caplog):
    assert_spaced("---\na: b\n---\n비가·온다 <!-- kospace: disable -->", "markdown")
    assert "other than ignore, off and on: 1 (first at line 4)" in caplog.text
