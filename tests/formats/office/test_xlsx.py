import io
import random

import openpyxl
import pytest
from openpyxl.chart import BarChart, Reference
from openpyxl.styles import Font
from openpyxl.worksheet.table import Table

from kospace.errors import KospaceError, OptionError
from kospace.formats.office import xlsx
from kospace.formats.registry import read_items
from tests.formats.office.helpers import (
    assert_members_equal,
    create_random_spacer,
    create_xlsx_members,
    read_members,
    read_text,
    remove_spaces,
    rewrite_bytes,
    rewrite_members,
    separate_characters,
)
from tests.helpers import assert_cli_error, invoke_cli

HEADER = '<row r="1"><c r="A1" t="inlineStr"><is><t>text</t></is></c></row>'


def create_workbook(**rows_by_sheet):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return workbook


def save_workbook(workbook):
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def rewrite_workbook(tmp_path, workbook, *columns, space_text=separate_characters, **options):
    data = save_workbook(workbook)
    output = rewrite_bytes(xlsx, tmp_path, data, space_text, columns=columns, **options)
    return openpyxl.load_workbook(io.BytesIO(output))


def list_values(sheet):
    return list(map(list, sheet.values))


# `·` is a space that the input lacks. Every gap is proposed, so the others are not editable.
INSERTION_CASES = {
    "inline": '<c r="A2" t="inlineStr"><is><t>가·&amp;·나</t></is></c>',
    "string value": '<c r="A2" t="str"><v>가·나</v></c>',
    "rich": '<c r="A2" t="inlineStr"><is><r><rPr><u/></rPr><t>가</t></r>'
    '<r><t xml:space="preserve">·나</t></r></is></c>',
    "escapes": '<c r="A2" t="str"><v>가·_x0041_·_x005F_·나_x000D_\n다</v></c>',
    "no references": '<c t="str"><v>가·나</v></c><c t="str"><v>다라</v></c>',
    "some references": '<c r="B2"/><c t="str"><v>가나</v></c>',
    "formula": '<c r="A2" t="str"><f>B2</f><v>가나</v></c>',
    "formula as text": '<c r="A2" t="str"><v>=SUM(B1)</v></c>',
    "array formula": '<c r="A2" t="str"><f t="array" ref="A2:A3">B2:B3</f><v>가나</v></c></row>'
    '<row><c t="str"><v>다라</v></c></row><row><c t="str"><v>마·바</v></c>',
    "number and error": '<c r="A2"><v>12</v></c></row><row><c t="e"><v>#N/A</v></c>',
}


@pytest.mark.parametrize("cells", INSERTION_CASES.values(), ids=INSERTION_CASES)
def test_spaces_are_inserted_only_in_text_cells(tmp_path, cells):
    rows = f'{HEADER}<row r="2">{cells}</row>'
    members = create_xlsx_members(rows.replace("·", ""))
    actual = rewrite_members(xlsx, tmp_path, members, columns=("text",))
    assert_members_equal(actual, create_xlsx_members(rows.replace("·", " ")))


@pytest.mark.parametrize("text", ["+ SUM (A1)", "_x00 41_"])
def test_a_removal_creates_neither_a_formula_nor_an_escape(tmp_path, text):
    members = create_xlsx_members(f'{HEADER}<row><c t="str"><v>{text}</v></c></row>')
    actual = rewrite_members(xlsx, tmp_path, members, remove_spaces, columns=("text",))
    assert_members_equal(actual, members)


def test_a_shared_string_is_copied_once_and_other_columns_keep_it(tmp_path):
    def format_rows(index):
        row = f'<row><c t="s"><v>{index}</v></c><c t="s"><v>0</v></c></row>'
        return '<row><c t="s"><v>1</v></c><c t="s"><v>2</v></c></row>' + row * 2

    strings = ["<t>가나</t>", "<t>text</t>", "<t>other</t>"]
    members = create_xlsx_members(format_rows(0), strings)
    expected = create_xlsx_members(format_rows(3), [*strings, "<t>가 나</t>"])
    expected["xl/strings.xml"] = expected["xl/strings.xml"].replace('count="4"', 'count="3"')
    assert_members_equal(rewrite_members(xlsx, tmp_path, members, columns=("text",)), expected)
    assert read_text(xlsx, tmp_path, members, columns=("text",)) == "가나\n"
    actual = rewrite_members(xlsx, tmp_path, members, columns=("text",), output_column="new")
    assert b'<v>0</v></c><c t="s" r="C3"><v>3</v></c></row>' in actual["xl/sheet.xml"]
    assert b'count="5" uniqueCount="4"' in actual["xl/strings.xml"]


