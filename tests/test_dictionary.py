import pickle
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

import kospace
from tests.helpers import assert_cli_error, invoke_cli

ENTRIES = ["바람의언덕빵집", "된장 찌개"]
SPACED = "바람의언덕빵집에서 된장 찌개를 먹었다"


@pytest.mark.parametrize(
    ("entries", "expected"),
    [
        (ENTRIES, SPACED),
        (["첫눈", "첫눈오는날의약속"], "어제 첫눈오는날의약속을 다 읽었다"),
        (["하나둘&셋상회"], "과일은 하나둘&셋상회에서 샀어요"),
        (["제3의눈2"], "오늘 제3의눈2를 봤다"),
        (["가방"], "친구가 방금 왔다"),
        (["am"], "오늘은 Steam에서 게임을 샀다"),
        (["GREENFIELDWORKS"], "we hired greenfieldworks last spring"),
        (["note book", "Q&A"], "bring a note book to the Q&A tonight"),
        (["am", "the"], "both teams are there"),
        (["an example", "12 34"], "보내는 곳은 https://anexample.net/1234 입니다"),
    ],
)
def test_entries(entries, expected):
    text = expected if "http" in expected else expected.replace(" ", "")
    assert kospace.space(text, dictionary=entries) == expected


def test_input_space_in_entry_is_removed_only_with_fix():
    text = "바람의 언덕빵집에서 Moon River를 들었다"
    entries = [*ENTRIES, "MoonRiver"]
    assert kospace.space(text, dictionary=entries) == text
    fixed = "바람의언덕빵집에서 MoonRiver를 들었다"
    assert kospace.space(text, dictionary=entries, fix=True) == fixed


def test_entry_does_not_cross_a_line_end():
    assert kospace.space("된장찌\n개", dictionary=ENTRIES) == kospace.space("된장찌\n개")


@pytest.mark.parametrize(
    ("form", "codec"), [("NFC", "utf-8-sig"), ("NFD", "utf-8"), ("NFC", "cp949"), ("NFC", "utf-16")]
)
def test_file_encodings_and_normalization_forms(tmp_path, form, codec):
    path = tmp_path / "entries.txt"
    text = unicodedata.normalize(form, "\r\n \r\n".join(f" {entry}\t" for entry in ENTRIES * 2))
    path.write_bytes(text.encode(codec))
    assert kospace.space(SPACED.replace(" ", ""), dictionary=path) == SPACED


def test_changed_file_is_reloaded_and_pickle_is_self_contained(tmp_path):
    path, text = tmp_path / "entries.txt", SPACED.replace(" ", "")
    path.write_text("")
    assert kospace.space(text, dictionary=str(path)) == kospace.space(text)
    path.write_text("\n".join(ENTRIES), "utf-8")
    assert kospace.space(text, dictionary=str(path)) == SPACED
    assert invoke_cli("space", "--dict", path, stdin=text.encode()).stdout.decode() == SPACED
    pickled = pickle.dumps(kospace.Spacer(dictionary=path))
    path.unlink()
    assert pickle.loads(pickled).space(text) == SPACED


def test_conflicting_entries_error_names_both_lines(tmp_path):
    path = tmp_path / "entries.txt"
    path.write_text("Data Base\n\nother\ndatabase\n")
    assert_cli_error(
        invoke_cli("space", "--dict", path), path, "lines 1 and 4", "'Data Base'", "'database'"
    )


@pytest.mark.parametrize(
    ("source", "error", "message"),
    [
        ("된장 찌개", kospace.KospaceError, "give entries as a list"),
        (["fine", None], TypeError, "entry 2: expected text, not NoneType"),
        (7, TypeError, "not int"),
        (["가" * 201], kospace.KospaceError, "line 1: over 200 characters"),
    ],
)
def test_invalid_dictionary_is_rejected(source, error, message):
    with pytest.raises(error, match=message):
        kospace.Spacer(dictionary=source)


FRAGMENTS = ["된장", "찌개", "를", "note", "Book", " ", "\n", "3.5", "'", "e\u0301", "\ud800", "🙂"]
text_strategy = st.lists(st.sampled_from(FRAGMENTS), max_size=20).map("".join)


@pytest.mark.slow
@given(st.lists(text_strategy, max_size=4), text_strategy, st.booleans())
def test_only_spaces_change_and_batch_matches_single_calls(batch, entry, fix):
    spacer = kospace.Spacer(fix=fix, dictionary=[entry])
    outputs = list(spacer.space_many(batch))
    assert outputs == [spacer.space(text) for text in batch]
    for text, output in zip(batch, outputs, strict=True):
        assert output.replace(" ", "") == text.replace(" ", "")
        assert output.count("3.5") == text.count("3.5")
        assert fix or output.count(" ") >= text.count(" ")
