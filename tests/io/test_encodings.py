"""Every file is either decoded to the text that was saved, or rejected."""

import gzip
import io
import random
import sys
import unicodedata

import pytest

import kospace
from kospace.errors import KospaceError
from kospace.io import reading
from tests.helpers import assert_cli_error, invoke_cli

KOREAN = (
    "오늘 아침에는 비가 많이 와서 우산을 들고 출근했다. 배송이 빠르고 포장도 꼼꼼해서 만족합니다. "
    "회의 자료는 금요일까지 보내 주세요. 동생과 함께 시장에서 떡볶이와 순대를 사 먹었어요. "
    "검은색 바지 파란 운동화 겨울 외투 서울 부산 대전 김치찌개 짜장면 탕수육 굿 ㅋㅋㅋ 똠얌꿍"
)
SIMPLIFIED_CHINESE = (
    "今天 早上 下了 大雨， 我们 只好 坐车 去 学校。 这家 商店 的 东西 很 便宜， 服务 也 不错。 "
    "请 在 星期五 之前 把 会议 资料 发给 我。 他 喜欢 听 音乐， 也 经常 去 图书馆 看书。"
)
TRADITIONAL_CHINESE = (
    "今天 早上 下了 大雨， 我們 只好 坐車 去 學校。 這家 商店 的 東西 很 便宜， 服務 也 不錯。 "
    "請 在 星期五 之前 把 會議 資料 發給 我。 他 喜歡 聽 音樂， 也 經常 去 圖書館 看書。"
)
JAPANESE = (
    "今朝は 雨が 降ったので 電車で 会社へ 行きました。 この 店の ラーメンは とても 有名です。"
)
RUSSIAN = "Сегодня утром шёл сильный дождь, поэтому мы поехали на работу автобусом."
ENGLISH = (
    "It’s a café that doesn’t open until ten – or “whenever” the owner’s awake… "
    "We’ll pay £20 for the naïve résumé, and they’re sure it won’t reach 30°C."
)
SUPPORTED_TEXTS = {
    "cp949": KOREAN,
    "gb18030": SIMPLIFIED_CHINESE,
    "cp950": TRADITIONAL_CHINESE,
    "cp1252": ENGLISH,
}
UNSUPPORTED_TEXTS = {
    "shift_jis": JAPANESE,
    "euc_jp": JAPANESE,
    "iso2022_jp": JAPANESE,
    "iso2022_kr": KOREAN.removesuffix("똠얌꿍"),
    "cp1251": RUSSIAN,
}
WORD_TEMPLATES = ["{}", "{} ", "{}\r\n", "7,{},1200\r\n", "Weordered{}atthecounter\n"]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "input.txt"


def decode_content(path, content):
    path.write_bytes(content)
    return reading.read_file(path)


def generate_samples(text, word_counts):
    generator = random.Random(0)
    for word_count in word_counts:
        for template in WORD_TEMPLATES * 6:
            yield "".join(map(template.format, generator.sample(text.split(), word_count)))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("codec", "text"),
    (SUPPORTED_TEXTS | UNSUPPORTED_TEXTS).items(),
    ids=[*SUPPORTED_TEXTS, *UNSUPPORTED_TEXTS],
)
def test_short_and_mixed_samples_are_never_misread(path, codec, text):
    for sample in generate_samples(text, [1, 2, 3, 5, 8]):
        content, error_message = sample.encode(codec), "`encoding`"
        # One or two CJK characters can be valid UTF-8 by chance, and valid UTF-8 is never rejected.
        if not content.isascii() and content.decode(errors="ignore").encode() == content:
            continue
        try:
            assert decode_content(path, content) == sample
        except KospaceError as error:
            error_message = str(error)
        assert "`encoding`" in error_message


