"""CSV, TSV and JSON Lines. In samples, `·` is a space that the input lacks and the output has."""

import csv
import io
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kospace
from kospace.formats.delimited import iter_table_rows
from kospace.formats.formulas import is_formula
from kospace.formats.markup import iter_plain_texts, space_fields
from kospace.formats.registry import iter_document_chunks, read_items
from tests.formats.helpers import EXTREME_SPACERS, SPACER, assert_spaced, space_document, texts
from tests.helpers import invoke_cli


def read_fields(blocks, file_format, *columns):
    chunks = iter_document_chunks(file_format, blocks, "sample", columns)
    return [text for chunk in chunks for text in iter_plain_texts(chunk)]


def write_table(rows, **options):
    stream = io.StringIO()
    csv.writer(stream, **options).writerows(rows)
    return stream.getvalue()


@pytest.mark.parametrize(
    ("column", "sample"),
    [
        ("2", "7,비가·온다,2\n8,밥을·먹었다,3\n"),
        ("2", "1,비가·온다,3\n2,밥을·먹었다,2\n3,비가·온다,1\n"),
        ("2", "2,비가·온다\n"),
        ("1", "비가·온다,1\n밥을·먹었다,0\n"),
        ("2", "1,2\n2,비가·온다\n"),
        ("3", "1,a\n2,b\n3,c,비가·온다\n"),
        ("2", "1;비가·온다;4,5\n2;밥을·먹었다;3,5\n"),
        ("2", '1;비가·온다;4,5\n2;"네,·비가·온다\n밥을·먹었다";3\n'),
        ("2", '"1";"네,·비가·온다"\n"2";"네,·밥을·먹었다"\n'),
        ("1", "비가·온다\n밥을·먹었다\n비가·온다;·밥을·먹었다\n"),
        # Numeric labels: pandas' defaults, question numbers and years.
        ("1", "0,1\n그대로둔다,비가·온다\n"),
        ("0", ",0,1\n0,비가·온다,그대로둔다\n"),
        ("2", "id,1,2\nkim,그대로둔다,비가·온다\n"),
        ("2024", "name,2024\n그대로둔다,비가·온다\n"),
    ],
)
def test_numeric_column(column, sample):
    assert_spaced(sample, "csv", column)


@pytest.mark.parametrize(
    "sample",
    [
        "Comment,,\nname,comment,score\nmaryjones,비가·온다,5\n",
        "comment,,\nname,comment,city\nmaryjones,비가·온다,newyork\n",
        "comment\nname;Comment\nmaryjones;비가·온다\n",
        ",,Comment\n,,\nname,comment,city\nmaryjones,비가·온다,newyork\n",
        "Report,Comment,\nname,city,comment\nmaryjones,newyork,비가·온다\n",
        "Shop,Seoul\nMonth,May\nid,comment\n1,비가·온다\n",
        "Report\nExported May 1, 2026\nname,comment\nmaryjones,비가·온다\n",
        "Shop,Seoul\n\nname,comment\nmaryjones,비가·온다\n",
        "kind,COMMENT\nComment,비가·온다\n그대로둔다,밥을·먹었다\n",
        ",comment\n0,비가·온다\n1,comment\n",
        "comment,,\n비가·온다,3,그대로둔다\n밥을·먹었다,4,그대로둔다\n",
        "comment,\n비가·온다,그대로둔다\n밥을·먹었다,흐림\n",
        "comment,,\n비가·온다,,\n밥을·먹었다,그대로둔다,확인\n비가·온다,,\n",
        "고객,고객,의견\ncity,team,comment\nnewyork,그대로둔다,비가·온다\n",
        "고객,주문,의견\nname,order_id,comment\nmaryjones,A,비가·온다\n",
        "comment,Comment\n그대로둔다,비가·온다\n",
        "comment\n비가·온다\n\n네,·밥을·먹었다\n비가·온다\n",
        "id,comment\r\r\n1,비가·온다\r\r\n2,밥을·먹었다\r\r\n",
        "id,comment\r1,비가·온다\r",
        "SEP=;\nid;comment\n1;비가·온다\n",
    ],
)
def test_header_is_distinguished_from_titles_and_data(sample):
    assert_spaced(sample, "csv", "Comment")


