"""Names that start with a dot, and lines that are one hyphenated identifier."""

import pytest

import kospace
from kospace.core.punctuated_names import find_dot_names, find_hyphenated_identifiers

DOT_NAMES = [".md", ".c", ".R", ".NET", ".MD", ".Rprofile", ".gitignore", ".7z", ".5", ".map()"]
IDENTIFIERS = [
    *("Apache-2.0", "BSD-3-Clause", "GPL-3.0-or-later", "MIT/Apache-2.0", "(Artistic-2.0)"),
    *("Unicode-DFS-2016", "X-Forwarded-For", "Mistral-7B-Instruct-v0.2", "python3-dev"),
    "libpng-dev",
]


@pytest.mark.parametrize("name", DOT_NAMES)
@pytest.mark.parametrize("template", ["이름은 {} 하나다", "이름은  {}", "we use {} here", "{}"])
def test_dot_name_keeps_its_spacing(name, template):
    for threshold in (1e-7, 1 - 1e-7):
        spacer = kospace.Spacer(fix=True, threshold=threshold)
        output = spacer.space(template.format(name))
        assert (" " * template.count(" {") + name[:2]) in output


def test_fix_attaches_particle_to_dot_name(fixer):
    assert fixer.space("확장자는 .md 로 한다.") == "확장자는 .md로 한다."
    assert fixer.space("서버는 .NET 으로 만들었다") == "서버는 .NET으로 만들었다"


@pytest.mark.parametrize(
    "text",
    [
        *("the U .S. army", "e .g. this", "at 9 a .m. today", "we left .Then it rained"),
        *("see Fig .3", "about 3 .14", "집에 갔다 .3일 뒤였다", 'he said"no".then', "wait ...what"),
    ],
)
def test_misplaced_period_is_not_a_dot_name(text):
    assert list(find_dot_names(text)) == []


@pytest.mark.parametrize("identifier", IDENTIFIERS)
@pytest.mark.parametrize("template", ["{}", "  {} \r\n", "1\t{}\t2", "a\n{}\nb"])
def test_hyphenated_identifier_is_not_split(identifier, template):
    text = template.format(identifier)
    assert kospace.Spacer(threshold=1e-7).space(text) == text


@pytest.mark.parametrize(
    "expected",
    ["well-known author", "a 10-year-old", "She has a part-time job", "the follow-up call"],
)
def test_hyphenated_phrase_is_spaced(expected):
    assert kospace.space(expected.replace(" ", "")) == expected


@pytest.mark.parametrize(
    "text", ["pages10-12", "see Apache-2.0", "a-" * 10_000 + "a", "Yes-Iknowit."]
)
def test_other_text_is_not_an_identifier(text):
    assert list(find_hyphenated_identifiers(text)) == []


def test_dictionary_overrides_hyphenated_identifier():
    assert kospace.space("new-redcar", dictionary=["red car"]) == "new-red car"
