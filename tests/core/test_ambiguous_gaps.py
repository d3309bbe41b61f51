"""Which gaps of an English line `fix` leaves to the network. `¦` marks the gap under test."""

from itertools import pairwise

import pytest

import kospace
from kospace.core.gap_flags import BIASED
from kospace.core.gap_rules import GapFlags, apply_constraints
from kospace.core.gaps import GapScores, read_gaps


def is_constrained(spacer: kospace.Spacer, fragment: str, template: str = "so we saw {} in it"):
    left, right = template.format(fragment).split("¦")
    return spacer.probabilities(left + right)[len(left.replace(" ", "")) - 1] in (0, 1)


@pytest.mark.parametrize(
    "fragment",
    [
        *["March¦2031,", "from¦1850–1900", "Baltic¦Sea.", '"Green¦Valley"', "council¦(NCC)"],
        *["Smith¦(died", "Ma ¦rch2031", "McG ¦regor", "18 ¦54", "2 ¦0 3 1", "4,2 ¦75", "7. ¦25%"],
        *["12 ¦, 1854", "$40, ¦000", "hand- ¦made", "hand ¦- made", "Anglo ¦-Saxon", "K ¦-theory"],
        *["1850 ¦–1900", "g ¦(y)", "λ ¦, and", "σ ¦2"],
    ],
)
def test_fix_leaves_ambiguous_gap_to_the_network(spacer, fixer, fragment):
    assert not is_constrained(fixer, fragment)
    assert is_constrained(spacer, fragment)


@pytest.mark.parametrize(
    "fragment",
    [
        *["get¦UserName", "Http¦RequestFactory", "print¦(x)", "print¦(x,", "sleep¦(10)", "O¦(N)"],
        *["max¦_size2", "np2.¦load", "a¦[0]", "find ¦-name", "pre- ¦and post-war", "a ¦+ b"],
        *["1854 ¦12", "0.5 ¦0.25", "1 ¦1/2", "10 ¦20 30", "1, ¦2", "9:15 ¦9:45", "rose ¦(again)"],
        *[
            "the ¦λόγος",
            "the ¦слово",
            "2 ¦5 year olds",
            "3 ¦10-point leads",
            "18 ¦20 or 22",
            "45 ¦67",
        ],
    ],
)
def test_fix_keeps_code_numbers_and_separators(fixer, fragment):
    assert is_constrained(fixer, fragment)


@pytest.mark.parametrize("template", ["the sum of it is {}", "여기 적힌 {} 값을 보세요"])
def test_fix_keeps_numbers_in_a_table_row_or_korean_line(fixer, template):
    assert is_constrained(fixer, "18 ¦54", template)


def test_fix_keeps_space_beside_greek_symbol_in_korean_line(fixer):
    assert is_constrained(fixer, "λ ¦값", "여기 적힌 {}을 보세요")


def test_biased_gap_moves_toward_the_input_spacing():
    gaps = read_gaps("ab c")
    flags, scores = GapFlags(gaps), GapScores(gaps, 0.5)
    flags.mark_spans(gaps, [(0, 4)], BIASED)
    scores.probabilities[:] = 0.5
    apply_constraints(flags, scores)
    assert scores.probabilities.tolist() == pytest.approx([1 / 3, 2 / 3, 0.5])


def test_foreign_names_do_not_make_a_line_foreign(fixer):
    assert not is_constrained(fixer, "th ¦e", "Nuestra Señora Milagrosa is near {} river")


def test_rank_after_a_word_is_not_a_hashtag(spacer):
    assert not is_constrained(spacer, "in¦the", "itpeakedat#3{}charts")


@pytest.mark.parametrize(
    "text",
    ["The rows 3 4 5 are empty now", "They scored 7 12 in the two games", "We saw 1 5 times"],
)
def test_separate_small_numbers_are_never_joined(text):
    assert kospace.Spacer("en", fix=True, threshold=1 - 1e-7).space(text).count(" ") == sum(
        left[-1].isdigit() and right[0].isdigit() for left, right in pairwise(text.split())
    )
