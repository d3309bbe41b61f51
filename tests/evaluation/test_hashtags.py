import pytest

from kospace import KospaceError
from kospace.evaluation.hashtags import (
    compute_exact_match,
    is_held_out,
    join_spelled_acronyms,
    read_hashtags,
)


def test_exact_match_accepts_any_answer_and_ignores_case_and_underscores(tmp_path):
    path = tmp_path / "tags.tsv"
    path.write_text("nothere\tnot here\tno there\n\nmaxsize\tMAX_SIZE\nsunnyday\tsunny day\n")
    predictions = ["No There", "max size", "sunnyday"]
    assert compute_exact_match(read_hashtags(path), predictions) == pytest.approx(2 / 3)


def test_line_without_answer_is_rejected(tmp_path):
    path = tmp_path / "tags.tsv"
    path.write_text("sunnyday\tsunny day\nnothere\n")
    with pytest.raises(KospaceError, match=r"line 2: expected a tag, a tab.*received 'nothere'"):
        read_hashtags(path)


def test_held_out_selection_ignores_case_and_spacing():
    selection = [is_held_out(f"day{index}", 0.25) for index in range(1000)]
    assert selection == [is_held_out(f"Day_{index}", 0.25) for index in range(1000)]
    assert 200 < sum(selection) < 300


def test_spelled_acronyms_are_joined():
    assert join_spelled_acronyms("Open B S D Is A System") == "Open BSD Is A System"
