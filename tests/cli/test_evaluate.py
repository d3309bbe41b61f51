import json
import lzma
from pathlib import Path

import docx
import pytest

from tests.helpers import assert_cli_error, invoke_cli


def test_command_on_spaceless_and_on_given_input(tmp_path):
    gold, input_path = tmp_path / "gold.txt.xz", tmp_path / "typed.txt"
    gold.write_bytes(lzma.compress("\ufeff밥을 먹었다\r\n친구를 만났다\r\n".encode()))
    input_path.write_text("밥 을 먹었다\n친구를만났다", "utf-8")
    row = invoke_cli("evaluate", gold).stdout.decode().splitlines()[1]
    assert row.split()[:5] == ["1.0000", "1.0000", "1.0000", "100.0%", "2"]
    lines = (
        invoke_cli("evaluate", gold, "--input", input_path, "--errors", 5)
        .stdout.decode()
        .splitlines()
    )
    assert lines[1].split()[:4] == ["0.6667", "1.0000", "0.8000", "50.0%"]
    assert lines[-1].split()[:3] == ["1", "extra", "밥|을"]


@pytest.mark.parametrize(
    ("input_text", "message"),
    [
        ("가나\n", "2 lines; received 1"),
        ("가나\n다마\n", "line 2 must differ from its input only in spaces; received '다 라'"),
    ],
)
def test_mismatched_input_is_rejected(tmp_path, input_text, message):
    (tmp_path / "gold").write_text("가 나\n다 라\n", "utf-8")
    (tmp_path / "typed").write_text(input_text, "utf-8")
    assert_cli_error(
        invoke_cli("evaluate", tmp_path / "gold", "--input", tmp_path / "typed"), "gold", message
    )


def test_truncated_archive_is_reported(tmp_path):
    (tmp_path / "gold.xz").write_bytes(lzma.compress(b"a b\n" * 50)[:-9])
    assert_cli_error(invoke_cli("evaluate", tmp_path / "gold.xz"), "gold.xz: cannot be read")


@pytest.mark.parametrize(
    ("table", "options"),
    [
        ("a,b,c\n1,1,3\n1,2,2\n", []),
        ('post;a;b;c\r\n"x; y";1;1;2\r\n\r\nz;1;2,5;2,5\r\n', []),
        ("id\ta\tb\tc\n7\t1\t1\t3\n8\t1\t2\t2", [f"--column={name}" for name in "abc"]),
    ],
)
def test_rank_scores_with_ties(tmp_path, table, options):
    (tmp_path / "ranks").write_bytes(table.encode("utf-8-sig"))
    rows = (
        invoke_cli("evaluate", "--ranks", tmp_path / "ranks", *options).stdout.decode().splitlines()
    )
    expected = ["1.0000 1.0000 a", "0.8333 1.5000 b", "0.5000 2.5000 c"]
    assert [" ".join(row.split()) for row in rows[1:]] == expected


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("a,b\n", "at least one row of ranks; received 1"),
        ("a,b\n1,2\n1,\n", "row 3: 'b' must be a rank from 1 to 2; received ''"),
        ("a,b\n1,3\n", "received '3'. If it is not a system, name the systems with --column"),
        ("1,2\n2,1\n", "must name the systems"),
        ("a\n1\n", "at least 2 columns of ranks; received 1"),
    ],
)
def test_invalid_rank_table_is_rejected(tmp_path, table, message):
    (tmp_path / "ranks").write_text(table)
    assert_cli_error(invoke_cli("evaluate", "--ranks", tmp_path / "ranks"), message)


def test_chinese_is_scored_by_words_with_lengths_and_unseen_recall(tmp_path):
    gold, vocabulary = tmp_path / "gold", tmp_path / "vocabulary"
    gold.write_text("我们 明天 一起 去北京 。", "utf-8")
    vocabulary.write_text("我们\n明天 。", "utf-8")
    result = invoke_cli("evaluate", gold, "--model", "zh", "--by-length", "--known", vocabulary)
    _, total, bucket, unseen = (row.split() for row in result.stdout.decode().splitlines())
    assert total[:3] == bucket[:3] == ["0.6667", "0.8000", "0.7273"]
    assert unseen == ["0.5000", "unseen", "words,", "40.0%", "of", "all"]