def test_phonetic_runs_stay_over_their_characters(tmp_path):
    template = (
        HEADER
        + '<row><c t="inlineStr"><is><t>{}</t><rPh sb="{}" eb="{}"><t>とう</t></rPh></is></c></row>'
    )
    members = create_xlsx_members(template.format("𠮷東京", 2, 3))
    actual = rewrite_members(xlsx, tmp_path, members, columns=("text",))
    assert_members_equal(actual, create_xlsx_members(template.format("𠮷 東 京", 3, 4)))


def test_each_sheet_has_its_own_header_below_its_title(tmp_path):
    workbook = create_workbook(
        notes=[["가나"]],
        first=[["설문결과"], [], ["id", "text"], [1, "가나"]],
        second=[[None, "Text", "id", "memo"], [None, "다라", 2, "마바"]],
        empty=[],
    )
    result = rewrite_workbook(tmp_path, workbook, "text", "memo")
    assert list_values(result["notes"]) == [["가나"]]
    assert [result["first"][cell].value for cell in ("A1", "B3", "B4")] == [
        "설문결과",
        "text",
        "가 나",
    ]
    assert list_values(result["second"])[1] == [None, "다 라", 2, "마 바"]


def test_a_sheet_with_an_ambiguous_header_is_skipped_with_a_warning(tmp_path, caplog):
    workbook = create_workbook(
        first=[["text", "text"], ["가나", "다라"]], second=[["text"], ["가나"]]
    )
    assert rewrite_workbook(tmp_path, workbook, "text")["second"]["A2"].value == "가 나"
    assert "two columns are named 'text'; this sheet is skipped" in caplog.text


def test_the_header_cells_of_a_table_stay(tmp_path):
    workbook = create_workbook(data=[["제목"], ["가나"]])
    workbook["data"].add_table(Table(displayName="Data", ref="A1:A2"))
    assert list_values(rewrite_workbook(tmp_path, workbook, "1")["data"]) == [["제목"], ["가 나"]]


@pytest.mark.parametrize(
    ("columns", "output_column", "error_type", "message"),
    [
        ((), None, OptionError, "it has 'id', 'text'"),
        (("body",), None, KospaceError, "sheet 'data'.*no column 'body'"),
        (("text", "body"), None, KospaceError, "no column 'body'"),
        (("3",), None, KospaceError, "column numbers are 1 to 2"),
        (("text",), "ID", KospaceError, "'ID' is already a column"),
        (("id", "text"), "new", OptionError, "exactly one"),
    ],
)
def test_invalid_columns_are_rejected(tmp_path, columns, output_column, error_type, message):
    workbook = create_workbook(data=[["id", "text"], [1, "가나"]])
    with pytest.raises(error_type, match=message):
        rewrite_workbook(tmp_path, workbook, *columns, output_column=output_column)


def test_the_output_column_has_the_style_and_width_of_its_source(tmp_path):
    workbook = create_workbook(data=[["text", "id"], ["가나", 1], [7, 2], [None, 3], ["다", 4]])
    sheet = workbook["data"]
    sheet["A2"].font, sheet["C2"].font, sheet["D3"].font = Font(b=True), Font(i=True), Font(i=True)
    sheet.column_dimensions["A"].width = 40
    sheet.auto_filter.ref = "A1:B5"
    sheet = rewrite_workbook(tmp_path, workbook, "text", output_column='<"결과">')["data"]
    assert [cell.value for cell in sheet["A"]] == ["text", "가나", 7, None, "다"]
    assert [cell.value for cell in sheet["C"]] == ['<"결과">', "가 나", 7, None, "다"]
    assert (sheet["C2"].font.b, sheet["D3"].font.i) == (True, True)
    assert (sheet.column_dimensions["C"].width, sheet.auto_filter.ref) == (40, "A1:C5")


