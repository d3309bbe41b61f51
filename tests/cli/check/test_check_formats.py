"""The position of a finding in each format, and what `--apply` writes."""

import gzip
import json
import lzma
import os
from pathlib import Path

import docx
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from kospace.formats import delimited, html_document, json_document, markdown
from kospace.formats.office import paragraphs
from kospace.formats.parquet import chunks
from kospace.io import reading
from tests.cli.check.helpers import CORRECT, INCORRECT, list_findings, read_text, write_files
from tests.formats.office.helpers import build_archive, create_docx_members, create_hwpx_members
from tests.helpers import invoke_cli, run_command

LOCATED = ("line", "column", "location")
# `·` is a missing space, and `␣` a stray one.
MARKED = "밥␣을 먹었다. 비가·온다."
SAMPLES = {
    "a.txt": f"😀 {MARKED}\r\n\r{MARKED}\n\n{MARKED}",
    "a.srt": "1\n00:00:01,000 --> 00:00:02,000\n<i>밥</i>␣을 먹었다. 비가·<b>온다</b>.\n\n" * 2,
    "a.vtt": f"WEBVTT\n\n00:01.000 --> 00:02.000\n<v 철수>{MARKED}\n",
    "a.smi": f"<SAMI><BODY>\n<SYNC Start=1><P>{MARKED}<br>{MARKED}\n<SYNC Start=2><P>&nbsp;",
    "a.ass": f"[Events]\nFormat: Start, Text\nDialogue: 0:00:01.00,{{\\b1}}{MARKED}\\N{MARKED}\n",
    "a.md": (
        f"---\ntitle: 비가온다\n---\n> {MARKED}\n> [{MARKED}](url)\n\n```\n비가온다\n```\n\n"
        f"| a |\n| - |\n| **저장**␣을 누르세요. |\n\n먼저 `main`␣에서 값을 읽는다.\n"
    ),
    "a.html": f"<p title='비가온다'>&lt;{MARKED}</p><p><b>밥</b>␣을 먹었다.\n비가·<i>온다</i>.</p>",
    "a.csv": f'id,text\n1,"""네"" {MARKED}\n{MARKED}"\n2,{MARKED}\n',
    "a.tsv": f"id\ttext\n1\t{MARKED}\n",
    "a.jsonl": f'{{"id": "비가온다", "text": "\\"\\ud83d\\ude00\\" {MARKED}\\n{MARKED}"}}\n' * 2,
    "a.json": f'[\n {{"text": "{MARKED}"}}, {{"text": "\\ube44\\uac00·\\uc628\\ub2e4."}}\n]',
}


@pytest.fixture(params=["whole", "chunked"])
def chunk_sizes(request, monkeypatch):
    if request.param == "chunked":
        for module, name in [
            (reading, "_BLOCK_BYTES"),
            (delimited, "_MAX_CHUNK_CHARACTERS"),
            (html_document, "_CHUNK_LENGTH"),
            (json_document, "_CHUNK_LENGTH"),
            (markdown, "_MIN_CHUNK_LENGTH"),
            (markdown, "_MIN_SECTION_LENGTH"),
            (paragraphs, "_CHUNK_CHARACTERS"),
            (chunks, "_CHUNK_LENGTH"),
        ]:
            monkeypatch.setattr(module, name, 16)


def iter_marked_positions(sample):
    for line_number, line in enumerate(sample.splitlines(), 1):
        for index, character in enumerate(line):
            column = index + 1 - line.count("·", 0, index)
            if character in "·␣":
                yield line_number, column, column + (character == "␣"), " " * (character == "·")


@pytest.mark.parametrize("name", SAMPLES)
def test_findings_have_source_positions_and_are_applied(name, chunk_sizes):
    sample = SAMPLES[name]
    source = sample.replace("·", "").replace("␣", " ")
    write_files({name: source})
    arguments = [name, *["--column", "text"] * ("sv" in name or "json" in name)]
    keys = ("line", "column", "end_column", "replacement")
    assert list_findings(*arguments, keys=keys) == list(iter_marked_positions(sample))
    assert read_text(name) == source
    assert invoke_cli("check", *arguments, "--apply").returncode == 0
    assert read_text(name) == sample.replace("·", " ").replace("␣", "")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp949"])
