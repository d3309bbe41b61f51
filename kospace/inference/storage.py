"""The files that hold a model's lexicon or word list."""

from collections.abc import Container
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from kospace.core.features import Vocabulary
from kospace.core.hashing import PerfectHashTable
from kospace.core.lexicon import SYMBOL_COUNT, Lexicon
from kospace.core.word_list import WordList
from kospace.inference.config import LEXICON_FILE, WORD_LIST_FILE


def load_array(path: Path, memory_map: bool) -> NDArray[Any]:
    return np.asarray(np.load(path, mmap_mode="r" if memory_map else None))


def find_vocabulary_file(file_names: Container[str]) -> str | None:
    return next((name for name in (WORD_LIST_FILE, LEXICON_FILE) if name in file_names), None)


def load_vocabulary(path: Path, memory_map: bool = True) -> Vocabulary:
    """Load `LEXICON_FILE` or `WORD_LIST_FILE`."""
    record = load_array(path, memory_map)[0]
    words = PerfectHashTable(record["word_pilots"], record["words"])
    if path.name == WORD_LIST_FILE:
        return WordList(words)
    if (shape := record["spelling"].shape) != (SYMBOL_COUNT**3,):
        raise ValueError(f"spelling must have {SYMBOL_COUNT**3} entries; found shape {shape}")
    pairs = PerfectHashTable(record["pair_pilots"], record["pairs"])
    return Lexicon(words, pairs, record["spelling"])


def save_vocabulary(vocabulary: Vocabulary, directory: Path) -> None:
    """Save one structured record, which can be mapped. The widest type is first, for alignment."""
    fields = {"words": vocabulary.words.entries, "word_pilots": vocabulary.words.pilots}
    file_name = WORD_LIST_FILE
    if isinstance(vocabulary, Lexicon):
        fields |= {"pairs": vocabulary.pairs.entries, "pair_pilots": vocabulary.pairs.pilots}
        fields["spelling"], file_name = vocabulary.spelling, LEXICON_FILE
    layout = [(name, array.dtype, array.shape) for name, array in fields.items()]
    np.save(directory / file_name, np.array([tuple(fields.values())], layout))