def test_the_output_column_extends_the_table_and_the_dimension(tmp_path):
    workbook = create_workbook(data=[["text", "id"], ["가나", 1]])
    workbook["data"].add_table(Table(displayName="Data", ref="A1:B2"))
    data = rewrite_bytes(
        xlsx, tmp_path, save_workbook(workbook), columns=("text",), output_column="new"
    )
    table = openpyxl.load_workbook(io.BytesIO(data))["data"].tables["Data"]
    assert (table.ref, table.autoFilter.ref) == ("A1:C2", "A1:C2")
    assert table.column_names == ["text", "id", "new"]
    streamed_sheet = openpyxl.load_workbook(io.BytesIO(data), read_only=True)["data"]
    assert list_values(streamed_sheet)[1] == ["가나", 1, "가 나"]


def test_the_output_column_follows_merged_and_hidden_columns(tmp_path):
    workbook = create_workbook(data=[["text", "id"], ["가나", 1]])
    workbook["data"].merge_cells("B2:C2")
    workbook["data"].column_dimensions["D"].hidden = True
    assert (
        rewrite_workbook(tmp_path, workbook, "text", output_column="new")["data"]["E2"].value
        == "가 나"
    )


def test_the_output_column_follows_a_value_below_the_sampled_rows(tmp_path):
    workbook = create_workbook(data=[["text"], *[["가나"]] * 40, [None, None, "note"]])
    sheet = rewrite_workbook(tmp_path, workbook, "text", output_column="new")["data"]
    assert (sheet["D2"].value, sheet["C42"].value) == ("가 나", "note")


def test_random_edits_change_only_the_spaces_of_the_selected_column(tmp_path):
    generator = random.Random(0)
    texts = ["가" + "".join(generator.choices("나a <&\n😀]>", k=6)) for _ in range(200)]
    workbook = create_workbook(data=[["text", "copy"], *([text, text] for text in texts)])
    result = rewrite_workbook(
        tmp_path, workbook, "text", space_text=create_random_spacer(generator)
    )
    spaced_texts, copies = zip(*list_values(result["data"])[1:], strict=True)
    assert list(copies) == texts != list(spaced_texts)
    assert list(map(remove_spaces, spaced_texts)) == list(map(remove_spaces, texts))


def test_the_command_keeps_formulas_and_charts(tmp_path):
    workbook = create_workbook(data=[["id", "text"], [1, "밥을먹었다"], [2, "=A2+A3"]])
    chart = BarChart()
    chart.add_data(Reference(workbook["data"], 1, 2, 1, 3))
    workbook["data"].add_chart(chart)
    path, output_path = tmp_path / "data.xlsx", tmp_path / "spaced.xlsx"
    workbook.save(path)
    arguments = "--column", "text", "--output-column", "spaced", "-o", output_path
    assert invoke_cli("space", path, *arguments).returncode == 0
    assert list_values(openpyxl.load_workbook(output_path)["data"])[1:] == [
        [1, "밥을먹었다", "밥을 먹었다"],
        [2, "=A2+A3", None],
    ]
    original, result = (read_members(each.read_bytes()) for each in (path, output_path))
    assert result["xl/charts/chart1.xml"] == original["xl/charts/chart1.xml"]


@pytest.mark.parametrize("suffix", [".xlsx", ".csv"])
@pytest.mark.parametrize("row_counts", [(1, 1), (2, 5), (5, 2)])
@pytest.mark.parametrize(
    ("headers", "is_ambiguous"),
    [
        (("id,의견", "이름,부서,의견"), True),
        (("이름,부서,의견", "id,의견"), True),
        (("id,의견", "이름,의견,부서"), False),
    ],
)
def test_stacked_tables_of_different_widths(tmp_path, suffix, row_counts, headers, is_ambiguous):
    rows = []
    for header, row_count in zip(headers, row_counts, strict=True):
        labels = header.split(",")
        values = [{"id": "1", "의견": "밥을먹었다"}.get(label, "가") for label in labels]
        rows += [labels, *[values] * row_count, []]
    path = tmp_path / f"input{suffix}"
    text = "\n".join(map(",".join, rows)).encode()
    path.write_bytes(text if suffix == ".csv" else save_workbook(create_workbook(sheet=rows)))
    result = invoke_cli("space", path, "--column", "의견", "--in-place")
    if is_ambiguous:
        assert_cli_error(result, f"lines 1 and {row_counts[0] + 3}: both can be the header")
    else:
        assert set(read_items(path, None, ["의견"], None)) == {"의견", "밥을 먹었다"}
