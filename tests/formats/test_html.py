"""HTML: which text is spaced, and that the markup parses as before."""

import lxml.etree
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace.formats import html_document
from kospace.formats.html_document.templates import find_templates
from kospace.formats.markup import iter_plain_texts
from tests.formats.helpers import EXTREME_SPACERS, assert_spaced, space_document
from tests.helpers import invoke_cli

PROTECTED_TAGS = ["script", "style", "pre", "code", "kbd", "samp", "textarea", "math", "svg"]


def read_texts(source):
    chunks = html_document.read_html_chunks(source, "sample")
    return [text for chunk in chunks for text in iter_plain_texts(chunk)]


@pytest.mark.parametrize(
    "sample",
    [
        "",
        "<!DOCTYPE html>\r\n<title>밥을·먹었다</title>\r\n<P CLASS=a>비가·온다",
        "<p>오늘은·<b>날씨가</b>·좋다</p>",
        '<p>오늘은·날<a href="?a=1&b=2" title="밥을먹었다>">씨가·좋</a>다</p>',
        "<td>밥을</td><td>먹었다<br>비가·온다</td>",
        "<p>밥을<!-- 비가온다 <b> -->·먹었다</p>",
        "<p>&#48165;을·먹었다&nbsp;비가·온다</p>",
        "<p>먼저·<code>밥을먹었다</code>를·실행한다</p>",
        "<pre><pre>밥을먹었다</pre>밥을먹었다</pre>비가·온다",
        "<p><ruby>밥<rp>(<rt>비가온다<rp>)</ruby>을·먹었다</p>",
        "<svg><style/><text>밥을먹었다</text></svg>비가·온다",
        "<script/>'밥을먹었다<pre>'</script>비가·온다",
        "<script><!-- write('<script></script>밥을먹었다') --></script>비가·온다",
        "<script><!-- 밥을먹었다</script>비가·온다",
        '<?xml version="1.0"?><script src="a.js"/><p>비가·온다<![CDATA[밥을먹었다]]></p>',
        "<p>비가·온다</p><a title='밥을먹었다",
        "<p>비가·온다</p><!-- 밥을먹었다",
    ],
)
def test_text_is_spaced_around_markup(sample):
    assert_spaced(sample, "html")


@pytest.mark.parametrize("tag", PROTECTED_TAGS)
def test_protected_element_is_unchanged(tag):
    assert_spaced(f"<{tag.upper()}>밥을먹었다<b>밥을먹었다</b></{tag} ><p>비가·온다", "html")


@pytest.mark.parametrize(
    "template",
    [
        "{{ _('밥을먹었다') }}",
        "{{{밥을먹었다}}}",
        "{{!-- }} 밥을먹었다 --}}",
        "{% if a > '밥을먹었다' %}",
        "{# 밥을먹었다 #}",
        "<%= a > '밥을먹었다' %>",
        "<?php echo $a->b, '밥을먹었다' ?>",
        "${ f({a: 1}) + '밥을먹었다' }",
        "<input <?= $checked ?> title='밥을먹었다'>",
        "<{{ tag }} title='밥을먹었다'>",
        "<pre{% if a %} id=a{% endif %}>밥을먹었다</pre>",
        "{{ <a title='}} 밥을먹었다'>",
        "<script>a = '{{'</script><p>비가·온다</p><script>b = '}}'</script>",
    ],
)
def test_template_syntax_is_unchanged(template):
    assert_spaced(f"<p>비가·온다</p>{template}<p>비가·온다</p>", "html")


def test_php_block_may_end_with_the_file():
    assert_spaced("<p>비가·온다</p><?php $a->b('밥을먹었다');", "html")


@pytest.mark.parametrize(
    "source",
    [
        *("< b>", "< /b>", "< !-- a", "& amp;", "&am p;", "&noti n;", "& #65;", "&# 65;", "] ]>"),
        *("{ {a}}", "{{a} }", "{ % a %}", "$ {a}", "<title></ti tle>", "<title></title밥을>"),
    ],
)
@pytest.mark.parametrize("spacer", EXTREME_SPACERS)
def test_edit_creates_no_markup(source, spacer):
    source = f"가나다라{source}"
    result = space_document(source, "html", spacer)
    assert describe_tree(result) == describe_tree(source)
    assert not list(find_templates(result))
    assert "]]>" not in result


def test_corpus_has_the_text_of_each_block():
    source = "<title>a<b>c</title>\n<p>a<b>c<p>a &lt; b < c<pre>code</pre>"
    assert read_texts(source) == ["a<b>c", "ac", "a < b < c"]


def test_unclosed_protected_element_is_reported(tmp_path, caplog):
    path = tmp_path / "page.html"
    path.write_text("<p>비가온다\n<pre>밥을먹었다", "utf-8")
    result = invoke_cli("space", path)
    assert result.stdout.decode() == "<p>비가 온다\n<pre>밥을먹었다"
    assert "line 2: <pre> is never closed" in caplog.text


def test_result_does_not_depend_on_chunk_length(monkeypatch):
    monkeypatch.setattr(html_document, "_CHUNK_LENGTH", 20)
    assert_spaced("<p>오늘은·<b>날씨가</b>·좋다</p>\n" * 5, "html")


@pytest.mark.slow
@pytest.mark.parametrize(
    "unit",
    ["<b>", "<pre>", "<", "<a ", "<!--", "</", "{{", "${", "<%", "<{{a}}", "&a", "&#1", " ", "9"],
)
def test_repetitive_input_is_parsed(unit):
    """A quadratic or recursive parser would not finish."""
    source = "a&#" + unit * 50_000
    chunks = html_document.read_html_chunks(source, "sample")
    assert "".join(chunk.source for chunk in chunks) == source


def describe_tree(source):
    """Return what libxml2 parses, without the spaces of unprotected text."""
    events = []

    class Target:
        def __init__(self):
            self.open_tags = []

        def start(self, tag, attributes):
            self.open_tags.append(tag)
            events.append((tag, dict(attributes)))

        def end(self, tag):
            self.open_tags.pop()

        def data(self, text):
            is_protected = not set(self.open_tags).isdisjoint(PROTECTED_TAGS)
            events.extend(text if is_protected else text.replace(" ", ""))

        def comment(self, text):
            events.append(("comment", text))

        def close(self):
            pass

    lxml.etree.fromstring(f"<body>{source}", lxml.etree.HTMLParser(target=Target()))
    return events


TOKENS = [
    *"   \n<>&;/=\"'{}%#$!?",
    *("밥을먹었다", "날 씨", "seeyou", "amp", "b", "title", "&amp;", "&not", "&#", "65", "</"),
    *("<b>", "</b>", "<p>", "<a title='", "<!--", "-->", "{{", "}}", "<?", "?>", "<rt>"),
    *(f"<{slash}{tag}>" for tag in ("script", "code", "title", "textarea") for slash in ("", "/")),
]


@pytest.mark.slow
@given(st.lists(st.sampled_from(TOKENS), max_size=30).map("".join))
def test_independent_parser_finds_the_same_markup(source):
    for spacer in EXTREME_SPACERS:
        result = space_document(source, "html", spacer)
        assert result.replace(" ", "") == source.replace(" ", "")
        assert describe_tree(result) == describe_tree(source)
        before, after = (
            [text[start:end] for start, end in find_templates(text)] for text in (source, result)
        )
        assert after == before
