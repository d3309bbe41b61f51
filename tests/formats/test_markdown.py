"""In the samples, `·` is a space that is missing from the input and expected in the output."""

import pickle
import random
import re
from collections.abc import Callable, Iterable, Iterator

import pytest
from markdown_it import MarkdownIt
from markdown_it.token import Token

import kospace
from kospace.formats import markdown
from kospace.formats.markdown import iter_markdown_chunks, verification
from kospace.formats.markdown.blocks import MAX_NESTING_DEPTH, BlockTree, parse_blocks
from kospace.formats.markup import iter_plain_texts, space_fields
from tests.helpers import ROOT

type SpaceMany = Callable[[list[str]], Iterable[str]]

GITHUB_OPTIONS = {"alerts": True, "strikethrough_single_tilde": True, "tasklists": True}
PARSERS = [
    MarkdownIt("commonmark", options).enable(["table", "strikethrough"])
    for options in ({}, GITHUB_OPTIONS)
]
GAP = re.compile(r"(?<=\S) *(?=\S)")
LINE_ENDS = ["\n", "\r\n", "\r"]


def space_markdown(source: str, space_many: SpaceMany) -> str:
    chunks = pickle.loads(pickle.dumps(list(iter_markdown_chunks(source, "docs/guide.md"))))
    assert "".join(chunk.source for chunk in chunks) == source
    return "".join(space_fields(chunk, space_many) for chunk in chunks)


def assert_spaced(sample: str, space_many: SpaceMany) -> None:
    assert space_markdown(sample.replace("·", ""), space_many) == sample.replace("·", " ")


def insert_all_spaces(texts: list[str]) -> list[str]:
    return [GAP.sub(" ", text) for text in texts]


def remove_all_spaces(texts: list[str]) -> list[str]:
    return [GAP.sub("", text) for text in texts]


def split_hangul(texts: list[str]) -> list[str]:
    return [re.sub("(?<=[가-힣])(?=[가-힣])", " ", text) for text in texts]


def create_random_spacer(generator: random.Random) -> SpaceMany:
    probability = generator.choice([0.1, 0.5, 1])

    def toggle_gap(gap: re.Match[str]) -> str:
        return " " * (not gap[0]) if generator.random() < probability else gap[0]

    return lambda texts: [GAP.sub(toggle_gap, text) for text in texts]


def flatten_tokens(tokens: list[Token]) -> Iterator[object]:
    """Yield all that is rendered, without the spaces in text."""
    for token in tokens:
        if token.type == "text":
            yield from token.content.replace(" ", "")
        else:
            content = None if token.type in ("inline", "image") else token.content
            yield token.type, token.tag, token.attrs, token.info, token.hidden, content
            yield from flatten_tokens(token.children or [])


def assert_same_structure(source: str, result: str) -> None:
    assert result.replace(" ", "") == source.replace(" ", "")
    for parser in PARSERS:
        expected = list(flatten_tokens(parser.parse(source)))
        assert list(flatten_tokens(parser.parse(result))) == expected, (source, result)


@pytest.mark.parametrize("line_end", LINE_ENDS)
@pytest.mark.parametrize(
    "sample",
    [
        '3.**밥을**·먹었다\n\n+“비가·온다”\n\n###"See·you·later"\n\n## 비가·온다##',
        "어제는**밥을·먹었다(많이)**그래서·좋다",
        "See·you·&longrightarrow;·later",
        "- [x] 밥을·먹었다\n- [ ] 비가·온다\n\n> [!WARNING]\n> 비가·온다\n> ~~밥을·먹었다~~",
        "| 밥을·먹었다 | `그대로\\|둔다` |\n|:-|-:|\n| 비가·온다 | 비가·온다 |",
        "비가·온다[^출처와근거]\n\n[^출처와근거]: 밥을·먹었다\n\n    비가·온다",
        "![밥을·먹었다](그림/밥을먹었다.png)",
        "[비가·온다]\n\n[밥을먹었다]\n\n[밥을먹었다]: /url",
        "[밥을·먹었다][비가온다]\n\n[비가온다]: /url '밥을먹었다'",
        "회의는·10:30:45에·끝났다",
        "경로는 $HOME/$USER 에·있다",
        "사과는 $5 이고·배는 $10 이다",
        "https://example.com에서·밥을·먹었다",
        "비가·온다 (https://example.com/비가온다) 밥을·먹었다",
    ],
)
def test_model_spaces_only_prose(sample: str, line_end: str, spacer: kospace.Spacer) -> None:
    assert_spaced(sample.replace("\n", line_end), spacer.space_many)


