import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace.cleaning.tweets import TweetCleaner
from tests.helpers import assert_cli_error, invoke_cli


def clean_tweets(*tweets, **options):
    return list(TweetCleaner({"summer", "Rain"}.__contains__, **options).clean_items(tweets))


@pytest.mark.parametrize(
    ("tweet", "expected"),
    [
        ("RT @some_one: Nice day, isn't it?", "Nice day, isn't it?"),
        ("So true RT @a: go home via @b", "So true go home"),
        (".@a @b: Thanks @c! Mail me@example.net", "Thanks! Mail me@example.net"),
        ("Look https://example.net/a?b=1 and www.example.net pic.twitter.com/x1", "Look and"),
        ("This #summer has #Rain #sowetoutside#summer", "This summer has Rain summer"),
        ("C# is #1 &amp;amp; &lt;3 it&#39;s R&D &copy=2", "C# is #1 & <3 it's R&D &copy=2"),
        ("Wait… the ART show is wonderf…", "Wait… the ART show is"),
    ],
)
def test_metadata_is_removed(tweet, expected):
    assert clean_tweets(tweet) == [expected]


def test_duplicate_and_empty_tweets_are_dropped():
    assert clean_tweets("Good day!", "RT @a: good day http://t.co/1", "@a #xyz 🙂", "") == [
        "Good day!"
    ]


def test_paper_alphabet():
    assert clean_tweets("It's 5 O'Clock, café!", paper_alphabet=True) == ["it#s 5 o#clock# caf##"]


@given(st.lists(st.sampled_from([*"@#&; \t…:", "RT", "amp", "summer", "#10", "http://a"])))
def test_output_has_normalized_whitespace(fragments):
    for line in clean_tweets("".join(fragments)):
        assert line == " ".join(line.split())
        assert "\0" not in line


def test_command_cleans_tweets(tmp_path):
    path = tmp_path / "raw.txt"
    path.write_bytes(
        "@a A #beautiful café #whatadaythiswas\r\nA beautiful café\r\n".encode("utf-16")
    )
    result = invoke_cli("clean", "tweets", path)
    assert result.stdout.decode() == "A beautiful café\n"
    assert result.stderr == b"tweets kept: 1; dropped: mention 1, hashtag 1, duplicate 1\n"
    assert (
        invoke_cli("clean", "tweets", "--paper-alphabet", stdin=b"Hi, You").stdout == b"hi# you\n"
    )
    assert_cli_error(invoke_cli("clean", "tweets", path, "-o", path), "also an input")
    table = b'id,text\n1,"@a Hi,\n""you"""\n'
    arguments = ["clean", "tweets", "--format", "csv"]
    assert invoke_cli(*arguments, "--column", "text", stdin=table).stdout == b'Hi, "you"\n'
    assert_cli_error(invoke_cli(*arguments, stdin=table), "'id', 'text'")
    assert_cli_error(invoke_cli("clean", "tweets", tmp_path / "absent"), "absent: No such file")
