"""A word list for scripts with short words, which need no lattice."""

from typing import NamedTuple

from kospace.core.hashing import PerfectHashTable

MIN_LENGTH, MAX_LENGTH = 2, 4
# A word's value has four fields of four bits, with these place values. 0 means unknown.
COUNT, WHOLENESS, LISTED, CLASS = (1 << shift for shift in range(0, 16, 4))
ORDINARY, PERSON, PLACE, OTHER_NAME, IDIOM, PREDICATE, NUMBER = range(7)
NO_MATCH = 7 * CLASS


class WordList(NamedTuple):
    words: PerfectHashTable