@pytest.mark.parametrize(
    "sample",
    [
        "-가·나",
        "1·.·가·나",
        "#가·나\n\n# 가·나#",
        "가·나\n-다·라",
        "- 가\n  - 나\n    +다·라",
        "1. 가\n   - 나\n   +다·라",
        "- [·x·]·가·나",
        "가|나\n-|-\n-다·라|마",
        "가·_·나·다·_·라·마",
        "가·*·(·나·)·*·다",
        "가·**나·다**·라",
        "<·a·b·.·c·>",
        "가·나  \n다·라\\\n마·바",
    ],
)
def test_insertions_that_change_structure_are_dropped(sample: str) -> None:
    assert_spaced(sample, insert_all_spaces)


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("1 . 가 나", "1.가나"),
        ("가 < b > 나 다", "가< b>나다"),
        ("가 & lt ; 나 다", "가&lt ;나다"),
        ("가 [나] (다) 라", "가[나] (다)라"),
        ("가 [나 다] 라\n\n[나다]: /url", "가[나 다]라\n\n[나다]: /url"),
        ("가 나\n= =", "가나\n= ="),
        ("가 | 나\n: - | - :", "가|나\n:-|- :"),
        ("[가]: 나 다", "[가]:나 다"),
        ("` `` 가 나\n\n다 라", "` ``가나\n\n다라"),
        ("가 _나 다_ 라 마", "가 _나다_ 라마"),
        ("https://example.com/a. 가 나", "https://example.com/a. 가나"),
    ],
)
def test_removals_that_change_structure_are_dropped(source: str, expected: str) -> None:
    assert space_markdown(source, remove_all_spaces) == expected


@pytest.mark.parametrize("line_end", LINE_ENDS)
@pytest.mark.parametrize("space_many", [insert_all_spaces, remove_all_spaces])
@pytest.mark.parametrize(
    "markup",
    [
        "``가나 ` 다라``",
        "`" + "가나 " * 1000 + "`",
        "<code>가나 <b>다라</b></code>",
        '<img\n  alt="가나 > 다라" data-x1="마바">',
        "<!-- 가나\n다 라 -->",
        "<https://example.com/가나>",
        "&DoubleLongRightArrow;",
        "[가](나다(라(마))바사)",
        "[가](<나다 (라>\n'마바 사')",
        "[[가나 다|라마]]",
        "$3x + \\text{가나 다}$",
        "$ x + yz $",
        "\\(ab + cd\\)",
        "\\[ab = cd\\]",
        "$$ab\n- \\text{가나 다}\n> cd$$",
        "\n$$\nab\n\n+ \\text{가나 다}\n\n    cd\n$$\n",
        "\n\\begin{align}\nab\n+ cd ef\n\\end{align}\n",
        "https://example.com/1950년대_(영화)?ids[]=가나&b=_c_",
        "www.example.com/가나다",
        "{{ 가나 | 다라 }}",
        ":white_check_mark:",
        "__getattr__",
    ],
    ids=lambda markup: markup[:20],
)
def test_markup_is_unchanged(markup: str, space_many: SpaceMany, line_end: str) -> None:
    markup = markup.replace("\n", line_end)
    before, after = space_many(["하 나둘", "셋 넷넷"])
    result = space_markdown(f"하 나둘 {markup} 셋 넷넷", space_many)
    assert result == f"{before} {markup} {after}"


@pytest.mark.parametrize("line_end", LINE_ENDS)
@pytest.mark.parametrize("byte_order_mark", ["", "\ufeff"])
@pytest.mark.parametrize(("opener", "closer"), [("---", "---"), ("--- ", "..."), ("+++", "+++")])
def test_front_matter_is_unchanged(
    opener: str, closer: str, byte_order_mark: str, line_end: str
) -> None:
    sample = f"{byte_order_mark}{opener}\ntitle: 가나\n\ntags: 다라\n{closer}\n# 마·바\n"
    assert_spaced(sample.replace("\n", line_end), split_hangul)


def test_markup_continues_across_quoted_lines() -> None:
    assert_spaced("> - 가·나 [다·라](\n>   마바\n>   '사아') 자·차", split_hangul)