@pytest.mark.parametrize("codec", SUPPORTED_TEXTS)
def test_samples_of_a_dozen_words_are_accepted(path, codec):
    for sample in generate_samples(SUPPORTED_TEXTS[codec], [12]):
        assert decode_content(path, sample.encode(codec)) == sample


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        ("cp949", "1\r\n00:00:01,000 --> 00:00:02,000\r\n<i>어디가세요?</i>\r\n"),
        ("cp949", "id,city,size\r\n" + "1,서울,대\r\n2,부산,소\r\n" * 500),
        ("cp949", "The menu is long.\n" * 50_000 + "Try the 김치찌개 or the 비빔밥.\n"),
        ("cp949", "밥을먹었다\n"),
        ("cp949", "어제 친구랑 영화 봣는데 재밌었어"),
        ("cp949", "이름,나이\r\n김철수,30\r\n"),
        ("cp949", "id,text\n1,좋아요\n2,별로예요\n"),
        ("cp949", "김철수\n이영희\n박민수\n"),
        ("cp949", "카카오\n네이버\n"),
        ("cp949", "초코우유\r\n딸기라떼\r\n"),
        (
            "cp949",
            "大韓民國의 주권(主權)은 국민(國民)에게 있고, 모든 權力은 국민으로부터 나온다.",
        ),
        ("cp949", "id,text\n1,ㅋㅋㅋ너무귀여워ㅠㅠ\n2,ㅎㅎ고마워♡"),
        ("cp949", "政府는經濟對策을發表했다\n國會議員選擧가實施된다\n"),
        ("cp949", "똠얌꿍이랑 쌀국수 먹었는데 뭥미 PC방보다 비싸다\n"),
        ("cp949", "a" + KOREAN * 4000),
        ("cp949", f"{KOREAN}\r" * 4000),
        ("gb18030", TRADITIONAL_CHINESE),
        ("gb18030", SIMPLIFIED_CHINESE + "🙂"),
        ("cp950", "這本書的價格是€20，比學校的便宜很多"),
        ("cp1252", "I don’t know\n"),
        ("cp1252", "name,price\r\ncafé,€3\r\n"),
        ("cp1252", "That’s ours.\nTry the Bouclé® range."),
        ("cp1252", "A plain line.\n" * 100 + "“touché”…"),
        ("cp1252", "The 1990–91 season\n"),
        ("cp1252", "Dušan moved to Kraków – a flat of 40 m²\n"),
        ("utf-8", ""),
        ("utf-8", "é"),
        ("utf-8", "\x1b[31mfailed\x1b(B\x1b[m\n"),
        ("utf-8", unicodedata.normalize("NFD", "야구야 " + KOREAN)),
        ("utf-8-sig", "plain"),
        ("utf-16", "굿"),
        ("utf-16", ENGLISH + "🙂"),
        ("utf-32", KOREAN),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_ordinary_files_are_accepted(path, codec, text):
    assert decode_content(path, text.encode(codec)) == text


@pytest.mark.parametrize(
    "text", ["Thesoupwas굿andcheap", "Iordered짬뽕twice", "남\n여\n" * 100], ids=ascii
)
def test_one_or_two_double_byte_characters_are_ambiguous(path, text):
    with pytest.raises(KospaceError, match=r"line 1: .*UTF-8.*`encoding`"):
        decode_content(path, text.encode("cp949"))
    assert reading.read_file(path, "cp949") == text


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"], ids=ascii)
@pytest.mark.parametrize("line_count", [1, 20_000])
@pytest.mark.parametrize(
    "text",
    ["A café", ENGLISH, KOREAN[:40], SIMPLIFIED_CHINESE[:40]],
    ids=["accent", "en", "ko", "zh"],
)
def test_a_stray_byte_in_utf8_is_reported_with_its_line(path, text, line_count, line_end):
    content = (text + line_end).encode() * line_count + "I don’t, she won’t".encode("cp1252")
    with pytest.raises(KospaceError, match=f"line {line_count + 1}: .*0x92.*`encoding`"):
        decode_content(path, content)


@pytest.mark.parametrize("codec", SUPPORTED_TEXTS)
def test_utf8_appended_to_a_large_legacy_file_is_rejected(path, codec):
    line = SUPPORTED_TEXTS[codec] + "\n"
    with pytest.raises(KospaceError, match="`encoding`"):
        decode_content(path, line.encode(codec) * 3000 + line.encode())


@pytest.mark.parametrize("codec", ["cp949", "gb18030", "cp950"])
@pytest.mark.parametrize("suffix", [b"\xb0", b"\xb0\n", b"\x92 "])
def test_a_damaged_legacy_file_is_not_read_as_another_encoding(path, codec, suffix):
    with pytest.raises(KospaceError, match="`encoding`"):
        decode_content(path, SUPPORTED_TEXTS[codec].encode(codec) + suffix)


@pytest.mark.parametrize("stray_bytes", [b"caf\xe9s", b"\xc9\xa1", b"\xa2\xe9"])
def test_cp949_with_bytes_that_only_gb18030_allows_is_not_read_as_chinese(path, stray_bytes):
    with pytest.raises(KospaceError, match="`encoding`"):
        decode_content(path, KOREAN.encode("cp949") + stray_bytes)


@pytest.mark.parametrize("codec", ["cp949", "gb18030", "cp950"])
@pytest.mark.parametrize("stray_line", ["We’rehome", "“Hello”shesaid", "a café here", "naïve"])
@pytest.mark.parametrize(("line_end", "line_count"), [("\n", 2), ("\r", 2), ("\r\n", 2000)])
def test_a_cp1252_line_in_a_double_byte_file_is_reported(
    path, codec, stray_line, line_end, line_count
):
    lines = (SUPPORTED_TEXTS[codec] + line_end).encode(codec) * line_count
    with pytest.raises(KospaceError, match=f"line {line_count + 1}: .*`encoding`"):
        decode_content(path, lines + (stray_line + line_end).encode("cp1252") + lines)


@pytest.mark.parametrize("padding_length", range(3))
def test_a_character_split_between_chunks_is_not_a_stray_byte(path, padding_length):
    text = " " * padding_length + KOREAN + " 가" * 200_000
    assert decode_content(path, text.encode("cp949")) == text


