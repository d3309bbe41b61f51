"""JSON documents: only the strings at the selected paths change."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace.formats import json_document
from tests.formats.helpers import EXTREME_SPACERS, assert_spaced, space_document, texts
from tests.helpers import assert_cli_error, invoke_cli

TRANSCRIPT = """{ "text" : "밥을먹었다",\r
\t"segments": [{"start": 1.50E+0, "text": " 비가·온다", "밥을먹었다": [{"text": "밥을먹었다"}]},
    {"text": null}, {"text": ["\\ubc25을·먹었다\\n", 1e999, ["비가·온다"]]}] }"""


@pytest.mark.parametrize(
    ("sample", "columns"),
    [
        (TRANSCRIPT, ["segments.text"]),
        (TRANSCRIPT, ["SEGMENTS.TEXT", "segments.text"]),
        ('[{"a": "비가·온다"}, {"b": "밥을·먹었다", "a": "비가·온다"}]', ["b", "a"]),
        ('{"a": "비가·온다", "a": "비가·온다", "b": %s}' % ("9" * 5000), ["a"]),
        ('["비가·온다", {"a": "밥을먹었다"}, ["비가·온다"]]', ["."]),
        ('"비가·온다"', ["."]),
        ("[" * 499 + '{"a": "비가·온다", "b": "[[\\"{{"}' + "]" * 499, ["a"]),
        ("\n", ["a"]),
        ("[]", ["a"]),
        (" { }\n", ["a"]),
    ],
    ids=lambda value: repr(value)[:30],
)
@pytest.mark.parametrize("chunk_length", [10, 10_000])
def test_only_selected_strings_change(sample, columns, chunk_length, monkeypatch):
    monkeypatch.setattr(json_document, "_CHUNK_LENGTH", chunk_length)
    assert_spaced(sample, "json", *columns)


@pytest.mark.parametrize(
    ("source", "arguments", "message"),
    [
        (TRANSCRIPT, [], "it has 'text', 'segments.text'"),
        (TRANSCRIPT, ["--column", "segments.start"], "no column 'segments.start'"),
        ('{"a": "b",\n"c": "d', ["--column", "a"], "line 2: not JSON"),
        ('{"a": "b"}\n{"a": "c"}', ["--column", "a"], "--format to jsonl"),
        ('{"ab": "b", "AB": "c"}', ["--column", "Ab"], "matches both"),
        ("[" * 501 + "]" * 501, ["--column", "a"], "more than 500 levels"),
        ('"' + '\\"' * 100_000, ["--column", "a"], "Unterminated string"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_invalid_input_is_reported(tmp_path, source, arguments, message):
    path = tmp_path / "input.json"
    path.write_text(source, "utf-8")
    assert_cli_error(invoke_cli("space", path, *arguments), path, message)


values = st.recursive(
    texts | st.none() | st.integers(),
    lambda children: (
        st.lists(children, max_size=3)
        | st.dictionaries(st.sampled_from(["a", "b", '}"{']), children)
    ),
    max_leaves=8,
)


def space_value(value, spacer, path=()):
    if isinstance(value, dict):
        return {key: space_value(child, spacer, (*path, key)) for key, child in value.items()}
    if isinstance(value, list):
        return [space_value(child, spacer, path) for child in value]
    return spacer.space(value) if isinstance(value, str) and path == ("a", "b") else value


@pytest.mark.slow
@given(values, st.booleans(), st.sampled_from([None, 2]), st.sampled_from(EXTREME_SPACERS))
def test_result_equals_spacing_the_decoded_values(value, ensure_ascii, indent, spacer):
    document = [value, {"a": value}, {"a": {"b": ["", value]}}]
    source, expected = (
        json.dumps(content, ensure_ascii=ensure_ascii, indent=indent)
        for content in (document, space_value(document, spacer))
    )
    assert space_document(source, "json", spacer, ("a.b",)) == expected