@pytest.mark.parametrize(
    ("column", "source", "message"),
    [
        ("5", "1,a,5\n2,b,4\n", "line 1: no column '5'; column numbers are 1 to 3"),
        ("0", "1,a\n", "line 1: no column '0'"),
        ("2", "a,b,2\nc,d,e\n", "line 1: `columns` 2 can be a column number or a name"),
        ("memo", "Memo,,\nname,body,n\na,b,1\n", "line 2: no column 'memo'.*line 1 .* a title"),
        ("memo", "Memo,\nname,body\na,b\n", "line 2: no column 'memo'.*line 1 .* a title"),
        ("memo", "Memo\n\nname,body\na,b\n", "line 3: no column 'memo'.*line 1 .* a title"),
        ("memo", "id,kind\n1,memo\n2,mail\n", "line 1: no column 'memo'.*line 2 .* data"),
        ("memo", "to,kind\na,memo\nb,mail\n", "line 1: no column 'memo'.*line 2 .* data"),
        ("memo", "Sheet,Memo\nmemo,n\na,1\n", "lines 1 and 2: both can be the header"),
        ("memo", "Memo,MEMO\na,b\n", "line 1: two columns are named 'memo'"),
        ("memo", 'id,memo\n1,a\n2,"b\n3,c\n4,"d"\n', "line 3: a quotation mark"),
        ("memo", 'id,memo\n1,"a\nb"\n2,"c\n3,그는 "d"라고\n', "line 4: a quotation mark"),
        ("memo", 'id,memo,to\n1,"a,"b"\n', "line 2: a quotation mark"),
        ("memo", 'id,memo,to\n1,"a,b\n2,c,27"\n', "line 2: a quotation mark"),
        ("to", 'id,memo,to\n1,"a \\"b\\", c",d\n', "line 2: a quotation mark"),
        ("memo", '"id,memo\n1,"a"\n', "line 1: a quotation mark"),
        ("2", '1,"a\n2,"b"\n', "line 1: a quotation mark"),
        ("memo", "id,memo\n" + "1,a\n" * 20_000 + '2,"b\n3,"c"\n', "line 20002: a quotation mark"),
    ],
    ids=lambda value: value[:30],
)
def test_ambiguous_table_is_rejected(column, source, message):
    with pytest.raises(kospace.KospaceError, match=f"^sample, {message}"):
        space_document(source, "csv", columns=(column,))


def test_rank_table_with_stray_quote_is_rejected():
    with pytest.raises(kospace.KospaceError, match="line 2: a quotation mark"):
        iter_table_rows('a,b\n"1,2\n"2",1\n', "ranks")


def test_quotes_that_shift_no_cell_are_accepted():
    source = 'id,text\n1,"네"라고했다\n2,모니터27"\n3, "a,b"\n'
    assert read_fields([source], "csv", "text") == ['"네"라고했다', '모니터27"', "a,b"]


def test_long_rows_are_counted_in_one_warning(caplog):
    assert_spaced("text,n\n비가·온다,1,\n비가·온다,2,3\n비가·온다,4,5\n", "csv", "text")
    assert caplog.messages == ["sample: rows with more than 2 cells: 2 (first at line 3)"]