@pytest.mark.parametrize(
    ("codec", "text"),
    [("cp1250", "Včera večer jsme šli přes město"), ("cp1254", "Bugün güzel, teşekkür ederim")],
)
def test_other_latin_code_pages_are_rejected(path, codec, text):
    with pytest.raises(KospaceError, match="`encoding`"):
        decode_content(path, text.encode(codec))


@pytest.mark.parametrize("text", [KOREAN, ENGLISH], ids=["ko", "en"])
def test_utf16_without_a_byte_order_mark_needs_the_option(path, text):
    with pytest.raises(KospaceError, match="`encoding`"):
        decode_content(path, text.encode("utf-16-le"))
    assert reading.read_file(path, "utf-16-le") == text


def test_compressed_files_are_detected_and_rejected_alike(tmp_path):
    path = tmp_path / "corpus.txt.gz"
    assert decode_content(path, gzip.compress(KOREAN.encode("cp949"))) == KOREAN
    with pytest.raises(KospaceError, match="`encoding`"):
        decode_content(path, gzip.compress(JAPANESE.encode("shift_jis")))


def test_an_ambiguous_dictionary_is_rejected(path):
    path.write_bytes("쫄면\n".encode("cp949"))
    with pytest.raises(KospaceError, match="save it as UTF-8"):
        kospace.Spacer(dictionary=path)


@pytest.mark.parametrize(
    "command", [["space", "--in-place"], ["clean", "tweets", "-o", "out.txt"], ["evaluate"]]
)
def test_commands_reject_an_ambiguous_file_and_leave_it_unchanged(path, command, monkeypatch):
    monkeypatch.chdir(path.parent)
    content = "Thesoupwas굿andcheap\n".encode("cp949")
    path.write_bytes(content)
    result = invoke_cli(*command, path)
    assert_cli_error(result, "--encoding")
    assert path.read_bytes() == content


@pytest.mark.parametrize("mode", ["--in-place", "--diff", "--check"])
def test_rare_syllable_in_english_is_not_split_as_cp1252(path, mode):
    content = b"Hesaidthat\x94Thenwewenthome\n"
    assert content.decode("cp949") == "Hesaidthat봗henwewenthome\n"
    path.write_bytes(content)
    assert_cli_error(invoke_cli("space", mode, path), "cp1252 and cp949", "--encoding")
    assert path.read_bytes() == content
    assert b"\x94T" in invoke_cli("space", "--encoding", "cp949", path).stdout
    assert b"\x94 T" in invoke_cli("space", "--encoding", "cp1252", path).stdout


@pytest.mark.parametrize("codec", ["cp949", "cp932", "gb18030", "cp950"])
def test_no_edit_splits_a_lone_double_byte_character(path, codec):
    rejected_count = 0
    for lead_byte in b"\x85\x91\x92\x93\x94\x96\x97\xe0\xe9":
        character = bytes([lead_byte]) + b"i"
        if len(character.decode(codec, "replace")) != 1:
            continue
        path.write_bytes(b"Thesoupwas%bandcheap\n" % character)
        with (
            pytest.raises(KospaceError, match="`encoding`"),
            reading.open_text(path, None) as stream,
        ):
            stream.encode_respaced(" ".join("".join(stream)))
        rejected_count += 1
    assert rejected_count


@pytest.mark.parametrize(
    "expected",
    [
        "I·don’t·know·what·she’s·doing\n",  # valid CP949, but no space falls inside a character
        "“The·café·is·closed,”·she·said.·“Sorry.”\n",
        "“Come·here”·she·said\n“Not·now”·he·said\n",  # valid CP932
        f"{ENGLISH}\nThe·café·is·closed\n",
    ],
)
def test_cp1252_english_is_spaced(path, expected):
    path.write_bytes(expected.replace("·", "").encode("cp1252"))
    assert invoke_cli("space", path).stdout.decode("cp1252") == expected.replace("·", " ")


def test_the_model_does_not_affect_detection(path):
    path.write_bytes("김치찌개와 비빔밥\nseeyoulater\n".encode("cp949"))
    assert invoke_cli("space", "--in-place", "--model", "en", path).returncode == 0
    assert path.read_bytes() == "김치찌개와 비빔밥\nsee you later\n".encode("cp949")


def test_iso2022_in_a_pipe_is_rejected():
    result = invoke_cli("space", stdin=b"ok\n" + "밥을먹었다\n".encode("iso2022_kr"))
    assert_cli_error(result, "line 2: ", "--encoding")


def test_a_stateful_codec_writes_its_header_once():
    content = "첫째 줄\n둘째 줄".encode("iso2022_kr")
    stream = reading.TextStream(io.BytesIO(content), "iso2022_kr", "sample")
    assert b"".join(map(stream.encode_text, stream)) == content


def test_closed_standard_input_is_an_error(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(KospaceError, match="standard input is closed"):
        list(reading.read_blocks(reading.STDIO_PATH, None))
