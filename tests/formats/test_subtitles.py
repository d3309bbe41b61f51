"""Subtitle formats. In samples, `·` is a space that the input lacks and the output has."""

import html.entities
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kospace
from kospace.formats.markup import iter_plain_texts, space_fields
from kospace.formats.registry import iter_document_chunks
from tests.formats.helpers import assert_spaced, space_document

PREFIXES = {
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n",
    "vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n",
    "smi": "<SAMI><BODY><SYNC Start=1><P>",
    "ass": "[Events]\nFormat: Start, Text\nDialogue: 0:00:01.00,",
}
HTML_FORMATS = ["srt", "vtt", "smi"]


def remove_spaces(text):
    return text.replace(" ", "")


def insert_spaces(text):
    return re.sub(r"(?<=\S)(?=\S)", " ", text)


def edit_cue(file_format, cue, edit):
    """Return `cue` after a model that applies `edit` to its text."""
    prefix = PREFIXES[file_format]
    chunks = iter_document_chunks(file_format, [prefix + cue], "sample", ())
    output = "".join(space_fields(chunk, lambda texts: map(edit, texts)) for chunk in chunks)
    assert output.startswith(prefix)
    return output.removeprefix(prefix)


def read_cue(file_format, cue):
    chunks = iter_document_chunks(file_format, [PREFIXES[file_format] + cue], "sample", ())
    return "".join(text for chunk in chunks for text in iter_plain_texts(chunk)).strip("\n")


@pytest.mark.parametrize("file_format", HTML_FORMATS)
def test_character_references_are_not_split(file_format):
    names = [*html.entities.html5, "#54620", "#xD55C", "#000000065;", "NBSP", "NBSP;"]
    output = edit_cue(file_format, "".join(f"가&{name}" for name in names), insert_spaces)
    assert [reference.strip() for reference in output.split("가")[1:]] == [
        f"&{name}" for name in names
    ]


@pytest.mark.parametrize("file_format", HTML_FORMATS)
@pytest.mark.parametrize(
    ("cue", "expected"),
    [
        ("a&nbspb&NBSP", "a\xa0b\xa0"),
        ("&DoubleLongRightArrow;&notin;&notx&#54620글", "⟹∉¬x한글"),
        ("R&D", "R&D"),
        ("http://a.kr/?x=1&region=kr&copy=2", "http://a.kr/?x=1&region=kr&copy=2"),
    ],
)
def test_character_references_are_decoded(file_format, cue, expected):
    assert read_cue(file_format, cue) == expected


@pytest.mark.parametrize(
    ("file_format", "cue", "expected"),
    [
        ("vtt", "가 나 -- > 다 - -> 라", "가나-- >다- ->라"),
        ("srt", "가 나 - - > 다", "가나- - >다"),
        ("srt", "1 2", "1 2"),
        ("srt", "가 나 < i> 다", "가나< i>다"),
        ("srt", r"가 나 { \an8} \ N", r"가나{ \an8}\ N"),
        ("vtt", "가 나 & lt; &nb sp &# 65", "가나& lt;&nb sp&# 65"),
        ("smi", "가 나 < !-- 다", "가나< !--다"),
        ("ass", r"가 나 \ N 다 \ h", r"가나\ N다\ h"),
    ],
)
def test_only_edits_that_create_syntax_are_dropped(file_format, cue, expected):
    assert edit_cue(file_format, cue, remove_spaces) == expected


@pytest.mark.slow
@pytest.mark.parametrize("file_format", PREFIXES)
@given(
    st.lists(
        st.sampled_from([*"  -><&;#\\{}:1iN가", "--", "amp", "nb", "sp", "<i>", "&lt"]), max_size=12
    ),
    st.sampled_from([remove_spaces, insert_spaces]),
)
def test_an_edit_changes_only_spaces_in_the_displayed_text(file_format, parts, edit):
    cue = "".join(parts)
    output = edit_cue(file_format, cue, edit)
    assert remove_spaces(output) == remove_spaces(cue)
    assert remove_spaces(read_cue(file_format, output)) == remove_spaces(read_cue(file_format, cue))
    assert file_format not in ("srt", "vtt") or output.count("-->") == cue.count("-->")


