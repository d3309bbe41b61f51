"""The text box, the clipboard, the settings and the language hint."""

import pytest
from playwright.sync_api import Page, expect

from kospace.proofreading import RULES
from tests.service.helpers import ServerClient
from tests.service.page.helpers import (
    assert_output,
    copy_output,
    enter_text,
    read_stored_texts,
    select_mode,
)

pytestmark = pytest.mark.slow


def test_immediate_mode_preserves_ime_composition_and_caret(
    page: Page, server: ServerClient
) -> None:
    text_box, cdp_session = page.locator("#text"), page.context.new_cdp_session(page)
    text_box.fill("오늘가좋네요")
    text_box.evaluate("box => box.setSelectionRange(2, 2)")
    page.keyboard.insert_text("날")
    for syllable in ("ㅆ", "씨"):
        cdp_session.send(
            "Input.imeSetComposition", {"text": syllable, "selectionStart": 1, "selectionEnd": 1}
        )
        expect(page.locator("#result")).to_contain_text(syllable)
    page.keyboard.insert_text("씨")  # duplicates the syllable if composition was interrupted
    expect(page.locator("#result")).to_have_text("오늘 날씨가 좋네요")
    assert text_box.evaluate("box => [box.value, box.selectionStart]") == ["오늘날씨가좋네요", 4]
    assert (copy_output(page), read_stored_texts(server)) == ("오늘 날씨가 좋네요", [])


def test_text_box_prefers_korean_fonts(page: Page) -> None:
    """Font fallback at every Korean word makes typing in a long paragraph slow."""
    font_families = page.locator("#text").evaluate("box => getComputedStyle(box).fontFamily")
    preferred_families = font_families.partition("system-ui")[0]
    for family in ("Apple SD Gothic Neo", "Malgun Gothic", "Noto Sans CJK KR"):
        assert family in preferred_families


def test_copy_works_without_the_clipboard_api(page: Page) -> None:
    page.evaluate("() => { navigator.clipboard.writeText = undefined; }")
    enter_text(page, "밥을먹었다\n친구를만났다")
    assert copy_output(page) == "밥을 먹었다\n친구를 만났다"


def test_settings_survive_a_reload(page: Page) -> None:
    select_mode(page, "review")
    page.locator("#settings summary").click()
    page.locator("#fix").check()
    page.locator("#model").select_option("en")
    page.locator("#language").click()
    page.reload()
    expect(page.get_by_label("Review", exact=True)).to_be_checked()
    expect(page.locator("#settings summary")).to_have_text("Settings English")
    with page.expect_request(lambda request: request.url.endswith("/space")) as request:
        enter_text(page, "Seeyou")
        select_mode(page, "immediate")
    assert request.value.post_data_json == {"text": "Seeyou", "model": "en", "fix": True}


@pytest.mark.parametrize(
    "script",
    [
        "localStorage['kospace-settings'] = JSON.stringify({language: 'fr', mode: 1, model: {}})",
        "localStorage['kospace-settings'] = '{'",
        "Object.defineProperty(window, 'localStorage', { get() { throw new Error(); } })",
    ],
    ids=["invalid values", "invalid JSON", "disabled"],
)
def test_unusable_storage_gives_the_default_settings(page: Page, script: str) -> None:
    page.add_init_script(script)
    page.reload()
    enter_text(page, "밥을먹었다")
    assert copy_output(page) == "밥을 먹었다"
    select_mode(page, "review")


def test_hint_offers_the_model_for_chinese_text_and_back(page: Page) -> None:
    for text in ("大韓民國 헌법", "東京都に行く", "밥을먹었다"):
        enter_text(page, text)
        expect(page.locator("#model-hint")).to_be_hidden()
    enter_text(page, "我们明天去北京")
    expect(page.locator("#model-hint")).to_contain_text("중국어 글 같습니다")
    page.get_by_role("button", name="언어 바꾸기: 중국어").click()
    assert_output(page, "我们 明天 去 北京", "#result")
    expect(page.locator("#model-hint")).to_be_hidden()
    enter_text(page, "밥을먹었다")
    page.get_by_role("button", name="언어 바꾸기: 자동").click()
    assert_output(page, "밥을 먹었다", "#result")


def test_each_example_has_findings_in_review(page: Page) -> None:
    select_mode(page, "review")
    for _ in ("ko", "en"):
        page.locator("#example").click()
        expect(page.locator("#reviewed .pending").first).to_be_attached()
        page.locator("#clear").click()
        page.locator("#language").click()


def test_both_languages_have_every_message_and_rule_label(page: Page) -> None:
    korean, english = page.evaluate("""async () => {
        const { MESSAGES } = await import("./page/messages.js");
        return Object.values(MESSAGES).map((all) => [all, all.ruleLabels].map(Object.keys));
    }""")
    assert korean == english
    assert set(korean[1]) == set(RULES)