def test_columns_count_characters_and_the_encoding_is_kept(encoding):
    write_files({"a.txt": f"{INCORRECT}\r\n".encode(encoding)})
    assert list_findings("a.txt") == [(1, 2), (1, 12)]
    invoke_cli("check", "a.txt", "--apply")
    assert Path("a.txt").read_bytes() == f"{CORRECT}\r\n".encode(encoding)


@pytest.mark.parametrize(("name", "codec"), [("a.txt.gz", gzip), ("a.md.xz", lzma)])
def test_compressed_file_stays_compressed(name, codec):
    write_files({name: codec.compress(INCORRECT.encode())})
    assert list_findings(name) == [(1, 2), (1, 12)]
    invoke_cli("check", name, "--apply")
    assert codec.decompress(Path(name).read_bytes()).decode() == CORRECT


def test_edit_that_would_break_markup_is_not_a_finding():
    write_files({"a.md": '**"저장"** 을 누르세요.\n\n_저장_ 을 누르세요.\n'})
    os.utime("a.md", (1000, 1000))
    assert list_findings("a.md") == list_findings("a.md", "--apply") == []
    assert os.stat("a.md").st_mtime == 1000


def test_table_location_counts_records(chunk_sizes):
    rows = 'Survey\n\nid,a,b,c\n1,"x\ny",x,비가온다\n\n2,비가온다\n3,,,"비가온다"\n'
    write_files({"a.csv": rows, "b.tsv": "1\t비가온다\n2\t비가온다\n"})
    assert list_findings("a.csv", "--column", "A", "--column", "c", keys=LOCATED) == [
        (5, 8, "row 4, column c"),
        (7, 5, "row 6, column a"),
        (8, 8, "row 7, column c"),
    ]
    locations = list_findings("b.tsv", "--column", "2", keys="location")
    assert locations == ["row 1, column 2", "row 2, column 2"]


@pytest.mark.parametrize("is_line_delimited", [False, True])
def test_json_location_is_a_path(is_line_delimited, chunk_sizes):
    record = {"x": [1, {"y": "[,"}], "a b": [None, {"text": ["", INCORRECT]}], "text": "비가온다"}
    lines = [json.dumps(record)] * 2
    name, prefixes = ("a.jsonl", ["$", "$"]) if is_line_delimited else ("a.json", ["$[0]", "$[1]"])
    write_files({name: "\r\n".join(lines) if is_line_delimited else f"[{','.join(lines)}]"})
    paths = ['["a b"][1].text[1]'] * 2 + [".text"]
    locations = list_findings(name, "--column", "a b.text", "--column", "text", keys="location")
    assert locations == [prefix + path for prefix in prefixes for path in paths]


def test_word_location_is_a_paragraph(chunk_sizes):
    document = docx.Document()
    for text in (CORRECT, "", "밥 을 먹었다.\n비가"):
        paragraph = document.add_paragraph(text)
    paragraph.add_run("온다.").bold = True
    document.sections[0].header.paragraphs[0].text = "비가온다"
    document.save("a.docx")
    assert list_findings("a.docx", keys=LOCATED) == [
        (3, 2, "paragraph 3"),
        (3, 12, "paragraph 3"),
        (1, 3, "header1, paragraph 1"),
    ]
    assert invoke_cli("check", "a.docx", "--apply").returncode == 0
    assert docx.Document("a.docx").paragraphs[2].text == "밥을 먹었다.\n비가 온다."
    assert list_findings("a.docx") == []


def test_read_only_text_has_no_findings():
    run = "<w:r><w:t>비가온다</w:t></w:r>"
    body = f'<w:p><w:fldSimple w:instr="TITLE">{run}</w:fldSimple><w:r><w:tab/></w:r>{run}</w:p>'
    write_files({"a.docx": build_archive(create_docx_members(body))})
    assert list_findings("a.docx") == [(1, 8)]


def test_hancom_location_is_a_paragraph():
    body = f"<hp:p/><hp:p><hp:run><hp:t>{INCORRECT}</hp:t></hp:run></hp:p>"
    members = create_hwpx_members(body)
    members["Contents/section1.xml"] = members["Contents/section0.xml"]
    write_files({"a.hwpx": build_archive(members)})
    expected = ["paragraph 2"] * 2 + ["section1, paragraph 2"] * 2
    assert list_findings("a.hwpx", keys="location") == expected
    assert invoke_cli("check", "a.hwpx", "--apply").returncode == 0
    assert list_findings("a.hwpx") == []


