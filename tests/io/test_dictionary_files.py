import gzip

import pytest

import hashseg.cli
import kospace
from kospace.dictionary import load_dictionary
from tests.helpers import assert_cli_error, invoke_cli

NAMES = ["노을진언덕식당", "순두부 찌개"]


def read_entries(directory, name, content):
    path = directory / name
    path.write_bytes(gzip.compress(content.encode()) if name.endswith(".gz") else content.encode())
    return load_dictionary(path).entries


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "kiwi.dict",
            "#설명, 둘째\n노을진언덕식당\tNNP\t-5.0\t# 가게\n\n순두부 찌개\tNNG\n요$\t용/EF\t-5",
        ),
        ("some_tags.txt", "노을진언덕식당\n순두부 찌개\t순두부/NNG + 찌개/NNG\n"),
        ("spaces.txt", "노을진언덕식당 NNP -3.5\n순두부 찌개 NNG\n"),
        ("slashes.txt", "노을진언덕식당/NNP\n순두부 찌개/NNG\n"),
        ("jieba.txt", "노을진언덕식당 30 nz\n순두부 찌개 4\n"),
        (
            "mecab.csv",
            "노을진언덕식당,,,,NNP,*,T,노을,*,*,*,*\n순두부 찌개,1,2,3,NNG,*,F,순,*,*,*,*\n",
        ),
        ("mecab.txt", "노을진언덕식당,,,,NNP,*,T,노을,*,*,*,*\n순두부 찌개\n"),
        ("counts.txt", "노을진언덕식당,12\n순두부 찌개, 7\n"),
        ("header.txt", "단어,설명\n노을진언덕식당,가게\n순두부 찌개,음식\n"),
        ("notes.CSV", '\ufeff"노을진언덕식당","두 줄,\r\n설명"\r\n순두부 찌개,음식\r\n,\r\n'),
        ("semicolons.csv", "노을진언덕식당;가게\n순두부 찌개;음식, 국\n"),
        ("declared.csv", "sep=|\n노을진언덕식당|가게\n순두부 찌개|음식\n"),
        ("indexed.csv", ",word,count\n0,노을진언덕식당,3\n1,순두부 찌개,4\n"),
        ("categories.csv", "노을진언덕식당,name\n순두부 찌개,name\n"),
        ("excel.txt", '노을진언덕식당\t"두 줄\n설명"\n"순두부 찌개"\t음식\n'),
        ("notes.tsv.gz", "term\tnote\n노을진언덕식당\t가게\n순두부 찌개\t음식\n"),
        ("trailing_comments.txt", "노을진언덕식당 # 가게, 부산\n순두부 찌개  # 음식, 국\n"),
        ("tags_and_comments.txt", "노을진언덕식당 NNP # 가게\n순두부 찌개 NNG\n"),
        ("comments.txt", "# 가게 이름\n노을진언덕식당\n#\n순두부 찌개\n"),
    ],
)
def test_further_columns_are_ignored(tmp_path, name, content):
    assert read_entries(tmp_path, name, content) == NAMES


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        (
            "a.txt",
            "蓝海书屋 nz\nrun_fast 3 eng\nBlue Sea认证 20\n",
            ["蓝海书屋", "run_fast", "Blue Sea认证"],
        ),
        ("a.txt", "픽셀 9\tNNP\n윈도우 11\n", ["픽셀 9", "윈도우 11", "윈도우"]),
        ("a.txt", "픽셀 9 NNP\n2,500원 NNG\n", ["픽셀 9", "픽셀", "2,500원"]),
        ("a.txt", "갤럭시 탭 9\n갤럭시탭\n", ["갤럭시 탭 9", "갤럭시탭"]),
        ("a.txt", "배\tNNG\n배\tNNB\n배\tVV\n", ["배", "배", "배"]),
        ("a.csv", "상품명,상품설명\n별빛차,따뜻한 차\n", ["상품명", "별빛차"]),
        (
            "a.csv",
            '"2,500원",NNG\n3,000,000원,NNG\n픽셀 9,NNP\n',
            ["2,500원", "3,000,000원", "픽셀 9"],
        ),
        ("a.txt", '별밤\t"별" 밤/NNP\n달밤\t"달/NNP\n해\t"해" 뜸', ["별밤", "달밤", "해"]),
        ("a.csv", "픽셀9,128GB\n아이패드,64GB\n", ["픽셀9", "아이패드"]),
        ("a.csv", "2,500원\n엘지 화학\n", ["2,500원", "엘지 화학"]),
        ("a.tsv", "픽셀 9\n윈도우 11\n가,나\n", ["픽셀 9", "윈도우 11", "가,나"]),
        ("a.txt", '"별" 카페\tNNP\n"달\tNNP\nword\tNNG\n', ['"별" 카페', '"달', "word"]),
    ],
)
def test_columns_are_distinguished_from_entry_text(tmp_path, name, content, expected):
    assert read_entries(tmp_path, name, content) == expected


