"""Findings in the text, the decisions on them, and long texts."""

import re

import pytest
from playwright.sync_api import Page, expect

from kospace.service.schemas import MAX_REVIEW_LENGTH
from tests.service.helpers import ServerClient
from tests.service.page.helpers import (
    accept_all,
    assert_output,
    assert_status,
    confirm_text,
    copy_output,
    enter_review_text,
    enter_text,
    intercept_request,
    locate_gap,
    read_clipboard,
    read_stored_texts,
    select_mode,
    toggle_gap,
    wait_until_idle,
)

pytestmark = pytest.mark.slow

TEXT = "😀 밥을먹었다\n학교 에서 만나자\n친구를만났다"
CORRECTED_TEXT = "😀 밥을 먹었다\n학교에서 만나자\n친구를 만났다"


def test_tap_on_a_finding_shows_its_reason_in_the_page_language(
    page: Page, server: ServerClient
) -> None:
    enter_review_text(page, TEXT)
    assert_output(page, TEXT)
    expect(page.locator("#summary")).to_have_text("3곳 남음")
    page.locator("#reviewed .removal").tap()
    expect(page.locator("#change")).to_have_text("학교 에서 → 학교에서")
    for language, title in (("ko", "2/3 · 조사"), ("en", "2/3 · Particle")):
        response = server.post("/v1/check", json={"text": TEXT, "language": language}).json()
        expect(page.locator("#reason")).to_have_text(response["findings"][1]["message"])
        expect(page.locator("#panel-title")).to_contain_text(title)
        page.locator("#language").click()


def test_accept_and_skip_advance_and_can_be_revised(page: Page) -> None:
    enter_review_text(page, TEXT)
    for button in ("#next", "#accept", "#skip"):
        page.locator(button).click()
    assert copy_output(page) == "😀 밥을 먹었다\n학교 에서 만나자\n친구를만났다"
    assert_status(page, "남은 1곳은 고치지 않았습니다")
    page.locator("#previous").click()
    expect(page.locator("#skip")).to_have_attribute("aria-pressed", "true")
    for _ in range(2):
        page.locator("#accept").click()
    assert_output(page, CORRECTED_TEXT)
    expect(page.locator("#summary")).to_have_text("모두 확인함")
    for button, expected_position in (("#next", "1/3"), ("#previous", "3/3")):
        page.locator(button).click()
        expect(page.locator("#panel-title")).to_contain_text(expected_position)
    page.locator("#close-panel").click()
    expect(page.locator("#panel")).to_be_hidden()


def test_accept_all_keeps_skipped_findings_and_can_be_undone(page: Page) -> None:
    enter_review_text(page, TEXT)
    for button in ("#next", "#skip", "#accept-all"):
        page.locator(button).click()
    assert_output(page, CORRECTED_TEXT.replace("밥을 ", "밥을"))
    page.get_by_role("button", name="되돌리기").click()
    assert_output(page, TEXT)
    expect(page.locator("#summary")).to_have_text("2곳 남음")


def test_gap_without_a_finding_can_be_toggled_by_touch(page: Page) -> None:
    enter_review_text(page, "See you at noon.")
    expect(page.locator("#summary")).to_have_text("고칠 곳 없음")
    page.touchscreen.tap(*locate_gap(page, 10))
    page.get_by_role("button", name="띄우기", exact=True).tap()
    assert_output(page, "See you at no on.")
    for _ in range(2):
        page.locator("#previous-gap").click()
    page.get_by_role("button", name="붙이기", exact=True).click()
    assert copy_output(page) == "See you atno on."


def test_touch_beside_a_finding_selects_it(page: Page) -> None:
    enter_review_text(page, "We think you willhave time.")
    page.touchscreen.tap(*locate_gap(page, 13))
    expect(page.locator("#after")).to_have_text("will have")


def test_mark_at_the_end_of_a_line_is_not_split(page: Page) -> None:
    enter_review_text(page, "학교 에서 만나자 밥을먹었다 " * 3)
    script = """(container) => {
        const isSplit = (mark) => new Set(Array.from(mark.getClientRects(), ({ y }) => y)).size > 1;
        return Array.from({ length: 150 }, (_, index) => 150 + index).filter((width) => {
            container.style.width = `${width}px`;
            return Array.from(container.querySelectorAll(".mark")).some(isSplit);
        });
    }"""
    assert page.locator("#reviewed").evaluate(script) == []
    accept_all(page)
    assert page.locator("#reviewed").evaluate(script) == []