def test_shared_string_is_reported_in_each_cell(chunk_sizes):
    workbook = openpyxl.Workbook()
    for row in [("id", "text"), (1, "비가온다"), (2, CORRECT), (3, "비가온다")]:
        workbook.active.append(row)
    workbook.save("a.xlsx")
    expected = [(2, 3, "Sheet!B2"), (4, 3, "Sheet!B4")]
    assert list_findings("a.xlsx", "--column", "text", keys=LOCATED) == expected
    assert b"Corrected 2." in invoke_cli("check", "a.xlsx", "--column", "text", "--apply").stdout
    assert openpyxl.load_workbook("a.xlsx").active["B4"].value == "비가 온다"


def create_parquet_table(text, unused_category="밥 을 먹었다"):
    texts = [None, text, "", CORRECT, text]
    categories = [unused_category, text, CORRECT]
    return pa.table(
        {
            "plain": texts,
            "category": pa.DictionaryArray.from_arrays([None, 1, 2, 2, 1], categories),
            "chat": [[{"id": 1, "text": CORRECT}, None, {"text": each}] for each in texts],
            "pair": pa.array([[CORRECT, each] for each in texts], pa.list_(pa.string(), 2)),
            "map": pa.array([[("key", each)] for each in texts], pa.map_(pa.string(), pa.string())),
        }
    )


@pytest.mark.parametrize("row_group_size", [2, 5])
def test_parquet_location_is_a_row(row_group_size, chunk_sizes):
    pq.write_table(
        create_parquet_table("네.\n비가온다"), "a.parquet", row_group_size=row_group_size
    )
    columns = ["plain", "category", "chat.text", "pair", "map.value"]
    arguments = ["a.parquet", *(f"--column={column}" for column in columns)]
    expected = [(row, 6, f"row {row}, column {column}") for column in columns for row in (2, 5)]
    assert list_findings(*arguments, keys=LOCATED) == expected
    result = invoke_cli("check", *arguments, "--apply", "--output-format", "json")
    applied = [tuple(map(finding.get, LOCATED)) for finding in json.loads(result.stdout)]
    assert sorted(applied) == sorted(expected)
    table = pq.read_table("a.parquet")
    assert table.to_pylist() == create_parquet_table("네.\n비가 온다").to_pylist()


def test_directory_is_checked_and_an_error_does_not_stop_it():
    names = ["a.md", "b/c.txt", "d.py", ".e.txt", "node_modules/f.md", "g.csv"]
    write_files({f"docs/{name}": "비가온다" for name in names} | {"docs/b/a.srt": "no cues"})
    result = invoke_cli("check", "docs", "--output-format", "json")
    paths = [Path(finding["path"]).as_posix() for finding in json.loads(result.stdout)]
    assert (result.returncode, paths) == (2, ["docs/a.md", "docs/b/c.txt"])
    assert b"no .srt cues" in result.stderr
    assert b"csv needs --column" in result.stderr


def test_standard_input_is_a_filter_with_apply():
    stdin = INCORRECT.encode()
    assert list_findings("--format", "markdown", stdin=b"- " + stdin) == [(1, 4), (1, 14)]
    result = invoke_cli("check", "--apply", stdin=stdin)
    assert (result.returncode, result.stdout.decode()) == (0, CORRECT)
    assert result.stderr.startswith(b"standard input:1:2: ")


@pytest.mark.slow
def test_workers_give_the_same_findings():
    lines = ([CORRECT] * 99 + [INCORRECT]) * 300
    write_files({"a.txt": "\n".join(lines), "b.csv": "\n".join(["text", *lines])})
    arguments = ["check", "a.txt", "b.csv", "--column", "text", "--output-format", "json"]
    serial, parallel = (run_command(*arguments, "--jobs", jobs) for jobs in (1, 2))
    assert serial.stdout == parallel.stdout
    findings = json.loads(parallel.stdout)
    assert len(findings) == 1200
    assert (findings[-1]["line"], findings[-1]["location"]) == (30_001, "row 30001, column text")


@pytest.mark.slow
def test_cluster_gives_the_same_findings(tmp_path):
    import distributed

    write_files({"a.csv": f"text\n{INCORRECT}\n"})
    arguments = ["a.csv", "--column", "text"]
    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, **options) as cluster:
        findings = list_findings(*arguments, "--scheduler", cluster.scheduler_address, keys=LOCATED)
    assert findings == list_findings(*arguments, keys=LOCATED) != []