@pytest.mark.parametrize(
    "sample",
    [
        "# 가나\n\n# 다·라\n\n[마·바](#가나)",
        "가나\n===\n\n[마·바](#%EA%B0%80%EB%82%98)",
        "# 🚀 **가나** & `A.b` 다라?\n\n[마·바](#-가나--ab-다라)",
        "# 가나\n# 가나\n# 가·나\n[마·바](#가나-1)",
        "# 가나\n# 가 나\n[마·바](#가-나)",
        "# 가나\n[마·바][label]\n\n[label]: ./guide.md#가나",
        '# 가나\n\n<div><a href="#user-content-가나">마바</a></div>',
        "# 가나 다\n[[#가나 다]]",
        "# 가나\n\n가[^1]\n\n[^1]: [마·바](#가나)",
        "# 가·나\n[마·바](other.md#가나) `[마](#가나)`",
        "# 가·나\n[마·바](#가-나)",
    ],
)
def test_linked_headings_are_unchanged(sample: str) -> None:
    assert_spaced(sample, split_hangul)


def test_definitions_and_links_apply_across_chunks(monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.setattr(markdown, "_MIN_CHUNK_LENGTH", 1000)
    sample = "# 가나\n\n[다라]\n\n" + "- 마·바\n  -사·아\n" * 500 + "\n[다라]: #가나\n"
    assert len(list(iter_markdown_chunks(sample, "guide.md"))) > 3
    assert_spaced(sample, split_hangul)


def test_plain_texts_have_no_markup() -> None:
    [chunk] = iter_markdown_chunks("# 가**나**\n\n> [다](라)\n> &amp;마\n\n바|사\n-|-", "guide.md")
    assert list(iter_plain_texts(chunk)) == ["가나", "다\n&마", "바", "사"]


SYNTAX = [
    *"        \n\n\n\t\r\0\xa0*_`[]()<>&|#-+=~!\\.:;\"'$",
    *["\n\n", "\r\n", "    ", "**", "~~", "가나", "다라마", "ab", "amp", "1", "2.", "> ", "- "],
    *["1. ", "<i>", "</i>", "<div", "<!--", "-->", "&amp;", "[ab]", "[ab]: /u\n", "](u)", "!["],
    *["-|-\n", "[x]", "[ ]", "```", "[!NOTE]", "http://a.b/"],
]


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_random_edits_keep_structure(seed: int) -> None:
    generator = random.Random(seed)
    for _ in range(150):
        source = "".join(generator.choices(SYNTAX, k=generator.choice([10, 30, 30, 200])))
        assert_same_structure(source, space_markdown(source, create_random_spacer(generator)))


def test_random_edits_keep_structure_of_readme() -> None:
    source = (ROOT / "README.md").read_text("utf-8")
    result = space_markdown(source, create_random_spacer(random.Random(0)))
    assert result != source
    assert_same_structure(source, result)


def test_edit_that_pairs_distant_delimiters_is_dropped() -> None:
    sample = "가·나*(다 " + "라·마 " * 500 + "바* 사·아"

    def space_many(texts: list[str]) -> list[str]:
        return [text.replace("나*", "나 *") for text in split_hangul(texts)]

    assert_spaced(sample, space_many)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("prefix", "unit"),
    [("", "-가·나\n"), ("", "> -가·나\n"), ("-\n", "  - -가·나\n"), ("a|b\n-|-\n", "-가·나|다\n")],
)
def test_parsed_length_is_linear_in_rejected_edits(
    prefix: str, unit: str, monkeypatch: pytest.MonkeyPatch
) -> None:
    parsed_lengths: list[int] = []

    def record_length(source: str) -> BlockTree:
        parsed_lengths[-1] += len(source)
        return parse_blocks(source)

    monkeypatch.setattr(verification, "parse_blocks", record_length)
    for unit_count in (100, 400):
        parsed_lengths.append(0)
        assert_spaced(prefix + unit * unit_count, insert_all_spaces)
    assert parsed_lengths[1] < 5 * parsed_lengths[0]


@pytest.mark.parametrize(
    ("opener", "closer"), [("> ", ""), ("- ", ""), ("![", "](a)"), ("[a", "]")]
)
def test_nesting_limit(opener: str, closer: str) -> None:
    def create_sample(depth: int) -> str:
        return f"---\n---\n{opener * depth}가·나{closer * depth}"

    assert_spaced(create_sample(MAX_NESTING_DEPTH), split_hangul)
    for depth in (MAX_NESTING_DEPTH + 1, 5000):
        with pytest.raises(kospace.KospaceError, match=r"^docs/guide\.md, line 3: .* 50 levels"):
            space_markdown(create_sample(depth), split_hangul)