def test_no_space_can_enter_a_character_or_a_line_break(page: Page, server: ServerClient) -> None:
    enter_review_text(page, "👨‍👩‍👧🇰🇷e\u0301\n\t😀😀")
    page.locator("#reviewed").focus()
    for _ in range(3):
        page.keyboard.press("ArrowRight")
        page.keyboard.press("Space")
    confirm_text(page)
    assert read_stored_texts(server)[0][1] == "👨‍👩‍👧 🇰🇷 e\u0301\n\t😀 😀"


def test_review_works_with_keyboard_only(page: Page, server: ServerClient) -> None:
    for key in ("Tab", "Tab", "ArrowRight", "Tab", "Tab"):
        page.keyboard.press(key)
    page.keyboard.insert_text(TEXT)
    wait_until_idle(page)
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("#gap-announcement")).to_contain_text("학교, 에서 사이 붙이기")
    for key in ("Delete", "Enter", "End", "ArrowLeft", "Space", "Escape", *["Tab"] * 6):
        page.keyboard.press(key)
    expect(page.locator("#confirm")).to_be_focused()
    page.keyboard.press("Enter")
    assert_status(page, "저장했습니다")
    assert read_stored_texts(server) == [(TEXT, "😀 밥을 먹었다\n학교 에서 만나자\n친구를 만 났다")]


def test_decisions_survive_typing_and_changes_of_mode_and_settings(
    page: Page, server: ServerClient
) -> None:
    enter_review_text(page, "밥을먹었다\n학교 에서 만나자")
    for button in ("#next", "#skip", "#accept"):
        page.locator(button).click()
    toggle_gap(page, 4)
    page.locator("#text").press("Control+End")
    page.keyboard.type(".")
    page.keyboard.press("Control+Home")
    page.keyboard.insert_text("😀\n")
    expected = "😀\n밥을먹었 다\n학교에서 만나자."
    assert_output(page, expected)
    select_mode(page, "immediate")
    assert_output(page, expected, "#result")
    assert copy_output(page) == expected
    select_mode(page, "review")
    page.locator("#settings summary").click()
    page.locator("#fix").check()
    page.locator("#model").select_option("ko")
    wait_until_idle(page)
    expect(page.locator("#summary")).to_have_text("모두 확인함")
    confirm_text(page)
    assert read_stored_texts(server) == [("😀\n밥을먹었다\n학교 에서 만나자.", expected)]


def test_decision_made_while_a_request_is_in_flight_follows_its_gap(page: Page) -> None:
    enter_review_text(page, "밥을먹었다")
    with intercept_request(page, "**/v1/check") as routes:
        page.locator("#text").fill("나는 밥을먹었다")
    page.locator("#accept-all").click()
    routes[0].continue_()
    assert_output(page, "나는 밥을 먹었다")


@pytest.mark.parametrize(
    ("edits", "expected"),
    [
        (["어제친구를만났다!"], "어제친 구를만났다!"),
        (["밥을먹었다\n친구를만났다\n잘잤다"], "밥을먹었다\n친 구를만났다\n잘잤다"),
        (["친구를 만났다."], "친 구를 만났다."),
        (["", "친구를만났다"], "친 구를만났다"),
        (["친척을만났다"], "친척을만났다"),
        (["친\n구를만났다"], "친\n구를만났다"),
        (["", "친구가왔다"], "친구가왔다"),
        (["친 구를만났다", "친구를만났다"], "친구를만났다"),
    ],
    ids=["both ends", "lines", "space", "undo", "edited", "split", "new text", "space deleted"],
)
def test_decision_follows_its_gap_through_edits(
    page: Page, edits: list[str], expected: str
) -> None:
    enter_review_text(page, "친구를만났다")
    toggle_gap(page, 1)
    for text in edits:
        enter_text(page, text)
    assert copy_output(page) == expected
    assert_output(page, expected)