@pytest.mark.parametrize(
    "entries",
    [
        ["2,500원"],
        ["2,500", "3,4호선"],
        ["엘지 화학", "엘지 CNS", "华为 P70"],
        ["Earth, Wind & Fire", "Yes, Minister"],
        ["#1 Fan", "C#", "AC/DC", "TL;DR"],
    ],
)
def test_plain_entries_are_literal(tmp_path, entries):
    assert read_entries(tmp_path, "names.txt", "\n".join(entries)) == entries


@pytest.mark.parametrize("name", ["a.txt", "a.csv"])
@pytest.mark.parametrize(
    "field", ["120", "0.5", "-1e-3", "Noun", "고유명사", "(명사)", "EP", "c", "100 m", "#가게 이름"]
)
def test_ambiguous_last_field_gives_both_readings(tmp_path, name, field):
    entries = read_entries(tmp_path, name, f"노을 식당 {field}\n별빛서점\n달빛 카페\n")
    assert {f"노을 식당 {field}", "노을 식당", "별빛서점", "달빛 카페"} <= set(entries)
    assert not {"노을", "달빛"} & set(entries)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("노을진언덕식당 120\n순두부 찌개 7\n김치전", "노을진언덕식당에서 순두부 찌개를 먹었다"),
        ("노을진언덕식당 SHOP\n순두부 찌개 SHOP", "노을진언덕식당에서 순두부 찌개를 먹었다"),
        ("픽셀 9\n윈도우 11", "픽셀 9에서 윈도우 11을 쓴다"),
    ],
)
def test_trailing_field_applies_as_a_column_or_as_part_of_the_name(tmp_path, content, expected):
    entries = read_entries(tmp_path, "a.txt", content)
    assert kospace.space(expected.replace(" ", ""), dictionary=entries) == expected


def test_number_after_a_chinese_name_is_kept(tmp_path):
    entries = read_entries(tmp_path, "a.txt", "蓝海 9\n星河 P70\n")
    assert entries == ["蓝海 9", "蓝海", "星河 P70"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "구분,값\n가게,노을식당\n", "line 1: .*categories.*'구분', '값'"),
        ("a.csv", "지역,업체명\n부산,노을식당\n", "line 1: .*categories.*'지역', '업체명'"),
        ("a.tsv", "가게\t노을식당\n가게\t별빛서점\n음식\t순두부\n", "line 1: .*categories"),
        ("a.txt", "# 메모\n노을식당,가게\n별빛서점,책\n", "line 2: cannot tell whether ','"),
        ("a.txt", "노을식당\n별빛서점\n달빛카페,3\n", "line 3: cannot tell whether ','"),
        ("a.csv", "1,노을식당\n2,별빛서점\n", "first column is empty or holds numbers"),
        ("a.csv", '노을식당,가게\n"별빛서점,책\n', "line 2: unbalanced quotation marks"),
        ("a.json", '["노을식당"]', "received a .json file"),
    ],
)
def test_ambiguous_file_is_rejected(tmp_path, name, content, message):
    with pytest.raises(kospace.KospaceError, match=f"{name}.*{message}"):
        read_entries(tmp_path, name, content)


def test_tab_ends_an_entry_of_an_iterable():
    assert load_dictionary([f"{name}\tNNP\n" for name in NAMES]).entries == NAMES


def test_repeated_dict_options_all_apply(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    expected = "노을진언덕식당에서 순두부 찌개를 먹었다"
    contents = {
        "a.txt": f"{NAMES[0]}\tNNP\nsunnyday",
        "b.csv": f"{NAMES[1]},음식\nread file,code",
        "c.txt": "\n순두부찌개",
        "gold.txt": expected,
    }
    for name, content in contents.items():
        (tmp_path / name).write_text(content, "utf-8")
    options = ["--dict", "a.txt", "--dict", "b.csv"]
    result = invoke_cli("space", *options, stdin=expected.replace(" ", ""))
    assert result.stdout.decode() == expected
    assert b"100.0%" in invoke_cli("evaluate", "gold.txt", *options).stdout
    result = invoke_cli(*options, "sunnyday", "readfile", program=hashseg.cli.main)
    assert result.stdout == b"sunnyday\nread file\n"
    result = invoke_cli("space", *options, "--dict", "c.txt")
    assert_cli_error(result, "b.csv, line 1, and c.txt, line 2")
