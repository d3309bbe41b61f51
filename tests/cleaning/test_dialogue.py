import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace.cleaning import CLEANERS
from tests.helpers import ROOT, assert_cli_error, invoke_cli

SCRIPT_PATH = ROOT / "corpora" / "sample_drama.txt"


def clean_text(kind, text, **options):
    return list(CLEANERS[kind](**options).clean_items(text.split("\n")))


@pytest.mark.parametrize(
    "line",
    [
        "민수\t밥 묵었나?",
        "민수: 밥 묵었나?",
        "민수 ： 밥 묵었나?",
        "  민수(웃으며): 밥 묵었나?",
        "민수 (웃으며) 밥 묵었나?",
        "민수(V.O.)\t밥 묵었나?",
        "손님 2: (문을 열고) 밥 묵었나? (나간다)",
        "민수: 밥(사이)묵었나?",
        "민수: (한참 망설이다가\n겨우) 밥 묵었나?",
        "민수:\n밥 묵었나?",
        "감독: 밥 묵었나?",
    ],
)
def test_drama_label_layouts(line):
    assert clean_text("drama", line) == ["밥 묵었나?"]


@pytest.mark.parametrize(
    "line",
    [
        "S#1. 카페 - 낮",
        "S#1 카페",
        "S1.",
        "씬1.\t카페",
        "씬/1 N, 건물 복도",
        "1. 낡은 집. 오후.",
        "S#15. INT. 카페 — 낮",
        "CUT TO:",
        "DISSOLVE TO.",
        "INSERT: 탁자 위의 편지",
        "(회상)",
        "몽타주",
        "끝.",
        "민수(32)가 들어온다.",
        "민수 (32, 회사원) 창가의 빈자리.",
        "민수, 컵을 내려놓고",
        "\t민수가 창밖을 본다.",
        "카페 안(낮) 사람들이 앉아 있다.",
        "민수(내레이션): 그해 겨울은 길었지.",
        "해설: 그해 겨울은 길었습니다.",
        "장소: 서울 변두리",
    ],
)
def test_drama_non_dialogue_is_dropped(line):
    assert clean_text("drama", f"민수: 왔나?\n{line}\n지영: 그래 왔다.") == ["왔나?", "그래 왔다."]


def test_drama_name_only_lines_and_continuation_lines():
    script = (
        "민수\n어디 가?\n\n문이 닫힌다.\n\n민수\n(작게)\n가지 마.\n\n지영\t안 가.\n\t여기 있을게."
    )
    assert clean_text("drama", script) == ["어디 가?", "가지 마.", "안 가.", "여기 있을게."]


def test_punctuation_is_removed_only_if_disabled():
    line = "민수: 네,'그거'는 안되요... 머라카노~"
    assert clean_text("drama", line) == ["네,'그거'는 안되요... 머라카노~"]
    assert clean_text("drama", line, punctuation=False) == ["네 그거는 안되요 머라카노"]


def test_command_cleans_sample_script(tmp_path):
    path = tmp_path / "script.txt"
    path.write_bytes(SCRIPT_PATH.read_text("utf-8").replace("\n", "\r\n").encode("cp949"))
    result = invoke_cli("clean", "drama", path)
    lines = result.stdout.decode().splitlines()
    assert (lines[0], lines[-1]) == ("니 지금 몇 신 줄 아나?", "시끄럽다. 바람이나 넣고 타라.")
    assert not any(
        substring in line
        for line in lines
        for substring in ("(", ":", "S#", "쉰여덟", "처음 알았다")
    )
    assert result.stderr.decode() == (
        "utterances kept: 60; dropped: speaker name 59, stage direction 7, title or cast 6, "
        "scene heading 5, marker 3, narration 1\n"
    )
    assert_cli_error(
        invoke_cli("clean", "drama", stdin="그냥 글이다.".encode()), "nothing in it looks like"
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "a.srt",
            "1\n00:00:01,000 --> 00:00:02,000\n자막: 아무개\n\n2\n00:00:03,000 --> 00:00:04,000\n"
            "- <i>누구세요?</i> - 민수: 나야(me).\n[문 여는 소리]\n♪ 라라라 ♪\n",
        ),
        (
            "a.smi",
            "<SAMI><BODY><SYNC Start=1><P Class=KRCC>(쿵) 누구세요?<br>나야(me).\n"
            "<SYNC Start=1><P Class=ENCC>Who is it?\n<SYNC Start=9><P Class=KRCC>&nbsp;\n",
        ),
    ],
)
def test_command_cleans_subtitles(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    assert (
        invoke_cli("clean", "subtitles", tmp_path / name).stdout.decode()
        == "누구세요?\n나야(me).\n"
    )


@pytest.mark.parametrize(
    "text",
    [
        "제1차 회의록\n일  시  1월 2일\n(10시 개의)\n"
        "&#9711;위원장 아무개  시작할까요?\n    (박수)\n"
        "1. 예산 심사의 건\n◯아무개 위원  (일어서서)\n  네, 좋습니다.\n◯출석 위원(2인)\n  아무개",
        "장소: 회의실\n[00:00:01] 화자 1: 시작할까요?\n[00:00:04] 화자 2: (웃음) 네, 좋습니다.",
        "주간 회의\n\n참석자 1 00:01\n시작할까요?\n\n참석자 2 00:04\n네, 좋습니다.",
        "--- 2027년 1월 2일 토요일 ---\n[가] [오후 3:00] 시작할까요?\n[나] [오후 3:01] 사진\n"
        "[나] [오후 3:01] 네, 좋습니다.",
        "2027. 1. 2. 오후 3:00, 가 : 시작할까요?\n2027. 1. 2. 오후 3:01, 나 : 네, 좋습니다.",
    ],
)
def test_transcript_layouts(text):
    assert clean_text("transcript", text) == ["시작할까요?", "네, 좋습니다."]


FRAGMENTS = [*"()[]:\t\n ◯-♪.가나1", "민수", "S#1", "00:01", "  "]


@given(st.sampled_from(["drama", "subtitles", "transcript"]), st.lists(st.sampled_from(FRAGMENTS)))
def test_output_is_a_subsequence_of_input(kind, fragments):
    remaining = iter("".join(fragments))
    for line in clean_text(kind, "".join(fragments)):
        assert line == " ".join(line.split()) != ""
        assert all(character in remaining for character in line.replace(" ", ""))


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["누구세요?", "Who is it?", "100"], ["누구세요?", "100"]),
        (["你是谁", "Кто там?"], ["你是谁"]),
        (["Who is it？", "It is me。"], ["Who is it？", "It is me。"]),
    ],
)
def test_subtitle_translation_track_is_dropped(lines, expected):
    assert clean_text("subtitles", "\n".join(lines)) == expected
