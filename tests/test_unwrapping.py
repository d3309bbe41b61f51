import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace.unwrapping import split_at_paragraphs
from tests.helpers import assert_cli_error, invoke_cli

WRAPPED = (
    "오늘은 날씨가 좋아서 공\r\n원에 갔다. 저녁에는\r\n친구를 만났다.\r\n\r\n비가 온\r\n다.\r\n"
)
JOINED = "오늘은 날씨가 좋아서 공원에 갔다. 저녁에는 친구를 만났다.\r\n\r\n비가 온다.\r\n"


@pytest.mark.parametrize(
    ("wrapped", "joined"),
    [
        (WRAPPED, JOINED),
        (
            "we walked to the\nriver, a well-\nknown place",
            "we walked to the river, a well-known place",
        ),
        ("今天天气\n很好", "今天天气很好"),
        ("сегодня хорошая\nпогода", "сегодня хорошая погода"),
        ("- 사과를 먹\n  었다\n- 비가 온다", "- 사과를 먹었다\n- 비가 온다"),
        ("비가 온다.\n  날이 갰다.", "비가 온다.\n  날이 갰다."),
        (
            "제목\n오늘은 날씨가 좋아서 친구와 함께 공원에 갔다.",
            "제목\n오늘은 날씨가 좋아서 친구와 함께 공원에 갔다.",
        ),
        ("we went \nhome \nearly", "we went home early"),
        ("", ""),
    ],
)
def test_unwrap(spacer, wrapped, joined):
    assert spacer.unwrap(wrapped) == joined
    assert spacer.unwrap(iter(wrapped.splitlines(keepends=True))) == joined


@pytest.mark.parametrize("dash", ["--", "---", "—", "–", "―"])
@pytest.mark.parametrize("separator", ["", " "])
@pytest.mark.parametrize("dehyphenate", [False, True])
def test_final_dash_is_spaced_alike_on_both_sides(spacer, dash, separator, dehyphenate):
    joined = spacer.unwrap(f"the road was wet{separator}{dash}\nand cold", dehyphenate=dehyphenate)
    assert joined == f"the road was wet{separator}{dash}{separator}and cold"


@pytest.mark.parametrize(
    ("wrapped", "joined"),
    [
        ("the road was wet\n—and cold", "the road was wet—and cold"),
        ("the road was wet\n— and cold", "the road was wet — and cold"),
        ("the road was wet\n-- and cold", "the road was wet -- and cold"),
        ("run it with\n--force to be sure", "run it with --force to be sure"),
    ],
)
def test_initial_dash(spacer, wrapped, joined):
    assert spacer.unwrap(wrapped) == joined


def test_lines_without_terminators(spacer):
    assert spacer.unwrap(WRAPPED.splitlines()) == "\n".join(JOINED.splitlines())
    with pytest.raises(TypeError, match="NoneType"):
        spacer.unwrap(["a", None])


@pytest.mark.slow
@given(st.lists(st.sampled_from(["밥을먹", "었다", "word", " ", "\n", "\r\n", "- ", "\u0301"])))
def test_only_whitespace_changes_and_blocks_match_whole_text(spacer, fragments):
    text = "".join(fragments)
    joined = spacer.unwrap(text)
    assert "".join(joined.split()) == "".join(text.split())
    blocks = [text[: text.rfind("\n") + 1], text[text.rfind("\n") + 1 :]]
    assert "".join(map(spacer.unwrap, split_at_paragraphs(blocks))) == joined


def test_command():
    assert invoke_cli("space", "--unwrap", stdin=WRAPPED.encode()).stdout.decode() == JOINED
    assert_cli_error(invoke_cli("space", "--unwrap", "--format", "srt"), "--unwrap is for text")