def test_chosen_alternative_survives_typing_until_the_text_is_cleared(page: Page) -> None:
    enter_review_text(page, "밥을먹었다")
    page.get_by_text("다른 띄어쓰기 보기").click()
    alternative = page.locator(".alternative").nth(1)
    expected = alternative.text_content()
    alternative.click()
    enter_text(page, "밥을먹었다.")
    assert_output(page, f"{expected}.")
    page.locator("#clear").click()
    enter_text(page, "밥을먹었다")
    expect(page.locator("#reviewed .mark")).to_have_class([re.compile("pending")])


def test_undo_after_clear_restores_the_text_and_its_decisions(page: Page) -> None:
    enter_review_text(page, TEXT)
    for button in ("#next", "#accept", "#skip", "#clear"):
        page.locator(button).click()
    expect(page.locator("#text")).to_be_empty()
    for mode in ("immediate", "review"):
        select_mode(page, mode)
    page.get_by_role("button", name="되돌리기").click()
    expect(page.locator("#text")).to_have_value(TEXT)
    expect(page.locator("#reviewed .mark")).to_have_class(
        [re.compile(state) for state in ("accepted", "skipped", "pending")]
    )

    page.locator("#clear").click()
    enter_text(page, "밥")
    expect(page.locator("#undo-clear")).to_be_hidden()


def test_html_input_is_rendered_as_text(page: Page) -> None:
    text = "<img src=x onerror=alert(1)><b>굵은글씨</b>"
    enter_text(page, text)
    expect(page.locator("#result")).to_contain_text("<img src=x")
    select_mode(page, "review")
    assert_output(page, text)
    page.get_by_text("다른 띄어쓰기 보기").click()
    expect(page.locator(".alternative").first).to_contain_text("<img src=x")
    page.mouse.click(*locate_gap(page, text.replace(" ", "").index("굵")))
    expect(page.locator("#before")).to_contain_text("<b>")
    expect(page.locator("main img, main b")).to_have_count(0)


@pytest.mark.parametrize("separator", ["\n", ""], ids=["many lines", "one line"])
def test_longest_text_can_be_reviewed_and_saved(
    page: Page, server: ServerClient, separator: str
) -> None:
    sentences = (f"{index}번버스를타고학교에갔다.{separator}" for index in range(6000))
    text = "".join(sentences)[:MAX_REVIEW_LENGTH]
    expected = server.post("/v1/check", json={"text": text}).json()
    select_mode(page, "review")
    # `fill` types through Chromium's editor, whose time is quadratic in the number of lines.
    page.locator("#text").evaluate(
        "(box, text) => { box.value = text; box.dispatchEvent(new Event('input')); }", text
    )
    wait_until_idle(page)
    assert page.locator("#reviewed").text_content() == text
    assert page.locator("#reviewed *").count() < 1.02 * len(expected["findings"])

    for button in ("#previous", "#next", "#previous"):
        page.locator(button).click()
        for control in ("#previous", "#next", "#accept", "#accept-all", "#copy-only", "#confirm"):
            expect(page.locator(control)).to_be_in_viewport(ratio=1)
        mark, dock = (page.locator(selector).bounding_box() for selector in (".selected", "#dock"))
        assert 0 <= mark["y"] <= dock["y"] - mark["height"]

    # A decision costs the same in a text of any length: it rebuilds only the blocks that change.
    rebuilt_block_count = page.evaluate("""() => {
        const observer = new MutationObserver(() => {});
        observer.observe(document.getElementById("reviewed"), { childList: true, subtree: true });
        document.getElementById("accept").click();
        return new Set(observer.takeRecords().map(({ target }) => target)).size;
    }""")
    assert rebuilt_block_count == 2

    confirm_text(page)
    assert read_stored_texts(server) == [(text, expected["text"])]
    assert read_clipboard(page) == expected["text"]

    page.evaluate("navigator.clipboard.writeText('')")
    page.evaluate("""() => {
        const { children } = document.getElementById("reviewed");
        getSelection().setBaseAndExtent(children[0], 0, children[2], 0);
    }""")
    page.keyboard.press("Control+C")
    selected_text = "".join(page.locator("#reviewed .block").all_text_contents()[:2])
    assert read_clipboard(page) == selected_text


def test_text_over_the_limit_is_refused_without_stale_findings(page: Page) -> None:
    enter_review_text(page, "밥을먹었다")
    enter_text(page, "a " * (MAX_REVIEW_LENGTH // 2 + 1))
    assert_status(page, "글이 너무 깁니다")
    assert_output(page, "")
