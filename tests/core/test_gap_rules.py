"""Extreme thresholds make the model predict every edit, so only the constraints prevent one."""

import random

import pytest

import kospace

SPLITTING_SPACER = kospace.Spacer(threshold=1e-7)
JOINING_SPACER = kospace.Spacer(fix=True, threshold=1 - 1e-7)


@pytest.mark.parametrize(
    "span",
    [
        *["ㅋㅋㅋ", "ㅠㅠ", "ㅋㅋㅠㅠ", "...", "?!", "~~", "^^", "👨‍👩‍👧", "🇰🇷", "가\u200b나"],
        *["2,450,000", "0.25", "08:45", "02-555-0199", "2031.5.17", "notes_v2.txt", r"C:\My\Docs"],
        *["https://example.net/A?b=C&d=1,2", "Min.Ho+news@mail.example.net", "example.net"],
        *["example.net/w/한글", "https://example.net/검색?말=한글&쪽=2", "/usr/local/bin", "&amp;"],
        *[r"C:\내문서\보고서.hwp", '<a href="x y" class=b>', "</b>", "@min_ho", "#SunnyDay"],
    ],
)
def test_protected_span_is_not_split(span):
    assert span in SPLITTING_SPACER.space(f"여기에적힌것은모두{span}이라고들었다")


@pytest.mark.parametrize(
    "span", ["10 20", "3, 400", "7. 5", "1 - 2", "New York", "www.example.net (1)", "🇰 🇷"]
)
def test_fix_keeps_required_spaces(span):
    assert span in JOINING_SPACER.space(f"여기에 적힌 것은 {span} 이다")


@pytest.mark.parametrize(
    "span",
    [
        *["https://example.net/newpage?a=b", "frontdesk@example.net", "bestdeals.com"],
        *["~/myfiles/oldnotes.txt", "annualreport.pdf", "#sunnyday", "@frontdesk", "max_filesize"],
        *["www.networknews.org", "frontdesk@mail.companyname.org", "help@example.community"],
        *["#오늘의맛집추천", "example.net/w/대한민국임시정부수립기념일"],
    ],
)
def test_delimited_span_keeps_its_delimiters(span):
    for line in (f"it is at {span} for you", f"여기에 적힌 것은 {span} Yes 라고 들었다"):
        for spacer in (SPLITTING_SPACER, JOINING_SPACER):
            assert f" {span} " in spacer.space(line)


@pytest.mark.parametrize(
    "expected",
    [
        "i went home. then i slept",
        "we found a cheap one on example.com last night",
        "please send the form to help@example.com by tomorrow",
        "#날씨 오늘은 하늘이 맑아서 공원에 갔다",
        "주소는 https://example.net/에서 자세한 내용을 확인할 수 있습니다",
        "설정은 /etc/hosts에 있는 주소 3개를 보세요",
        "문의는 help@example.com으로 보내세요",
    ],
)
def test_ambiguous_span_does_not_extend_over_a_sentence(expected):
    assert kospace.space(expected.replace(" ", "")) == expected


def test_no_space_is_forced_before_punctuation_or_in_a_spaced_line():
    conservative_spacer = kospace.Spacer(threshold=1 - 1e-7)
    for line in ("이것은사과/Apple입니다", "주소는네이버.com입니다", "그 영화ost가 참 좋다"):
        assert conservative_spacer.space(line) == line


def test_auto_selects_a_model_for_each_line():
    expected = "밥을 먹었다\nthe word for water is 물\nСегодняхорошо\n오늘은 Python을 배웠다"
    assert kospace.space(expected.replace(" ", "")) == expected


def test_only_the_latin_model_joins_latin_words():
    joiners = (kospace.Spacer(name, fix=True, threshold=1 - 1e-7) for name in ("ko", "en"))
    assert [joiner.space("in New York") for joiner in joiners] == ["in New York", "inNewYork"]


def test_short_words_and_identifiers_are_not_split_in_a_korean_line():
    assert " Usb C " in SPLITTING_SPACER.space("책상에UsbC를놓았다")
    assert " myHub " in SPLITTING_SPACER.space("책상에myHub를놓았다")
    assert "readLineByLine()" in SPLITTING_SPACER.space("이 함수는 readLineByLine()을 부른다")


def test_fix_rejoins_numbers_in_a_letter_spaced_line(fixer):
    assert fixer.space("회 의 는 2 0 3 1 년 봄 에 열 린 다") == "회의는 2031년 봄에 열린다"


@pytest.mark.parametrize(
    "line",
    [
        "Сегодняхорошаяпогода,да.",
        "今天天气很好,我们去公园。",
        "これはペンです。ありがとう",
        "00:01:02,500-->00:01:04,000",
        "我们用Python写程序。",
    ],
)
def test_auto_does_not_change_other_scripts(line):
    assert SPLITTING_SPACER.space(f"{line}\n밥을") == f"{line}\n밥 을"
    assert JOINING_SPACER.space(" ".join(line)) == " ".join(line)


def test_url_is_ignored_in_script_detection():
    url = "https://example.net/a/very/long/path/that/has/many/letters"
    assert SPLITTING_SPACER.space(f"여기 {url}") == f"여 기 {url}"


OTHER_SCRIPT_WORDS = [
    "Сегодня",
    "καλημέρα",
    "今天天气",
    "ありがとう",
    "สวัสดีครับ",
    "مرحباً",
    "नमस्कारजी",
]
# Each weighs less in script detection than any of the words above.
MINORITY_FRAGMENTS = [
    "",
    " ",
    "  ",
    ",",
    ". ",
    "12",
    " 3 ",
    "ok",
    " a b",
    "밥",
    " 밥 ",
    "(x)",
    "\u3000",
]


def test_auto_does_not_change_a_line_mostly_in_another_script():
    generator = random.Random(0)
    lines = [
        "".join(
            generator.choice(OTHER_SCRIPT_WORDS) + generator.choice(MINORITY_FRAGMENTS)
            for _ in range(generator.randint(1, 30))
        )
        for _ in range(300)
    ]
    for spacer in (SPLITTING_SPACER, JOINING_SPACER):
        assert [spacer.space(line) for line in lines] == lines
        text = "\n밥을먹었다\n".join(lines)
        assert spacer.space(text).split("\n")[::2] == lines
