"""In any format, the findings are exactly the difference between the source and the result."""

import csv
import io
import json
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kospace.formats.registry import TABLE_FORMATS
from kospace.parallel.check_task import CheckTask, apply_findings, to_document_chunk
from kospace.parallel.task import SpacingTask
from kospace.proofreading import apply_edits
from tests.formats.helpers import EXTREME_SPACERS, texts

_PARTICLES = st.sampled_from(["", " 을 ", "  을", "</i> 을", "`a` 를", "**밥** 을", "😀e\u0301"])


def format_table(text):
    csv.writer(buffer := io.StringIO()).writerows([["id", "text"], [1, text], [2, text]])
    return buffer.getvalue()


FORMATTERS = {
    "text": str,
    "markdown": str,
    "html": str,
    "srt": "1\n00:00:01,000 --> 00:00:02,000\n{}".format,
    "smi": "<SAMI><SYNC Start=1><P>{}".format,
    "csv": format_table,
    "json": lambda text: json.dumps({"text": text}),
    "jsonl": lambda text: json.dumps({"text": text}, ensure_ascii=False),
}


def assert_findings_give_the_result(chunk, result):
    edits = [each.edit._replace(start=each.start, end=each.end) for each in result.findings]
    assert apply_edits(chunk.source, edits) == result.corrected_source
    for edit in edits:
        assert edit.replacement != chunk.source[edit.start : edit.end]


@pytest.mark.slow
@pytest.mark.parametrize("file_format", FORMATTERS)
@settings(max_examples=100)
@given(st.tuples(texts, _PARTICLES, texts).map("".join), st.sampled_from(EXTREME_SPACERS))
def test_findings_are_the_applied_edits(file_format, text, spacer):
    columns = ("text",) if file_format in TABLE_FORMATS else ()
    source = FORMATTERS[file_format](text)
    for chunk in SpacingTask(spacer, columns).iter_chunks([source], file_format, "sample"):
        result = pickle.loads(pickle.dumps(CheckTask(spacer).check_chunk(chunk)))
        chunk = to_document_chunk(chunk)
        assert_findings_give_the_result(chunk, result)
        subset_result = apply_findings(chunk, result.findings[::2])
        assert_findings_give_the_result(chunk, subset_result)
        assert set(subset_result.findings) <= set(result.findings[::2])
