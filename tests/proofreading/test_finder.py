import itertools
import subprocess
import sys
import unicodedata

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kospace import KospaceError, Spacer, batching
from kospace.proofreading import (
    RULES,
    apply_edits,
    find_edits,
    find_edits_many,
    select_findings,
)

FRAGMENTS = [
    *["할", "수", "있다", "너", "뿐이야", "해", "주세요", "3", "개", "the", "cat", "我们", "."],
    *[" ", " ", "  ", "\n", "\r\n", "\t", "\u00a0", "\u0301", "👩‍💻", "\u1112\u1161", "\ud800"],
    "https://example.com/a",
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS), max_size=12).map("".join)


def summarize_edits(edits):
    return [(edit.start, edit.end, edit.replacement, edit.rule) for edit in edits]


@pytest.fixture(scope="module")
def spacers(spacer, fixer):
    entries = ["할수", "너 뿐이야", "해 주세요", "thecat"]
    return [spacer, fixer, Spacer(fix=True, dictionary=entries, threshold=0.1)]


@settings(max_examples=60)
@given(text=TEXTS)
def test_edits_reproduce_space(spacers, text):
    for spacer in spacers:
        edits = find_edits(spacer, text)
        assert apply_edits(text, edits) == spacer.space(text)
        assert all(first.end < second.start for first, second in itertools.pairwise(edits))
        for edit in edits:
            assert edit.rule in RULES
            assert edit.confidence == 0 or 0.5 <= edit.confidence <= 1
            assert set(text[edit.start : edit.end] + edit.replacement) == {" "}


@settings(max_examples=60)
@given(texts=st.lists(TEXTS, max_size=4))
def test_edits_do_not_depend_on_the_batch(fixer, texts):
    assert list(find_edits_many(fixer, texts)) == [find_edits(fixer, text) for text in texts]


def test_offsets_index_the_input(fixer):
    edits = find_edits(fixer, "  친구는 너   뿐이야\r\n나도 할수 있다 ")
    assert summarize_edits(edits) == [(7, 10, "", "particle"), (19, 19, " ", "bound-noun")]


def test_decomposed_text_gets_the_same_explanations(fixer):
    text = "친구는 너 뿐이야 나도 할수 있다"
    decomposed = find_edits(fixer, unicodedata.normalize("NFD", text))
    assert [edit[2:] for edit in decomposed] == [edit[2:] for edit in find_edits(fixer, text)]


def test_edits_of_a_chunked_line_reproduce_space(fixer, monkeypatch):
    monkeypatch.setattr(batching, "CHUNK_LENGTH", 400)
    text = "나도할수있다고말했다 친구는 너 뿐이야 " * 100
    assert apply_edits(text, find_edits(fixer, text)) == fixer.space(text)


def test_find_edits_many_reads_lazily(fixer):
    assert next(find_edits_many(fixer, itertools.repeat("나도 할수 있다")))


def test_language_selects_the_message(fixer):
    (english,), (korean,) = (find_edits(fixer, "나도 할수 있다", name) for name in ("en", "ko"))
    assert english.message.endswith("(한글 맞춤법, article 42).")
    assert korean == english._replace(message=korean.message)
    assert korean.message.endswith("(한글 맞춤법 제42항).")


def test_invalid_arguments_raise_at_once(fixer):
    with pytest.raises(KospaceError, match="received 'fr'"):
        find_edits_many(fixer, [], "fr")
    with pytest.raises(TypeError, match="for one text, use find_edits"):
        find_edits_many(fixer, "text")
    with pytest.raises(TypeError, match="not NoneType"):
        find_edits(fixer, None)


def test_optional_spacing_is_an_edit_but_not_a_finding(fixer):
    text = "내일 열두시에 만나요"
    (edit,) = find_edits(fixer, text)
    assert edit.confidence == 0
    assert edit.message.startswith("Both spacings are allowed")
    assert select_findings(text, [edit]) == []


@pytest.mark.parametrize("text", ["The ﬁ nal report", "The 𝐟𝐢 𝐧𝐚𝐥 report", "ＵＮ 에 가입했다"])
def test_compatibility_characters_get_the_rule_of_their_letters(fixer, text):
    (edit,), (expected,) = find_edits_many(fixer, [text, unicodedata.normalize("NFKC", text)])
    assert edit.rule == expected.rule != "word-boundary"


@pytest.mark.parametrize(
    ("entry", "text", "expected"),
    [
        ("푸른하늘은행", "푸른 하늘 은행에 갔다", "푸른하늘은행에 갔다"),
        ("열어 주세요", "창문을 열어주세요", "창문을 열어 주세요"),  # no longer optional
        ("SkyWalk", "we use sky walk daily", "we use skywalk daily"),
    ],
)
def test_edit_for_an_entry_has_the_dictionary_rule(entry, text, expected):
    findings = select_findings(text, find_edits(Spacer(fix=True, dictionary=[entry]), text))
    assert apply_edits(text, findings) == expected
    for finding in findings:
        assert finding.rule == "dictionary"
        assert f"‘{entry.lower()}’" in finding.message


def test_space_that_an_entry_forces_beside_it_has_the_dictionary_rule():
    (edit,) = find_edits(Spacer(fix=True, dictionary=["자연사박물관"]), "국립자연사박물관에 갔다")
    assert edit.rule == "dictionary"
    assert "apart from the word beside it" in edit.message


def test_unrelated_edit_keeps_its_rule_beside_an_entry():
    spacer = Spacer(fix=True, dictionary=["푸른하늘은행", "수있"])
    text = "푸른하늘은행 에서 일한다\n감기때문에 쉬었다"
    assert [edit.rule for edit in find_edits(spacer, text)] == ["particle", "bound-noun"]


@pytest.mark.slow
def test_space_command_does_not_import_proofreading():
    command = [sys.executable, "-X", "importtime", "-m", "kospace", "space"]
    result = subprocess.run(command, input="할수있다".encode(), capture_output=True, check=True)
    assert b"kospace.spacer" in result.stderr
    assert b"kospace.proofreading" not in result.stderr
    assert b"kospace.orthography" not in result.stderr