FORMULAS = [
    "=averagescore",
    " =SUM(B1,B9)",
    "＝SUM(B1:B9)",
    "'=AVERAGE(B1:B9)",
    "{=SUMPRODUCT(B1:B9*C1:C9)}",
    "+AVERAGE(B1:B9)",
    "+ sumproduct(b1:b9, c1:c9)",
    "+COUNTIF(B1:B9",
    "-ROUNDDOWN(B2/3;0)",
    "@COUNTA(B:B)",
    "@today()",
    '+IF(B1>=3,"아주좋은점수",)',
    '-B1&"원입니다"',
    "+$B$1*12%",
    "+B1:C2 C1:D3",
    "+매출자료시트!B2",
    "+'올해 매출자료'!B2",
    "+[올해자료.xlsx]매출시트!B2",
    "+$매출시트.B2",
    "+매출자료표[@판매가격]",
    "+매출합계금액-원가합계금액",
    "-(매출합계 - 원가합계)*세율",
    "-올해예상수요/부가세포함",
    "+좋아요/전체조회수",
    "=매출합계금액",
    '=IF(B1,"배송이빨라요")',
    "==SUM(B1:B9)",
    "+TotalRevenue",
    "-sales_total",
    "+#REF!*2",
    "-1.5E+10",
    "+82-2-123-4567",
    "-2+3+app|'some topic'!A0",
]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_formula_is_not_text(formula, quoting):
    source = write_table([["id", "text"], [1, formula]], quoting=quoting)
    assert read_fields([source], "csv", "text") == []


@pytest.mark.parametrize(
    "text",
    [
        "- 포장이꼼꼼해요",
        "-포장이꼼꼼해요",
        "+포장이꼼꼼해요^^",
        "- 품질/가격모두만족",
        "-좋아요,또살게요",
        "-좋아요!또살게요",
        "-장점:가볍다",
        "-좋아요(정말로)",
        "-1+1행사라서샀어요",
        "-50%할인이라샀어요",
        "+1 thisisgreat",
        "-thisisgreat",
        "-it'sgreat,thanks!",
        "@minsu 좋아요",
        "@min-su좋아요",
        "@abc123 정말좋아요",
        "-_-별로예요",
        "-포장이꼼꼼해요-색도예뻐요",
        "-화면이밝다/소리도크다",
        "+배송빠름+포장좋음",
        "=>다음에또구매",
        "==공지사항==",
        "=_=그냥보통",
        "=) thanksalot",
        "=결론은만족입니다!",
        '-"좋다"라고했다',
    ],
)
def test_prose_after_a_sign_is_text(text):
    assert read_fields([write_table([["id", "text"], [1, text]])], "csv", "text") == [text]


@pytest.mark.slow
@given(
    st.sampled_from("+-@"),
    st.lists(st.sampled_from([*' ()+*:,"', "SUM", "B1", "B", "1", "좋다"]), max_size=8),
    st.sampled_from([lambda text: text.replace(" ", ""), lambda text: " ".join(text).strip()]),
)
def test_no_edit_creates_or_changes_a_formula(sign, parts, edit):
    value = sign + "".join(parts)
    chunks = iter_document_chunks(
        "csv", [write_table([["id", "text"], [1, value]])], "sample", ["text"]
    )
    output = "".join(space_fields(chunk, lambda values: map(edit, values)) for chunk in chunks)
    _, (_, actual) = csv.reader(io.StringIO(output))
    assert actual == value if is_formula(value.strip()) else not is_formula(actual.strip())


@pytest.mark.parametrize(
    "sample",
    [
        'id\ttext\tnote\n1\t"비가·온다\t\n밥을·먹었다"\t"메모\n그대로둔다"\n',
        'note\ttext\n"메모\n\t\t그대로둔다"\t비가·온다\n',
        'id\ttext\tnote\n1\t"비가·온다\n밥을·먹었다"\n',
        # Unquoted, as Google Sheets writes it.
        'id\ttext\tnote\n1\t"비가·온다\t그대로둔다\n2\t밥을·먹었다\t그대로둔다"\n',
        'id\ttext\tnote\n1\t"비가·온다\t그대로둔다"\n',
        'id\ttext\n"1\t비가·온다\n그대로둔다\t"밥을·먹었다\n3\t비가·온다\n',
        'id\ttext\n1\t"비가·온다\n그대로둔다\t밥을·먹었다"\n',
    ],
)
def test_tsv_quoting_is_optional(sample):
    assert_spaced(sample, "tsv", "text")


def test_ambiguous_tsv_text_is_unchanged_and_counted(caplog):
    assert_spaced('text\tnote\n비가·온다\t"메모\n그대로둔다\t메모"\n', "tsv", "text")
    (message,) = caplog.messages
    assert message.endswith("ambiguous quoting, so not all text is read: 1 (first at line 2)")


