"""Character vectors, trained with fastText's skip-gram model or read from a file."""

import math
import struct
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from kospace.array_types import Floats
from kospace.core.characters import normalize_case, to_text
from kospace.errors import KospaceError
from kospace.formats.registry import read_items
from kospace.optional_dependencies import import_modules
from kospace.training.data.corpus import Corpus

TRAINING_CHARACTERS = 3_000_000  # over all epochs; character vectors converge quickly
_MAX_EPOCHS = 5
_FASTTEXT_MAGIC = 793712314
# The fields that determine the file's size: magic, dim, bucket, size, nwords and nlabels.
_FASTTEXT_HEADER = struct.Struct("<i4xi28xi20x3i")
_MIN_DICTIONARY_ENTRY_BYTES = 11


def train_skip_gram_vectors(corpus: Corpus, size: int) -> dict[str, Floats]:
    """Train with each case-normalized character as a token. The most frequent come first."""
    import fasttext

    lines = np.split(normalize_case(corpus.code_points), corpus.line_ends[:-1])
    epochs = min(math.ceil(TRAINING_CHARACTERS / 1.1 / len(corpus)), _MAX_EPOCHS)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "characters.txt")
        path.write_text("\n".join(" ".join(to_text(line)) for line in lines), "utf-8", "replace")
        # One thread makes the result reproducible. A character has no subwords.
        model = fasttext.train_unsupervised(
            str(path), "skipgram", dim=size, epoch=epochs, minCount=1, maxn=0, thread=1, verbose=0
        )
    return _select_characters(zip(model.words, model.get_input_matrix(), strict=True))


def read_vectors(path: Path) -> dict[str, Floats]:
    """Read the character vectors of a fastText `.bin` model, or a GloVe or word2vec text file."""
    read_rows = _read_fasttext_rows if path.suffix == ".bin" else _read_text_rows
    vectors = _select_characters(read_rows(path))
    if not vectors:
        raise KospaceError(
            f"{path}: expected lines with one character and then its vector; found none"
        )
    if len(sizes := set(map(len, vectors.values()))) > 1 or 0 in sizes:
        raise KospaceError(f"{path}: the vectors must have one size above 0; found {sorted(sizes)}")
    if not np.isfinite(list(vectors.values())).all():
        raise KospaceError(f"{path}: the vectors must be finite; found NaN or infinity")
    return vectors


def _read_text_rows(path: Path) -> Iterator[tuple[str, Floats]]:
    for line_number, line in enumerate(read_items(path, "text", (), "utf-8"), 1):
        if line[1:2] in (" ", "\t") and not (line_number == 1 and len(line.split()) == 2):
            try:
                yield line[0], np.array(line[2:].split(), np.float32)
            except ValueError:
                if line[0].isalnum():  # GloVe has the token `. . .`
                    raise KospaceError(
                        f"{path}, line {line_number}: expected numbers after {line[0]!r}"
                    ) from None


def _read_fasttext_rows(path: Path) -> list[tuple[str, Floats]]:
    """Return each character of the vocabulary that is a token itself or has subword vectors."""
    _check_fasttext_header(path)
    import_modules("train-base", "fasttext")
    import fasttext

    try:
        model = fasttext.load_model(str(path))
    except (ValueError, RuntimeError, MemoryError) as error:
        raise KospaceError(f"{path}: cannot load the fastText model: {error}") from None
    words = model.get_words(on_unicode_error="ignore")
    characters = dict.fromkeys("".join(word for word in words if word != "</s>"))
    rows = [(c, model.get_word_vector(c)) for c in characters if model.get_subwords(c)[0]]
    if not rows:
        raise KospaceError(f"{path}: the fastText model has no vector for any single character")
    return rows


def _check_fasttext_header(path: Path) -> None:
    """fastText does not detect truncation: it reads past the end until memory is exhausted."""
    with path.open("rb") as file:
        header = file.read(_FASTTEXT_HEADER.size).ljust(_FASTTEXT_HEADER.size, b"\0")
    magic, dimension, buckets, entries, words, labels = _FASTTEXT_HEADER.unpack(header)
    if magic != _FASTTEXT_MAGIC:
        raise KospaceError(f"{path}: not a fastText model; convert other binary formats to text")
    matrix_bytes = 4 * dimension * (words + buckets + (labels or words))
    min_size = _FASTTEXT_HEADER.size + _MIN_DICTIONARY_ENTRY_BYTES * entries + matrix_bytes
    if (size := path.stat().st_size) < min_size:
        raise KospaceError(
            f"{path}: truncated or quantized fastText model; "
            f"expected at least {min_size:,} bytes, found {size:,}"
        )


def _select_characters(rows: Iterable[tuple[str, Floats]]) -> dict[str, Floats]:
    """Keep single characters. Of those that normalize equally, as `A` and `a`, keep the first."""
    vectors: dict[str, Floats] = {}
    for token, vector in rows:
        if len(token) == 1:
            vectors.setdefault(to_text(normalize_case(np.array([ord(token)], np.uint32))), vector)
    return vectors