@pytest.mark.parametrize(
    "body",
    [
        "00:01.000 --> 00:02.000\n \n비가·온다\n\t\n밥을·먹었다\n",
        "00:01.000-->00:02.000\r비가·온다\r00:02.000 --> 00:03.000\r밥을·먹었다\r",
        "NOTE\n00:01.000 -> 00:02.000\n그대로둔다\n\nNOTE\n1 --> 2\n그대로둔다\n",
        "00:01.000 --> 00:02.000\n비가·온다\n\n1->2그대로둔다\n00:02.000 --> 00:03.000\n비가·온다",
        '00:01.000 --> 00:02.000\n{\n"titletext":"그대로둔다"\n}\n',
        "STYLE\n::cue(.그대로둔다){color:red}\n\n00:01.000 --> 00:02.000\n<그대로둔다>비가·온다",
    ],
)
def test_webvtt_blocks(body, caplog):
    assert_spaced(f"WEBVTT\n\n{body}", "vtt")
    assert caplog.messages == []


@pytest.mark.parametrize("file_format", ["srt", "vtt"])
@pytest.mark.parametrize("cue", ["1->2번으로간다", "10:30 -> 11:00으로바꾼다", "1-->2번으로간다"])
def test_cue_with_an_arrow_is_text(file_format, cue):
    assert read_cue(file_format, cue) == cue


def test_webvtt_blocks_without_timing_are_counted(caplog):
    assert_spaced(PREFIXES["vtt"] + "비가·온다\n\n그대로둔다\n\n그대로둔다", "vtt")
    assert caplog.messages == ["sample: skipped blocks without a timing line: 2 (first at line 6)"]


@pytest.mark.parametrize(
    "timing",
    [
        "00:00:03,000 -> 00:00:04,000",
        "00: 00: 03,000 -> 00: 00: 04,000",
        "00：00：03,000 - > 00：00：04,000",
        "-00:00:03,000 --> 00:00:04,000",
        "00:03.000 --> 00:04.000 align:start line:0%",
        "00:00:03,000 --> 00:00:04,000  X1:1 X2:2",
    ],
)
def test_subrip_timing_variants_are_not_text(timing):
    assert read_cue("srt", f"가\n\n2\n{timing}\n나") == "가나"


@pytest.mark.parametrize("file_format", ["srt", "smi"])
def test_title_in_angle_brackets_is_text(file_format):
    assert read_cue(file_format, '<1박2일><TV쇼><font face="a>b">가</font>') == "<1박2일><TV쇼>가"


def test_sami_names_and_styles_are_unchanged_in_every_body():
    document = (
        "<SAMI><HEAD><TITLE>그대로둔다</TITLE></HEAD><BODY><SYNC Start=1>"
        "<P Class=KRCC ID=Source>이름은그대로<P Class=KRCC>비가·온다&nbsp\n"
        "<STYLE>P{fontfamily:그대로둔다}</STYLE></BODY></SAMI>\n"
    )
    assert_spaced(document * 2, "smi")


@pytest.mark.parametrize(
    "events",
    [
        "Format: Start, Text, Style, Name\nDialogue: 0,네,·비가·온다,그대로둔다,이름은그대로\n",
        "format:TEXT,Style\r\nDialogue: 비가·온다,그대로둔다\r\n",
        "Format: Style, Text,\nDialogue: 그대로둔다,네,·비가·온다\n",
        "Dialogue: Marked=0,0,1,그대로둔다,,0,0,0,,오늘은·{\\u1}날씨가{\\u0}·좋다\n",
        "Format: Start, Text\nDialogue: 0,{그대로둔다{\\k20}비가·{\\k30}온다{\\fn그대로둔다\n",
    ],
)
def test_substation_text_field(events):
    assert_spaced(f"[Script Info]\n[Events]\n{events}", "ass")


def test_short_substation_lines_are_counted(caplog):
    assert_spaced("[Script Info]\n[Events]\nDialogue: 0,그대로둔다\n", "ass")
    (message,) = caplog.messages
    assert message.endswith("too few fields: 1 (first at line 3)")


@pytest.mark.parametrize(
    ("file_format", "source", "message"),
    [
        ("ass", "[Events]\nFormat: Start, Style\n", "line 2: .* no Text field"),
        ("vtt", "WEBVTT\n\n00:01.000 -> 00:02.000\n가\n", "line 3: no .vtt cues"),
    ],
)
def test_invalid_subtitles_are_rejected(file_format, source, message):
    with pytest.raises(kospace.KospaceError, match=f"^sample, {message}"):
        space_document(source, file_format)
