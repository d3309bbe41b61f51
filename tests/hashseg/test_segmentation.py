import itertools
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hashseg
import hashseg.cli
from tests.helpers import assert_cli_error, invoke_cli

FRAGMENTS = [
    *"#_ '.2é\n\u0301\ud800",
    "sunny",
    "Day",
    "NASA",
    "맛집",
    "추천",
    "Мир",
    "🙂",
    "http://a.io/",
]
tag_strategy = st.lists(st.sampled_from(FRAGMENTS) | st.characters(), max_size=12).map("".join)


def invoke_hashseg(*arguments, stdin=b""):
    return invoke_cli(*arguments, stdin=stdin, program=hashseg.cli.main)


def remove_separators(text):
    return "".join(text.split()).translate(dict.fromkeys(map(ord, "#＃_＿")))


@pytest.mark.parametrize(
    "expected",
    [
        *["rainy day in the park", "Clean Up Our Rivers", "ALWAYS BE KIND", "im so tired"],
        *["Ask The FBI About It", "iPhone", "McDonalds", "YouTube", "definately", "summer 2031"],
        *["read HTTP Header", "XML Parser Factory", "max retry count", "don't give in"],
        *["오늘의 점심 메뉴", "i love 비빔밥", "Новый Год", "北京烤鸭", "crème brûlée day", "C#"],
    ],
)
def test_segment(expected):
    assert hashseg.segment("#" + expected.replace(" ", "")) == expected


@pytest.mark.parametrize(
    ("tag", "expected"),
    [
        *[("", ""), ("#", ""), (" ## ", ""), ("#_", ""), ("＃sunnyday", "sunny day")],
        *[("MAX_BUFFERSIZE", "MAX BUFFER SIZE"), ("#sun#sea", "sun sea"), (" #a__b\n", "a b")],
        *[("#C#", "C#"), ("##sun##_sea\u3000＿", "sun sea")],
    ],
)
def test_hash_signs_and_underscores(tag, expected):
    assert hashseg.segment(tag) == expected


def test_domain_name_keeps_its_prefix_and_suffix():
    expected = [
        *["experts exchange.com", "choose spain.co.uk/about us", "BEST HOMES.REALESTATE"],
        *["www2.my shop.com", "https://www.my files.localnet:8080", "xn--bcher-kva.de"],
        *["foo.bar Baz", "user.get name", "path.to Int"],
    ]
    tags = [text.replace(" ", "") for text in expected]
    assert list(hashseg.segment_many(tags)) == list(map(hashseg.segment, tags)) == expected


@pytest.mark.slow
@given(st.lists(tag_strategy, max_size=6))
def test_only_spaces_change_and_batch_matches_single_calls(batch):
    outputs = list(hashseg.segment_many(batch))
    assert outputs == [hashseg.segment(tag) for tag in batch]
    assert list(map(remove_separators, outputs)) == list(map(remove_separators, batch))
    assert all(output == " ".join(output.split()) for output in outputs)


@pytest.mark.slow
@given(tag_strategy, tag_strategy)
def test_alternatives_are_ranked_and_start_with_segment_output(tag, context):
    alternatives = hashseg.alternatives(tag, 4, context=context)
    assert alternatives[0].text == hashseg.segment(tag, context)
    assert len({alternative.text for alternative in alternatives}) == len(alternatives) <= 4
    assert [alternative.score for alternative in alternatives] == sorted(
        (alternative.score for alternative in alternatives), reverse=True
    )


def test_alternatives_consist_of_words():
    assert {"not here", "no there"} <= {text for text, _ in hashseg.alternatives("#nothere", 3)}


def test_segment_many_is_lazy():
    infinite_tags = (f"#day{index}" for index in itertools.count(10))
    assert list(itertools.islice(hashseg.segment_many(infinite_tags), 2)) == ["day 10", "day 11"]


def test_very_long_tag():
    words = "we walked along the river until it was dark " * 3000
    assert hashseg.segment(words.replace(" ", ""), context="the river") == words.strip()


@pytest.mark.parametrize("value", [3, b"tag", ["tag"]])
def test_non_text_is_rejected(value):
    for function in (hashseg.segment, hashseg.alternatives, hashseg.expand):
        with pytest.raises(TypeError, match=type(value).__name__):
            function(value)
    with pytest.raises(TypeError, match=type(value).__name__):
        list(hashseg.segment_many(["#fine", value]))