@pytest.mark.slow
@given(st.lists(st.tuples(texts, texts, texts), max_size=4), st.sampled_from(EXTREME_SPACERS))
def test_quoted_tsv_keeps_other_cells(rows, spacer):
    source = write_table([("a", "text", "b"), *rows], delimiter="\t")
    output = space_document(source, "tsv", spacer)
    _, *actual = csv.reader(io.StringIO(output, newline=""), delimiter="\t")
    assert [(a, text.replace(" ", ""), b) for a, text, b in actual] == [
        (a, text.replace(" ", ""), b) for a, text, b in rows
    ]


@pytest.mark.parametrize(("file_format", "separator"), [("csv", ","), ("tsv", "\t")])
def test_fields_do_not_depend_on_block_boundaries(file_format, separator):
    cells = ["가" * 70_000, "나\t\t\n다", "라\n" * 40_000, "마"]
    source = write_table([("text", "n"), *((cell, "1\n2") for cell in cells)], delimiter=separator)
    assert read_fields(source.splitlines(keepends=True), file_format, "text") == cells


def test_unclosed_tsv_quote_is_literal_in_a_large_file():
    lines = ["id\ttext\n", '1\t"가\n', *["2\t" + "나" * 1000 + "\n"] * 1500]
    assert read_fields(lines, "tsv", "text") == ['"가', *["나" * 1000] * 1500]


@pytest.mark.parametrize("column", ["c54999", "55000"])
def test_wide_table(column):
    source = write_table([[f"{prefix}{index}" for index in range(55_000)] for prefix in "cd"])
    assert read_fields([source], "csv", column)[-1] == "d54999"


@pytest.mark.parametrize(
    ("column", "sample"),
    [
        ("text", '{"TEXT":"비가·온다"}\n{" Text ":"밥을·먹었다"}\n'),
        ("text", '{"Text":"그대로둔다","text":"비가·온다"}\n{"Text":"그대로둔다","text":null}\n'),
        ("Turns.Text", '{"turns":[{"a":{},"text":"비가·온다"},{"text":"밥을·먹었다"}]}\n'),
        ("a", '{"a":[{"b":"그대로둔다"},"비가·온다"],"":{"a":"그대로둔다"}}\n'),
    ],
)
def test_jsonl_keys_match_like_headers(column, sample, caplog):
    assert_spaced(sample, "jsonl", column)
    assert caplog.messages == []


def test_jsonl_key_selected_twice_is_spaced_once():
    assert_spaced('{"b":"비가·온다","a":"밥을·먹었다"}', "jsonl", "a", "b", "A")


def test_ambiguous_jsonl_key_is_rejected():
    with pytest.raises(kospace.KospaceError, match=r"line 2: .* both 'Text' and 'TEXT'"):
        space_document('{"text":"a"}\n{"Text":"a","TEXT":"b"}\n', "jsonl")


def test_jsonl_records_without_the_key_are_counted(tmp_path, caplog):
    path = tmp_path / "records.jsonl"
    path.write_text('{"a":"x","b":"y"}\n\n{"a":null}\n{"c":"z"}\n', "utf-8")
    expected = (
        f"{path}: records without the key 'a': 1 (first at line 4); "
        "records without the key 'b': 2 (first at line 3)"
    )
    arguments = [str(path), "--column", "a", "--column", "b", "-o", str(tmp_path / "out.jsonl")]
    result = invoke_cli("space", *arguments)
    assert result.returncode == 0
    assert list(read_items(path, None, ["a", "b"], None)) == ["x", "y"]
    assert caplog.messages == [expected, expected]


def test_escaped_backslash_does_not_start_an_escaped_space():
    source = json.dumps({"text": r"\u0020"})
    assert read_fields([source], "jsonl", "text") == [r"\u0020"]
    assert space_document(source, "jsonl", SPACER).replace(" ", "") == source.replace(" ", "")
