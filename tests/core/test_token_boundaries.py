"""Where a machine-readable token starts and ends, with spaces around it and without them."""

import random
import re

import pytest

import hashseg
import kospace
from kospace.core import machine_tokens
from kospace.core.machine_tokens import find_protected_spans
from kospace.core.protected_spans import find_numbers_and_runs


def split_every_gap(text, model="auto"):
    """Insert a space in each gap that no constraint protects."""
    return kospace.Spacer(model, threshold=1e-7).space(text)


@pytest.mark.parametrize("template", ["{}", "it is at {} for you", "여기 적힌 {}에서 보세요"])
@pytest.mark.parametrize(
    "token",
    [
        r"D:\업무 자료\지난 분기 보고\하반기사업계획",
        r"\\fileserver\공용 문서함\신입사원교육자료",
        r"C:\Program Files (x86)\Acme Tools\savedgames",
        r"%APPDATA%\My Games\savedprofiles",
        *["%받는사람이름%", "%상품명1%", "orders[12].shippingaddress", 'row["customername"]'],
        *[
            ":partypopper:",
            ":wavinghand::skin-tone-2:",
            "arXiv:2101.00001v2",
            "DOI:10.1000/somepaper",
        ],
        *["arXiv:hep-th/9901001", "https://example.org/wiki/Mercury_(planet)/notesandsources"],
    ],
)
def test_delimited_token_is_not_split(token, template):
    assert token in split_every_gap(template.format(token))


def test_windows_path_does_not_extend_over_prose():
    text = r"C:\temp 안의 파일을모두지우고 D:\backup 폴더를보세요"
    assert kospace.space(text) == r"C:\temp 안의 파일을 모두 지우고 D:\backup 폴더를 보세요"


@pytest.mark.parametrize(
    "token",
    [
        *["沪B67890", "粤B·D12345", "苏E1234学", "（2021）粤03民终4567号"],
        *["(2020)最高法行申88号", "(2009)海民初字第321号"],
    ],
)
def test_chinese_plate_or_case_number_is_not_split(token):
    for template in ("记录 {} 已 存档", "我们查到了{}的记录"):
        assert token in split_every_gap(template.format(token), "zh")


@pytest.mark.parametrize("text", ["最新GTX960显卡", "(2019)在人民路12号", "몇%에서몇%로", "5%와7%"])
def test_prose_is_not_a_self_delimiting_token(text):
    kinds = {kind for kind, _, _ in find_protected_spans(text)}
    assert kinds <= {"code"}


@pytest.mark.parametrize("expected", ["원_가입일자_목", "서_수정본.docx", "user_이", "객_id"])
def test_underscore_joins_its_neighbors(expected):
    assert expected in split_every_gap(f"여기에적힌것은{expected}이라고들었다")


@pytest.mark.parametrize(
    "sequence", ["\x1b[0m", "\x1b[38;5;208m", "\x1b[?25l", "\x1b(B", "\x1b]0;windowtitle\x07"]
)
def test_escape_sequence_is_not_split(sequence):
    assert f"은{sequence}날" in split_every_gap(f"오늘은{sequence}날씨가좋다")
    assert kospace.space(f"{sequence}밥을먹었다{sequence}") == f"{sequence}밥을 먹었다{sequence}"


def test_escape_sequence_delimits_token():
    line = "\x1b[01;34m하반기사업계획서수정본.docx\x1b[0m"
    assert split_every_gap(line) == line


@pytest.mark.parametrize(
    "line",
    [
        "Type docker build . and wait for the image",
        "Then run ruff check . before you push.",
        "First run git add . and then pip install -e .",
        "Use find . -name to list them",
        "먼저 git add . 명령을 실행하세요",
    ],
)
def test_fix_keeps_dot_argument(line):
    assert kospace.space(line, fix=True) == line


def test_fix_attaches_detached_period():
    lines = ["we ran it twice . then we left .", "Lee et al . found it", "It rained . We left"]
    expected = "\n".join(lines).replace(" .", ".")
    command = "\nUse git add . and commit"
    assert kospace.space("\n".join(lines) + command, fix=True) == expected + command


@pytest.mark.parametrize(
    "token", ["{{#eachorder}}", "{{ #showprice }}", "${#allitems}", "s3://bucket/한글#lastpart"]
)
def test_expand_skips_tokens(token):
    assert hashseg.expand(f"{token} #sunnyday") == f"{token} sunny day"


def test_expand_accepts_list_of_hashtags():
    assert hashseg.expand("#sunnyday,#roadtrip <b>#bestday</b>") == (
        "sunny day,road trip <b>best day</b>"
    )


@pytest.mark.parametrize(
    "expected",
    [
        "Please forward the signed form to office@example.org",
        "We ordered all of our books from example.com",
        "If you have any questions write to help@example.org",
        "회의 결과는 아래 문서에 모두 정리되어 있습니다 회의록.hwp",
        "We saw it (https://example.org/news) and told all our friends.",
        "we saw it (https://example.org/a_(b)) and told all our friends",
    ],
)
def test_sentence_beside_address_is_spaced(expected):
    assert kospace.space(expected.replace(" ", "")) == expected


def test_chinese_sentence_before_file_name_is_segmented():
    assert " 请 下载 " in kospace.space("报名之前请下载并认真填写申请表.docx", model="zh")


@pytest.mark.parametrize(
    "token",
    [
        *["Alexandriamontgomeryrichardson@example.org", "Ilovenewyorkstylepizzaandpasta.com"],
        *["Wellingtonathleticsandcyclingclub.org", "PleaseSendYourQuestionsHere.com"],
        *["Pleasedonotreply@example.org", "Thesalesreportforthenorthernregionwiththenotes.pdf"],
        *["사랑합니다고객님.mp3", "지역경제를살리는소상공인지원사업안내문.hwp"],
        "国家自然科学基金项目申请参考材料汇编.pdf",
    ],
)
def test_long_name_is_not_taken_for_a_sentence(token):
    for model in ("auto", "zh"):
        assert split_every_gap(token, model) == token


@pytest.mark.parametrize("text", ["비가온다.우산있니?", "Well, it is fine: go on.", "你好，世界。"])
def test_plain_text_has_no_spans(text):
    assert machine_tokens._ANY_SIGN.search(text) is None
    assert find_numbers_and_runs(text) == []


def test_prefilter_does_not_change_spans(monkeypatch):
    generator = random.Random(0)
    fragments = [*".:(-) ,'\"가京A", "ab", "com", "www", "한국", "cd", "sk", "::", "--", ".."]
    lines = [
        "".join(generator.choices(fragments, k=generator.randint(1, 7))) for _ in range(20_000)
    ]
    actual = [find_protected_spans(line) for line in lines]
    monkeypatch.setattr(machine_tokens, "_ANY_SIGN", re.compile(""))
    assert actual == [find_protected_spans(line) for line in lines]
