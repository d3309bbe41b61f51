import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import hashseg.cli
from kospace.formats import delimited
from kospace.parallel.task import SpacingTask, get_source_text
from tests.formats.helpers import SPACER, texts
from tests.helpers import assert_cli_error, invoke_cli


def add_column(source, file_format, column="text", name="new"):
    options = ["--format", file_format, "--column", column, "--output-column", name]
    return invoke_cli("space", *options, stdin=source.encode())


@pytest.mark.parametrize(
    ("file_format", "column", "sample"),
    [
        ("csv", "text", "text,id«,new»\r\n밥을먹었다,1«,밥을 먹었다»\r\n\r\n,2«,»"),
        ("csv", "text", 'Title\n\nid;text«;new»\n1;"밥을먹었다\n"«;"밥을 먹었다\n"»\n'),
        (
            "csv",
            "text",
            "id,text,x«,new»\n1,밥을먹었다«,,밥을 먹었다»\n2«,,,»\n3,a,b«,a»\n4,c,d«,c»\n",
        ),
        ("csv", "text", "id,text«,new»\n1,=SUM(A1:A2)«,=SUM(A1:A2)»\n"),
        ("csv", "text", 'text«,new»\n밥을먹었다«,밥을 먹었다»\n\n«"»a, b«","a, b"»\n'),
        ("csv", "2", "1,밥을먹었다«,밥을 먹었다»\n2,밥«,밥»\n"),
        ("tsv", "text", "id\ttext«\tnew»\n1\t밥을먹었다«\t밥을 먹었다»\n"),
        ("jsonl", "text", '{"Text": "밥을먹었다"«, "new": "밥을 먹었다"», "id": 1.0}\n{"id":2}\n'),
        ("jsonl", "text", '{"text":null«,"new":null»}\n{"text":["seeyou"]«,"new":["see you"]»}'),
        ("jsonl", "m.c", '{"m":[{"c":"seeyou"«,"new":"see you"»},{"c":"a"«,"new":"a"»}],"new":1}'),
    ],
)
def test_only_the_marked_text_is_added(file_format, column, sample):
    parts = sample.replace("»", "«").split("«")
    result = add_column("".join(parts[::2]), file_format, column)
    assert (result.returncode, result.stdout.decode()) == (0, "".join(parts))


@pytest.mark.slow
@settings(max_examples=50)
@given(st.lists(st.tuples(texts, texts), max_size=5))
def test_csv_reader_finds_the_original_cells_and_the_new_one(rows):
    rows = [["id", "text", "note"], *([str(index), *row] for index, row in enumerate(rows))]
    csv.writer(buffer := io.StringIO(newline=""), quoting=csv.QUOTE_ALL).writerows(rows)
    task = SpacingTask(SPACER, ("text",), output_column='a,"b')
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "_MAX_CHUNK_CHARACTERS", 40)
        chunks = list(task.iter_chunks([buffer.getvalue()], "csv", "sample"))
    assert "".join(map(get_source_text, chunks)) == buffer.getvalue()
    header, *body = csv.reader(io.StringIO("".join(map(task.space_chunk, chunks)), newline=""))
    assert [header, *(row[:3] for row in body)] == [[*rows[0], 'a,"b'], *rows[1:]]
    assert all(row[3].replace(" ", "") == row[1].replace(" ", "") for row in body)


@pytest.mark.parametrize(
    ("source", "file_format", "name", "message"),
    [
        ("text,New\na,b\n", "csv", "new", "line 1: --output-column must be a new name"),
        ('{"text":"a"}\n{"text":"a","new":1}', "jsonl", "new", "line 2: --output-column must"),
        ('id\ttext\n1\t"a\n2\tb"\n', "tsv", "new", "line 2: the row has ambiguous quoting"),
        ("text\na\n", "csv", "=1+1", "not a formula"),
        ("text\na\n", "csv", " ", "printable"),
        ("{}", "json", "new", "--output-column is for csv"),
    ],
)
def test_invalid_output_column_is_rejected(source, file_format, name, message):
    assert_cli_error(add_column(source, file_format, name=name), message)


def test_output_column_needs_one_column():
    assert_cli_error(invoke_cli("space", "--output-column", "new"), "exactly one --column")


def test_file_is_changed_even_if_its_text_is_not(tmp_path):
    path = tmp_path / "a.csv"
    path.write_bytes("id,text\n1,中\n".encode("cp950"))
    arguments = ["space", path, "--column", "text", "--encoding", "cp950", "--output-column"]
    assert invoke_cli(*arguments, "new", "--check").returncode == 1
    assert "-1,中\n+id,text,new\n".encode() in invoke_cli(*arguments, "new", "--diff").stdout
    assert_cli_error(invoke_cli(*arguments, "결과"), "cannot encode '결'")
    invoke_cli(*arguments, "new", "--in-place")
    assert path.read_bytes().decode("cp950") == "id,text,new\n1,中,中\n"


@pytest.mark.parametrize(
    ("name", "source", "options", "expected"),
    [
        ("a.txt", "#SaveTheAmazon\r\nget_user", "", "Save The Amazon\r\nget user"),
        (
            "a.csv",
            "n,t\n1,#getUser\n",
            "--column t --output-column w",
            "n,t,w\n1,#getUser,get User\n",
        ),
        ("a.csv", 'n,t\n1,"#getUser""\n#a_b"\n', "--column t", 'n,t\n1,"get User""\na b"\n'),
        ("a.csv", 'n,t\n1,_=1+1\n2,_"a\n', "--column t", 'n,t\n1,_=1+1\n2,_"a\n'),
        ("a.csv", "n,t\n1,a_b #bestdayever\n", "--column t --expand", "n,t\n1,a_b best day ever\n"),
        ("a.jsonl", r'{"t":["\u0023getUser_\u00e9"]}', "--column t", r'{"t":["get User \u00e9"]}'),
    ],
)
def test_hashseg_reads_files(tmp_path, name, source, options, expected):
    (path := tmp_path / name).write_bytes(source.encode())
    result = invoke_cli(path, *options.split(), program=hashseg.cli.main)
    assert (result.stderr, result.stdout.decode()) == (b"", expected)


def test_hashseg_distinguishes_tags_from_paths(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("getUser", "a.md"):
        (tmp_path / name).write_text("#SaveTheAmazon")

    def run_hashseg(*arguments):
        return invoke_cli(*arguments, program=hashseg.cli.main)

    assert run_hashseg("getUser", "a.txt").stdout == b"get User\na.txt\n"
    assert run_hashseg("getUser", "--format", "text").stdout == b"Save The Amazon"
    assert_cli_error(run_hashseg("a.md", "--in-place"), "the format is markdown")


@pytest.mark.parametrize(
    ("arguments", "expected_warning"),
    [
        (["tags"], "a directory needs -o"),
        (["s.xlsx"], "'s.xlsx' lacks the extension"),
        (["tags.txt", "tagz.txt"], "'tagz.txt' does not exist"),
        (["absent.txt", "a" * 300], None),
    ],
)
def test_hashseg_warns_about_a_path_among_tags(tmp_path, monkeypatch, arguments, expected_warning):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "tags").mkdir()
    for name in ("s.xlsx", "tags.txt"):
        (tmp_path / name).touch()
    result = invoke_cli(*arguments, program=hashseg.cli.main)
    assert (result.returncode, result.stdout.decode().replace(" ", "").split()) == (0, arguments)
    assert expected_warning in result.stderr.decode() if expected_warning else not result.stderr