@pytest.mark.parametrize("missing", [None, float("nan")])
def test_missing_values_pass_through(missing):
    assert hashseg.segment(missing) is hashseg.expand(missing) is missing
    assert hashseg.segment("#sunnyday", context=missing) == "sunny day"
    results = list(hashseg.segment_many([missing, "#sunnyday", missing]))
    assert results == [missing, "sunny day", missing]


@pytest.mark.parametrize(
    ("tweet", "expected"),
    [
        ("오늘은 #한·미·일 회담", "오늘은 한·미·일 회담"),
        ("#초·중학생을위한수업", "초·중학생을 위한 수업"),
        ("#서울·#부산", "서울·부산"),
        ("#https://example.org/x", "#https://example.org/x"),
    ],
)
def test_expand_finds_the_end_of_a_tag_as_twitter_text_does(tweet, expected):
    assert hashseg.expand(tweet) == expected


def test_segment_many_rejects_a_single_string():
    with pytest.raises(TypeError, match="iterable of tags"):
        hashseg.segment_many("#sunnyday")


@pytest.mark.parametrize(
    ("tweet", "expected"),
    [
        ("My parcel is not here yet #nothere", "not here"),
        ("Here? No, there, by the door #nothere", "no there"),
        ("Well played, Tamsworth! #tamsworthforever", "tamsworth forever"),
    ],
)
def test_context_disambiguates_tag(tweet, expected):
    text, tag = tweet.split("#")
    assert hashseg.segment(tag, context=tweet) == expected
    assert hashseg.expand(f"#sunnyday\n{tweet}") == f"sunny day\n{text}{expected}"


@pytest.mark.parametrize(
    ("tweet", "expected"),
    [
        ("Off we go  #roadtrip!\r\n", "Off we go  road trip!\r\n"),
        ("#sun#sea#GoodTimes (#first_day)", "sun sea Good Times (first day)"),
        ("tothe beach #1#sunnyday", "tothe beach #1 sunny day"),
        ("좋다 #오늘의점심", "좋다 오늘의 점심"),
    ],
)
def test_expand(tweet, expected):
    assert hashseg.expand(tweet) == expected


@pytest.mark.parametrize(
    "tweet",
    [
        *["C# and F#minor", "we are #1, not #2nd", "it&#39;s &#x27;", "#️⃣ # #", "colour #ff00aa"],
        *["https://example.net/page#partone", "example.net/#newpage", '<a href="#backtotop">'],
    ],
)
def test_expand_preserves_non_hashtags(tweet):
    assert hashseg.expand(tweet) == tweet


@given(tag_strategy)
def test_expand_keeps_every_other_character(tweet):
    assert remove_separators(hashseg.expand(tweet)) == remove_separators(tweet)


def test_dictionary_overrides_model(tmp_path):
    assert hashseg.segment("#ilovemoonriver", dictionary=["moonriver"]) == "i love moonriver"
    assert hashseg.expand("a #football", dictionary=["foot ball"]) == "a foot ball"
    (tmp_path / "names.txt").write_text("MoonRiver\n")
    assert (
        invoke_hashseg("--dict", tmp_path / "names.txt", "MoonRiverFans").stdout
        == b"MoonRiver Fans\n"
    )


def test_command():
    assert invoke_hashseg("#sunnyday", "#", "readFile").stdout == b"sunny day\n\nread File\n"
    stdin = "\ufeff#sunnyday\r\n\r\n#오늘의점심".encode()
    assert invoke_hashseg(stdin=stdin).stdout.decode() == "\ufeffsunny day\r\n\r\n오늘의 점심"
    assert (
        invoke_hashseg("--expand", stdin=b"C# is #myfirstlove\n").stdout == b"C# is my first love\n"
    )
    assert_cli_error(invoke_hashseg(stdin=b"ok\n\xff"), "line 2", "--encoding")
    assert_cli_error(invoke_hashseg("--dict", "absent.txt", "tag"), "absent.txt")


@pytest.mark.slow
def test_package_runs_as_a_module():
    output = subprocess.check_output([sys.executable, "-m", "hashseg", "#sunnyday"], timeout=120)
    assert output == b"sunny day\n"
