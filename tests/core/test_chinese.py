import pytest
from hypothesis import given
from hypothesis import strategies as st

import kospace
from tests.helpers import invoke_cli

FULL_WIDTH_TABLE = {
    code: code + 0xFEE0
    for code in b"0123456789.ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
}


@pytest.fixture(scope="module")
def chinese_spacer():
    return kospace.Spacer("zh")


@pytest.mark.parametrize(
    "expected",
    [
        "我们 明天 一起 去 北京 。",
        "我們 明天 一起 去 北京 。",
        "这 款 iPhone15 的 重量 是 171.5 克 。",
        "请 连接 Wi-Fi 后 访问 https://example.com/a?b=1 查看 结果 。",
        "他 在 New York 工作 了 3 年 。",
    ],
)
def test_words(chinese_spacer, expected):
    text = expected.replace(" ", "").replace("NewYork", "New York")
    assert chinese_spacer.space(text) == expected
    assert [text[word.start : word.end] for word in chinese_spacer.words(text)] == expected.split()


@pytest.mark.parametrize("text", ["气温从12.5度升到了30度", "他在2019年加入NBA球队", "用GPS和mp3"])
def test_full_width_matches_half_width(chinese_spacer, text):
    assert chinese_spacer.probabilities(
        text.translate(FULL_WIDTH_TABLE)
    ) == chinese_spacer.probabilities(text)


@given(st.text("abXY12 ,.!'()가나かなéж\n"), st.booleans())
def test_text_without_chinese_is_unchanged(text, fix):
    assert kospace.space(text, model="zh", fix=fix) == text


def test_rare_characters_and_variation_selectors_are_preserved(chinese_spacer):
    text = "𠮷田和葛\U000e0100城去了𩸽鱼店☺\ufe0f"
    output = chinese_spacer.space(text)
    assert output.replace(" ", "") == text
    assert " " in output
    assert " \U000e0100" not in output
    assert " \ufe0f" not in output


def test_dictionary_joins_and_splits(tmp_path):
    (tmp_path / "names.txt").write_bytes("月亮鲜送\n北 京".encode("gb18030"))
    output = kospace.space(
        "我在北京用过月亮鲜送的服务", model="zh", dictionary=tmp_path / "names.txt"
    )
    assert " 北 京 " in output
    assert " 月亮鲜送 的 " in output


@pytest.mark.parametrize("encoding", ["gb18030", "big5", "utf-16"])
def test_file_keeps_its_encoding(tmp_path, encoding):
    expected = "我們 明天 一起 去 北京 。\r\n他們 喜歡 音樂 。\r\n"
    (tmp_path / "a.txt").write_bytes(expected.replace(" ", "").encode(encoding))
    result = invoke_cli("space", "--model", "zh", tmp_path / "a.txt")
    assert (result.stdout, result.stderr) == (expected.encode(encoding), b"")


@pytest.mark.parametrize(
    ("text", "notice_count"),
    [("今天天气很好\n" * 2, 1), ("大韓民國 만세", 0), ("東京に行きます", 0)],
)
def test_auto_preserves_chinese_and_prints_one_notice(text, notice_count):
    result = invoke_cli("space", stdin=text.encode())
    assert (result.stdout.decode(), result.stderr.count(b"--model zh")) == (text, notice_count)


def test_dictionary_entry_takes_no_suffix():
    words = kospace.Spacer("zh", dictionary=["云然后相"]).words("他们在云然后相会")
    assert [word.text for word in words][-2:] == ["云然后相", "会"]
