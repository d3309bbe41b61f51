"""Correct sentences for articles 41 to 50 have no finding, and similar mistakes have one."""

import unicodedata

import pytest

from kospace.proofreading import apply_edits, find_edits, select_findings

# `|` is a gap that may have a space or none.
CORRECT_SENTENCES = [
    # Article 43
    "지금은 세|시 십오|분입니다.",
    "아침 일곱|시부터 기다렸다.",
    "동생은 일|학년 이|반이다.",
    "이천이십|년 삼|월 오|일에 태어났다.",
    "백일|동 오백이|호에 산다.",
    "삼|번 출구로 나오세요.",
    "대회에서 삼|위를 했다.",
    "지하철 이|호선을 탔다.",
    "오늘은 제일|과를 배운다.",
    "30|인치 모니터를 샀다.",
    "시장에서 북어 한 쾌를 샀다.",
    # Articles 44 and 45
    "이억 삼천사백오십만 칠천팔백구십",
    "X 대 Y의 비율이다.",
    "자본 대 노동의 갈등이다.",
    "남 대 여 비율",
    # Article 46
    "좀|더 큰|것을 주세요.",
    "이|집 저|집 돌아다녔다.",
    "한|잔 두|잔 마시다 취했다.",
    "물 한|병 더 주세요.",
    # Article 47
    "눈이 올|성싶다.",
    "될|성싶은 나무는 다르다.",
    "그가 온|듯싶었다.",
    "늘 바쁜|척한다.",
    "다 아는|체한다.",
    "죽은|척할까?",
    "전문가인|양한다.",
    "견딜|만하니?",
    "있을|법한 일이다.",
    "넘어질|뻔했다.",
    "공격을 막아|낸다.",
    "그림자가 엷어|갑니다.",
    "밥을 먹어|치웠다.",
    "짐을 날라|주었다.",
    # Article 48
    "선우|진이 발표했다.",
    "황보|관 감독이 왔다.",
    # Articles 49 and 50
    "대한|상공|회의소가 열었다.",
    "한국|대학교 사범|대학을 나왔다.",
    "만성|골수성|백혈병을 앓았다.",
    "중거리|탄도|유도탄을 쐈다.",
    # 제, "my"
    "제 30대를 돌아봤어요.",
    "제 3살 아들이 아파요.",
    "제 1차 목표는 완주예요.",
    "제 100만 원을 돌려주세요.",
    "제 일은 제가 할게요.",
]


def correct_text(spacer, text):
    return apply_edits(text, select_findings(text, find_edits(spacer, text)))


@pytest.mark.parametrize("sentence", CORRECT_SENTENCES)
@pytest.mark.parametrize("separator", ["", " "])
def test_correct_sentence_has_no_finding(fixer, sentence, separator):
    for form in ("NFC", "NFD"):
        text = unicodedata.normalize(form, sentence.replace("|", separator))
        assert correct_text(fixer, text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("두시간 걸렸다.", "두 시간 걸렸다."),
        ("삼십분 동안 걸었다.", "삼십 분 동안 걸었다."),
        ("이 쪽으로 오세요.", "이쪽으로 오세요."),
        ("왜 그 때 안 왔어", "왜 그때 안 왔어"),
        ("아직 안 한게 많다.", "아직 안 한 게 많다."),
        ("할 만 하다.", "할 만하다."),
        ("남궁민씨가 왔다.", "남궁민 씨가 왔다."),
        ("한국의대학교는 많다.", "한국의 대학교는 많다."),
        ("제 20대 국회가 열렸다.", "제20대 국회가 열렸다."),
        ("제 5회 대회", "제5회 대회"),
        ("차 두 대 를 샀다.", "차 두 대를 샀다."),
    ],
)
def test_mistake_that_resembles_an_allowance_is_a_finding(fixer, text, expected):
    assert correct_text(fixer, text) == expected
