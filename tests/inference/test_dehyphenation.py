"""Hyphens at the ends of wrapped lines. `/` marks a line break in the inputs."""

import re
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace.unwrapping import split_at_paragraphs
from tests.helpers import assert_cli_error, invoke_cli

TEMPLATE = "we wrote about the {} in our notes"


def wrap_fragment(fragment: str) -> str:
    return TEMPLATE.format(fragment.replace("/", "\n"))


@pytest.mark.parametrize(
    "fragment",
    [
        *["govern-/ment", "Parlia-/ment", "INTRO-/DUCTION", "vend-/or", "com-/mand", "dem-/and"],
        *["pho-/to", "data-/base", "Mc-/Donald", "oﬃ-/cials", "ré-/sumé", "govern-/ment's"],
        *["govern\u2010/ment", "govern\xad/ment", "govern-  /  ment", "govern\xad /ment"],
        *["non-govern-/ment", "Vrondel-/quist", "пра-/вительство"],
        unicodedata.normalize("NFD", "ré-/sumé"),
    ],
)
def test_discretionary_hyphen_is_removed(spacer, fixer, fragment):
    expected = TEMPLATE.format(re.sub("[-\u2010\xad] */ *", "", fragment))
    for instance in (spacer, fixer):
        assert instance.unwrap(wrap_fragment(fragment), dehyphenate=True) == expected


@pytest.mark.parametrize("dehyphenate", [False, True])
@pytest.mark.parametrize(
    "fragment",
    [
        *[
            "long-/term",
            "self-/aware",
            "state-of-/the-art",
            "face-/to-face",
            "X-/ray",
            "1990-/1995",
        ],
        *["COVID-/19", "12-/month", "Franco-/Prussian", "DNA-/binding", "Vrondel-/Quist"],
        *["high\u2010/quality", "www.acme-/widgets.com"],
    ],
)
def test_lexical_hyphen_stays(spacer, fixer, fragment, dehyphenate):
    expected = TEMPLATE.format(fragment.replace("/", ""))
    for instance in (spacer, fixer):
        assert instance.unwrap(wrap_fragment(fragment), dehyphenate=dehyphenate) == expected


@pytest.mark.parametrize("dehyphenate", [False, True])
@pytest.mark.parametrize(
    "fragment",
    [
        *["short-/and long-term", "left-/or right-handed", "over-/or underestimates"],
        *["two-/to three-fold", "2-/and 3-year", "short- /and long-term", "rule -/a new one"],
    ],
)
def test_suspended_hyphen_and_dash_keep_their_space(spacer, fixer, fragment, dehyphenate):
    expected = TEMPLATE.format(re.sub(" ?/", " ", fragment))
    for instance in (spacer, fixer):
        assert instance.unwrap(wrap_fragment(fragment), dehyphenate=dehyphenate) == expected


def test_fix_keeps_a_suspended_hyphen_in_a_short_line(fixer):
    assert fixer.space("intra- and extracellular") == "intra- and extracellular"


@pytest.mark.parametrize("fragment", ["govern-/ment", "dem-/and", "govern\xad/ment"])
def test_hyphen_stays_by_default(spacer, fragment):
    assert spacer.unwrap(wrap_fragment(fragment)) == TEMPLATE.format(fragment.replace("/", ""))


@pytest.mark.parametrize(
    "text", ["a govern-ment and a govern\xadment", "it is up to the govern-\n\nment"]
)
def test_other_hyphens_stay(spacer, text):
    assert spacer.unwrap(text, dehyphenate=True) == text


@pytest.mark.parametrize("word", ["co-operate", "cooperate"])
def test_spelling_in_the_same_paragraph_decides(spacer, word):
    joined = spacer.unwrap(f"we {word} if you co-\noperate with us as well", dehyphenate=True)
    assert joined == f"we {word} if you {word} with us as well"


def test_text_without_spaces(spacer):
    text = "thegovernmenthasalong-\ntermplanforthedevelop-\nmentofthewholecountry"
    expected = "the government has a long-term plan for the development of the whole country"
    assert spacer.unwrap(text, dehyphenate=True) == expected


def test_hyphen_continues_a_short_line(spacer):
    text = "the govern-\n   ment has announced a plan for all of the schools"
    assert spacer.unwrap(text, dehyphenate=True).startswith("the government has")


@pytest.mark.slow
@given(st.lists(st.sampled_from([*"-\xad \n\nﬁ1가\u0301", "-\n", "\xad\n", "and", "co", "Ment"])))
def test_only_final_hyphens_are_removed_and_blocks_match_whole_text(spacer, fragments):
    text = "".join(fragments)
    joined = spacer.unwrap(text, dehyphenate=True)
    pattern = re.sub(r"\s", "", re.sub(r"([-\xad])(?= *\n)", r"\1?", text))
    assert re.fullmatch(pattern, "".join(joined.split()))
    blocks = split_at_paragraphs(text.splitlines(keepends=True))
    assert "".join(spacer.unwrap(block, dehyphenate=True) for block in blocks) == joined


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        ("cp950", b"\xa2\xcc\xa4\x51"),  # the two codes of one character
        ("big5", b"\xa2\xcc\xa4\x51"),
        ("cp949", "한글".encode("cp949")),
        ("cp1252", b"caf\xe9"),
    ],
)
def test_command_keeps_the_other_bytes(encoding, word):
    text = b"%b is a govern-\r\nment word for the long-\r\nterm plan of %b\r\n\r\n" % (word, word)
    result = invoke_cli("space", "--dehyphenate", "--encoding", encoding, stdin=text * 2)
    expected = text.replace(b"n-\r\n", b"n").replace(b"-\r\n", b"-")
    assert result.stdout == expected * 2


def test_command_prints_a_diff():
    result = invoke_cli("space", "--dehyphenate", "--diff", stdin=b"the govern-\nment\n")
    assert result.stdout.endswith(b"@@ -1,2 +1,1 @@\n-the govern-\n-ment\n+the government\n")


def test_command_rejects_other_formats():
    result = invoke_cli("space", "--dehyphenate", "--format", "srt")
    assert_cli_error(result, "--dehyphenate is for text")
