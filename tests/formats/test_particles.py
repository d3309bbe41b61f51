"""With `fix`, a particle is attached to the markup before it. Other spaces beside markup stay."""

import pytest

from tests.formats.helpers import EXTREME_SPACERS, SPACER, space_document


@pytest.mark.parametrize(
    ("file_format", "sample"),
    [
        ("markdown", "**저장**␣을"),
        ("markdown", "[저장](url)␣에서는"),
        ("markdown", "`main`␣를"),
        ("markdown", "**`main`** 버튼"),
        ("markdown", "**저장** 버튼"),
        ("markdown", "_저장_ 을"),
        ("markdown", '**"저장"** 을'),
        ("markdown", "https://example.com/a 를"),
        ("markdown", "**https://example.com/a** 를"),
        ("markdown", "$x$ 를"),
        ("html", "<b>저장</b>␣을"),
        ("html", "<code>main</code>␣를"),
        ("html", "저장 <!-- note --> 을"),
        ("html", "{{ name }} 을"),
        ("srt", "1\n00:00:01,000 --> 00:00:02,000\n<i>저장</i>␣을"),
    ],
)
def test_only_marked_space_is_removed(file_format, sample):
    source = sample.replace("␣", " ")
    assert space_document(source, file_format, EXTREME_SPACERS[1]) == sample.replace("␣", "")
    assert space_document(source, file_format, SPACER) == source
