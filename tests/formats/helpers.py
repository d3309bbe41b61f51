"""Spacers, strategies and assertions that the format tests share."""

import io
import pickle

from hypothesis import strategies as st

import kospace
from kospace.formats.registry import TABLE_FORMATS
from kospace.parallel.task import SpacingTask, get_source_text

SPACER = kospace.Spacer()
# One inserts every space that the rules allow, and the other removes every one.
EXTREME_SPACERS = [
    kospace.Spacer("ko", fix=True, threshold=threshold) for threshold in (1e-7, 1 - 1e-7)
]

_TOKENS = [
    *' "\\,;\t\n*_`[]()<>{}&|#-',
    *("\r\n", "밥을먹었다", "seeyou", "<i>", "</i>", "&amp;", "\\N"),
]
texts = st.lists(st.sampled_from(_TOKENS), max_size=25).map("".join)


def space_document(source, file_format, spacer=SPACER, columns=None):
    if columns is None:
        columns = ("text",) if file_format in TABLE_FORMATS else ()
    blocks = io.StringIO(source, newline="").readlines()
    task = SpacingTask(spacer, columns)
    # Workers receive pickled chunks.
    chunks = pickle.loads(pickle.dumps(list(task.iter_chunks(blocks, file_format, "sample"))))
    assert "".join(map(get_source_text, chunks)) == source
    return "".join(map(task.space_chunk, chunks))


def assert_spaced(sample, file_format, *columns):
    """In `sample`, `·` is a space that the input lacks and the output must have."""
    actual = space_document(sample.replace("·", ""), file_format, columns=columns or None)
    assert actual == sample.replace("·", " ")