def test_every_format_and_a_directory_are_corpora(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("gold").mkdir()
    text = "밥을 먹었다"
    for name, content in {
        "a.txt": text,
        "a.html": f"<script>var a = 1</script><p>{text}</p>",
        "a.json": f'[{{"text": "{text}", "other": "a b"}}]',
        "a.csv": f'id,text\n1,"{text}\n{text}"\n',
        "a.pdf": "skipped",
        "~$a.docx": "ignored",
    }.items():
        Path("gold", name).write_text(content, "utf-8")
    document = docx.Document()
    document.add_paragraph(text)
    document.save("gold/a.docx")
    Path("typed.txt").write_text("밥을먹었다\n밥을 먹었다", "utf-8")
    Path("table.dat").write_bytes(Path("gold/a.csv").read_bytes())
    for command_line, expected_counts in {
        "gold gold/a.docx gold/a.html gold/a.json --column text": ["6", "1", "1", "1"],
        "gold/a.csv --column text --input typed.txt": ["2"],
        "table.dat --format csv --column text": ["2"],
    }.items():
        rows = invoke_cli("evaluate", *command_line.split()).stdout.decode().splitlines()[1:]
        assert [row.split()[3:5] for row in rows] == [["100.0%", n] for n in expected_counts]
    assert_cli_error(invoke_cli("evaluate", "gold/a.csv"), "--column; it has 'id', 'text'")
    assert_cli_error(invoke_cli("evaluate", "typed.txt", "--column", "text"), "is for tables")


def test_marked_file_is_scored_by_family(tmp_path):
    path = tmp_path / "rules.tsv"
    path.write_text("family\tsentence\nright\t나도 할␣수 있다\nwrong\t학교␣에 간다\n", "utf-8")
    rows = invoke_cli("evaluate", path, "--errors", 1).stdout.decode().splitlines()
    assert [row.split() for row in rows[1:]] == [
        ["0.500", "0.500", "0.500", "2", str(path)],
        ["1.000", "1.000", "1.000", "1", "right"],
        ["0.000", "0.000", "0.000", "1", "wrong"],
        [],
        ["spaceless", "학교␣에", "간다", "->", "학교에", "간다"],
    ]


def test_marked_file_excludes_other_inputs_and_options(tmp_path):
    marked, plain = tmp_path / "rules.tsv", tmp_path / "gold.txt"
    marked.write_text("family\tsentence\nsu\t나도 할␣수 있다\n", "utf-8")
    plain.write_text("나도 할 수 있다\n", "utf-8")
    assert_cli_error(invoke_cli("evaluate", marked, plain), "gold.txt", "header")
    assert_cli_error(invoke_cli("evaluate", marked, "--by-length"), "marked file")


@pytest.mark.parametrize("header", ["", "corrupt\tcorrect\n"])
def test_pairs_are_scored_by_edits_with_fix(tmp_path, header):
    path = tmp_path / "pairs.tsv.xz"
    lines = [
        '"Thecat sat on the ta ble.\t"The cat sat on the table.',
        "",
        "It is a good day.\tIt is a good day.",
        "We went home.\tWe went ho me.",
    ]
    path.write_bytes(lzma.compress((header + "\n".join(lines)).encode()))
    rows = invoke_cli("evaluate", path, "--errors", 5).stdout.decode().splitlines()
    assert rows[1].split()[:5] == ["1.0000", "0.6667", "0.8000", "66.7%", "3"]
    assert rows[-2:] == ["output    We went home.", "expected  We went ho me."]


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("ab\ta b\ncd\tc e\n", [], "line 2: expected two cells that differ only in spaces"),
        ("ab\ta b\ncd\n", [], "line 2: expected two cells"),
        ("corrupt\tcorrect\n", [], "at least one pair"),
        ("ab\ta b\n", ["--by-length"], "or to pairs"),
        ("ab\ta b\n", ["gold.txt"], "gold.txt does not"),
    ],
)
def test_invalid_pairs_are_rejected(tmp_path, monkeypatch, text, arguments, message):
    monkeypatch.chdir(tmp_path)
    Path("pairs.tsv").write_text(text, "utf-8")
    Path("gold.txt").write_text("a b\n", "utf-8")
    result = invoke_cli("evaluate", "pairs.tsv", *arguments)
    assert result.returncode != 0
    assert message in result.stderr.decode()


def evaluate_as_json(*arguments):
    return json.loads(invoke_cli("evaluate", "--json", *arguments).stdout)


def test_json_has_the_scores_and_errors_of_each_file(tmp_path):
    gold, typed, known = tmp_path / "gold.txt", tmp_path / "typed.txt", tmp_path / "known.txt"
    gold.write_text("밥을 먹었다\n친구를 만났다\n", "utf-8")
    typed.write_text("밥 을 먹었다\n친구를만났다\n", "utf-8")
    known.write_text("밥을 먹었다 친구를\n", "utf-8")
    scores = {"precision": 2 / 3, "recall": 1, "f1": 0.8, "exact": 0.5, "lines": 2}
    options = ["--input", typed, "--by-length", "--known", known, "--errors", 5]
    assert evaluate_as_json(gold, *options) == {
        "unit": "gaps",
        "files": [
            {
                "path": str(gold),
                **scores,
                "lengths": {"0-30": scores},
                "unseen": {"recall": 1, "fraction": 0.25},
            }
        ],
        "errors": [{"kind": "extra", "gap": "밥|을", "examples": ["밥|을 먹었다"]}],
    }


def test_json_covers_pairs_marked_files_and_ranks(tmp_path):
    pairs, marked, ranks = tmp_path / "pairs.tsv", tmp_path / "rules.tsv", tmp_path / "ranks.csv"
    pairs.write_text("The dog barked\tThe d og barked\n", "utf-8")
    marked.write_text("family\tsentence\nparticles\t밥‿을 먹었다\n", "utf-8")
    ranks.write_text("ours,theirs\n1,2\n1,2\n", "utf-8")
    report = evaluate_as_json(pairs, "--errors", 1)
    assert (report["unit"], report["files"][0]["recall"]) == ("edits", 0)
    assert report["errors"] == [
        {"input": "The dog barked", "output": "The dog barked", "expected": "The d og barked"}
    ]
    scores = {"spaceless": 1, "repair": 1, "unchanged": 1, "sentences": 1}
    assert evaluate_as_json(marked) == {
        "unit": "rules",
        "files": [{"path": str(marked), **scores, "families": {"particles": scores}}],
        "errors": [],
    }
    assert evaluate_as_json("--ranks", ranks)["systems"] == [
        {"system": "ours", "mean_rank": 1, "rank_score": 1},
        {"system": "theirs", "mean_rank": 2, "rank_score": 0.5},
    ]
