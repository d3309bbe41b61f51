"""The frozen character tables, against the interpreter's own Unicode data."""

import itertools
import json
import sys
import unicodedata
from importlib.resources import files

import numpy as np
import pytest
import regex

from kospace.core import characters
from kospace.core.gaps import read_gaps
from kospace.core.graphemes import MAY_COMBINE

TABLES = json.loads(files("kospace.core").joinpath("unicode_tables.json").read_bytes())
CODE_POINTS = np.arange(sys.maxunicode + 1, dtype=np.uint32)
ALL_CHARACTERS = characters.to_text(CODE_POINTS)
PREDICATES = {
    "letters": str.isalpha,
    "upper_case": lambda character: character.isalpha() and character.isupper(),
    "digits": str.isdecimal,
    "other_numbers": lambda character: (
        character.isalnum() and not character.isalpha() and not character.isdecimal()
    ),
}

requires_same_unicode_version = pytest.mark.skipif(
    unicodedata.unidata_version != TABLES["unicode_version"],
    reason=f"the tables are those of Unicode {TABLES['unicode_version']}",
)


def derive_ranges(predicate):
    """Return the code points that satisfy `predicate`, as in `41-5A 61-7A AA`."""
    ranges = []
    code_points = map(ord, filter(predicate, ALL_CHARACTERS))
    for _, group in itertools.groupby(enumerate(code_points), lambda item: item[1] - item[0]):
        first, *rest = (code_point for _, code_point in group)
        ranges.append(f"{first:X}-{rest[-1]:X}" if rest else f"{first:X}")
    return ranges


def derive_case_map():
    """Latin letters lose their case and accents; Greek and Cyrillic letters only their case."""
    latin = ALL_CHARACTERS[:0x250] + ALL_CHARACTERS[0x1E00:0x1F00]
    case_map = {letter: unicodedata.normalize("NFD", letter)[0].lower() for letter in latin}
    case_map |= {letter: letter.lower()[0] for letter in ALL_CHARACTERS[0x370:0x530]}
    case_map |= dict(zip("’ıłŁøØđĐ", "'illoodd", strict=True))
    return {variant: base for variant, base in sorted(case_map.items()) if variant != base}


def test_every_table_has_a_derivation():
    assert TABLES.keys() == {"unicode_version", "case_variants", "case_normalized", *PREDICATES}


@requires_same_unicode_version
@pytest.mark.parametrize("name", PREDICATES)
def test_ranges_match_str_methods(name):
    assert TABLES[name].split() == derive_ranges(PREDICATES[name])


@requires_same_unicode_version
def test_case_map_matches_unicodedata():
    case_map = derive_case_map()
    assert TABLES["case_variants"] == "".join(case_map)
    assert TABLES["case_normalized"] == "".join(case_map.values())


@requires_same_unicode_version
@pytest.mark.parametrize(
    ("mask", "predicate"),
    [(characters.LETTER, str.isalpha), (characters.ALPHANUMERIC, str.isalnum)],
)
def test_properties_match_str_methods_in_every_plane(mask, predicate):
    expected = np.fromiter(map(predicate, ALL_CHARACTERS), bool)
    assert np.array_equal(characters.has_property(CODE_POINTS, mask), expected)


def test_character_kinds():
    lower, upper, digit, mark = (
        characters.LOWER,
        characters.UPPER,
        characters.DIGIT,
        characters.MARK,
    )
    kinds = characters.get_character_kinds(characters.to_code_points("a가É７!🙂𠮷"))
    assert kinds.tolist() == [lower, lower, upper, digit, mark, mark, mark]  # MARK beyond the BMP


@pytest.mark.parametrize(
    ("normalize", "expected"),
    [
        (characters.to_half_width, "É’AЙ가47"),
        (characters.normalize_case, "e'aй가47"),
        (characters.normalize_for_lexicon, "e'aй가00"),
    ],
)
def test_normalization(normalize, expected):
    assert characters.to_text(normalize(characters.to_code_points("É’ＡЙ가4７"))) == expected


def test_whitespace_matches_str_isspace():
    candidates = ALL_CHARACTERS[:0x3100]
    is_whitespace = [
        read_gaps(f"a{character}b").input_spaces[0] != characters.EMPTY for character in candidates
    ]
    assert is_whitespace == list(map(str.isspace, candidates))
    assert not any(map(str.isspace, ALL_CHARACTERS[len(candidates) :]))


def test_characters_outside_may_combine_are_whole_grapheme_clusters():
    text = MAY_COMBINE.sub("", ALL_CHARACTERS)
    assert regex.findall(r"\X", text) == list(text)
