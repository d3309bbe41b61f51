"""In the samples, `·` is a space that is missing from the input and must be in the output."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

import kospace
from tests.formats.helpers import EXTREME_SPACERS, SPACER, assert_spaced, space_document, texts

SAMPLES = {
    "srt": "1\r\n00:00:01,000 --> 00:00:02,500 X1:10\r\n{\\an8}오늘은·<i>날씨가·좋다</i>\r\n"
    '<font color="#ff0000">밥을</font>·먹었다\r\n\r\n2\r\n0:0:3,0-->0:0:4,0\r\nsee·you·later',
    "vtt": "WEBVTT 제목은그대로\n\nNOTE 메모는그대로\n둘째줄도그대로\n\n이름은그대로\n"
    "00:01.000 --> 00:02.000 align:start\n<v 김선생님은>밥을·<00:01.500><c.big>먹었다</c>\n",
    "smi": "<SAMI><HEAD><TITLE>제목은그대로</TITLE><!-- P{font-size:9pt} --></HEAD><BODY>\n"
    "<SYNC Start=10><P Class=KRCC>밥을·먹었다<br>비가·온다\n<!-- 메모는그대로 -->\n"
    "<SYNC Start=20><P Class=KRCC>&nbsp;\n</BODY></SAMI>",
    "ass": "[Script Info]\nTitle: 제목은그대로\n[Events]\nFormat: Start, Name, Text\n"
    "Comment: 0:00:01.00,,메모는그대로\nDialogue: 0:00:01.00,이름은그대로,네,·{\\i1}밥을·먹었다"
    "\\N비가·온다{메모는그대로}\nDialogue: 0:00:02.00,,{\\p1}m 0 0l10 0{\\p0}\n",
    "markdown": "---\ntitle: 제목은그대로\n---\n# 오늘의·날씨\n\n- [ ] 오늘은·**날씨가**·좋다\n"
    "  ```\n  코드는그대로\n  ```\n\n"
    "> 자세한·[내용은](http://a.kr/주소는그대로 '이것도그대로')·여기에·있다\n\n"
    "    코드는그대로\n\n먼저·`코드는그대로`를·실행한다\n\n-목록이·아니다\n\n[이름은그대로]\n\n"
    "|밥을·먹었다|비가·온다|\n|-|-|\n\n[이름은그대로]: 주소는그대로\n",
    "csv": "보고서제목\n\nid;text;note\n007;밥을·먹었다;메모는그대로\r\n"
    'NA;"그는·""밥을·먹었다""고·했다;\n비가·온다";'
    '"1;2"\n8\n9;=SUM(A1,B1);',
    "tsv": 'text\tnote\n"밥을·먹었다\t메모는그대로\n비가·온다\t그대로다"\n',
    "jsonl": '{"id":1.0, "text" : "밥을·먹었다\\n\\ube44\\uac00·\\uc628\\ub2e4",'
    '"a":{"text":"그대로둔다"}}\r\n'
    '\n{"text":null}\n{"note":"\\"text\\":그대로둔다","text":["비가·온다"]}',
}


@pytest.mark.parametrize("file_format", SAMPLES)
def test_only_the_text_is_spaced(file_format):
    assert_spaced(SAMPLES[file_format], file_format)
    assert space_document("", file_format) == ""


@pytest.mark.slow
@pytest.mark.parametrize("file_format", ["srt", "vtt", "smi", "ass", "markdown", "tsv"])
@given(text=texts, spacer=st.sampled_from(EXTREME_SPACERS))
def test_only_spaces_change(file_format, text, spacer):
    source = SAMPLES[file_format].replace("밥을", text)
    assert space_document(source, file_format, spacer).replace(" ", "") == source.replace(" ", "")


@pytest.mark.slow
@given(
    st.lists(st.tuples(texts, texts), max_size=4),
    st.sampled_from(",;|"),
    st.sampled_from(EXTREME_SPACERS),
)
def test_a_table_keeps_its_other_cells(rows, separator, spacer):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([("note", "text"), *rows])
    result = space_document(stream.getvalue(), "csv", spacer)
    assert result.replace(" ", "") == stream.getvalue().replace(" ", "")
    _, *actual = csv.reader(io.StringIO(result, newline=""), delimiter=separator)
    assert [(note, text.replace(" ", "")) for note, text in actual] == [
        (note, text.replace(" ", "")) for note, text in rows
    ]


@pytest.mark.slow
@given(texts, texts, st.booleans())
def test_a_record_is_spaced_as_its_plain_text_is(note, text, escaped):
    def dump_record(value):
        return json.dumps({"note": note, "text": value}, ensure_ascii=escaped)

    assert space_document(dump_record(text), "jsonl") == dump_record(SPACER.space(text))


@pytest.mark.parametrize("spacer", EXTREME_SPACERS)
@pytest.mark.parametrize(
    "source",
    [
        SAMPLES["markdown"],
        "가_나_다 _라마_ 바**사아**자 ~~차카~~ 3*4\n1.가나\n#다라\n- 마바\n\n## 사 아",
    ],
)
def test_markdown_keeps_its_structure(source, spacer):
    render = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
    before, after = render(source), render(space_document(source, "markdown", spacer))
    assert after.replace(" ", "") == before.replace(" ", "")


@pytest.mark.parametrize(
    ("file_format", "columns", "sample"),
    [
        ("csv", ("b", "A"), "a,b,c\n밥을·먹었다,비가·온다,그대로둔다\n"),
        ("csv", ("2",), "그대로둔다,비가·온다\n그대로둔다,밥을·먹었다\n"),
        ("csv", ("리뷰내용",), "리뷰내용\n네,·밥을·먹었다\n"),
        ("csv", ("b",), "sep=|\na,a,a|b\n1,2,3|밥을·먹었다\n"),
        ("jsonl", ("turns.text",), '{"turns":[{"text":"밥을·먹었다"}],"text":"그대로둔다"}'),
    ],
)
def test_column_selection(file_format, columns, sample):
    assert_spaced(sample, file_format, *columns)


@pytest.mark.parametrize(
    ("file_format", "columns", "source", "message"),
    [
        ("csv", (), "id;text\n1;a\n", "line 1: name the column .* 'id', 'text'"),
        (
            "csv",
            ("body",),
            "title\nid,text\n1,a\n",
            "line 2: no column 'body'; it has 'id', 'text'",
        ),
        ("csv", ("text",), "text,text\na,b\n", "two columns are named 'text'"),
        ("csv", ("text",), 'id,text\n1,a\n2,"b\n3,c\n', "line 3: a quotation mark opens"),
        ("jsonl", (), '{"id":"1","text":"a"}', "line 1: name the column .* 'id', 'text'"),
        ("jsonl", ("body",), '{"text":"a"}', "no column 'body'; it has 'text'"),
        ("jsonl", ("text",), '{"text":"a"}\n{"text":"b\n', "line 2: not JSON"),
        ("jsonl", ("text",), "[1]", "line 1: not a JSON object"),
        ("jsonl", ("text",), "[" * 100_000, "line 1: JSON nested too deeply"),
        ("srt", (), "no cues here", "no .srt cues"),
        ("text", ("text",), "a", "`columns` is for tables"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_invalid_file_is_rejected(file_format, columns, source, message):
    with pytest.raises(kospace.KospaceError, match=f"^sample.*{message}"):
        space_document(source, file_format, columns=columns)


def test_fix_removes_spaces_between_json_escapes():
    def dump_record(text):
        return json.dumps({"text": text})

    fixer = kospace.Spacer(fix=True)
    assert space_document(dump_record("밥 을먹었다😀"), "jsonl", fixer) == dump_record(
        "밥을 먹었다😀"
    )
