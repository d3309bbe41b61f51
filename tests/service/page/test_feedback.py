"""Saving a reviewed text, and deleting it again."""

import pytest
from playwright.sync_api import Page, expect

from kospace.feedback_store import FeedbackStore
from tests.service.helpers import ServerClient
from tests.service.page.helpers import (
    assert_output,
    assert_status,
    confirm_text,
    copy_output,
    enter_review_text,
    enter_text,
    intercept_request,
    read_clipboard,
    read_stored_texts,
    select_mode,
    toggle_gap,
)

pytestmark = pytest.mark.slow


def delete_saved_text(page: Page, name: str = "방금 저장한 글 지우기") -> None:
    page.get_by_role("button", name=name).click()
    assert_status(page, "지웠습니다")


def test_only_a_confirmed_text_is_stored(page: Page, server: ServerClient) -> None:
    enter_review_text(page, " 밥을먹었다😀\n친구를만났다")
    page.locator("#reviewed .mark").first.click()
    page.locator("#skip").click()
    page.locator("#accept").click()
    assert copy_output(page) == " 밥을먹었다😀\n친구를 만났다"
    assert read_stored_texts(server) == []
    page.evaluate("navigator.clipboard.writeText('')")
    for _ in range(2):
        confirm_text(page)
    assert read_clipboard(page) == " 밥을먹었다😀\n친구를 만났다"
    assert read_stored_texts(server) == [(" 밥을먹었다😀\n친구를만났다", read_clipboard(page))]
    delete_saved_text(page)
    assert read_stored_texts(server) == []


def test_text_with_a_pending_finding_is_not_stored(page: Page, server: ServerClient) -> None:
    enter_review_text(page, "밥을먹었다")
    expect(page.locator("#consent")).to_be_hidden()
    page.locator("#confirm").click()
    assert_status(page, "남은 1곳을 먼저")
    assert read_stored_texts(server) == []
    page.locator("#accept").click()
    expect(page.locator("#consent")).to_be_in_viewport()


def test_saving_is_busy_until_the_response_arrives(page: Page, server: ServerClient) -> None:
    enter_review_text(page, "밥을 먹었다")
    with intercept_request(page, "**/v1/feedback") as routes:
        page.locator("#confirm").click()
    expect(page.locator("#confirm")).to_have_text("저장 중…")
    expect(page.locator("#confirm")).to_be_disabled()
    expect(page.locator("#status")).to_be_empty()
    toggle_gap(page, 4)
    page.locator("#confirm").dispatch_event("click")
    routes[0].continue_()
    assert_status(page, "저장했습니다. 고맙습니다! 그 뒤에 바꾼 내용은 저장되지 않았습니다.")
    expect(page.locator("#confirm")).to_have_text("확인하고 복사")
    assert read_stored_texts(server) == [("밥을 먹었다", "밥을 먹었다")]


def test_save_that_timed_out_can_be_retried_and_deleted(page: Page, server: ServerClient) -> None:
    enter_review_text(page, "밥을 먹었다")
    with intercept_request(page, "**/v1/feedback") as routes:
        page.locator("#confirm").click()
    routes[0].fetch()
    page.evaluate("expireTimeouts()")
    assert_status(page, "저장됐는지 알 수 없습니다")
    expect(page.locator("#delete-latest")).to_be_visible()
    confirm_text(page)
    assert len(read_stored_texts(server)) == 1
    delete_saved_text(page)
    assert read_stored_texts(server) == []


def test_delete_removes_every_version_of_the_text(page: Page, server: ServerClient) -> None:
    enter_review_text(page, "밥을먹었다")
    confirm_text(page)
    toggle_gap(page, 3)
    expect(page.locator("#status")).to_be_empty()  # this spacing is not saved yet
    confirm_text(page)
    assert read_stored_texts(server) == [("밥을먹었다", "밥을 먹 었다")]
    enter_text(page, "오늘밥을먹었다")
    confirm_text(page)
    page.reload()
    enter_review_text(page, "오늘밥을먹었다.")
    confirm_text(page)
    assert len(read_stored_texts(server)) == 3
    delete_saved_text(page)
    assert "먹".encode() not in server.database_path.read_bytes()
    assert "먹" not in page.evaluate("JSON.stringify([sessionStorage, localStorage])")
    expect(page.get_by_role("button", name="글 지우기")).to_have_count(0)


@pytest.mark.parametrize("width", [360, 1200])
def test_delete_keeps_unrelated_texts_until_all_are_deleted(
    page: Page, server: ServerClient, width: int
) -> None:
    page.set_viewport_size({"width": width, "height": 740})
    for text in ("밥을먹었다", "친구를만났다", "밥을먹었다!"):
        enter_review_text(page, text)
        confirm_text(page)
    box = page.locator("#delete-latest").bounding_box()
    delete_saved_text(page)
    assert_status(page, "다른 글은 남아 있습니다")
    # The second tap of a double tap lands on the same button, which is now disabled.
    assert page.locator("#delete-latest").bounding_box() == box
    expect(page.locator("#delete-latest")).to_be_disabled()
    assert read_stored_texts(server) == [("친구를만났다", "친구를 만났다")]
    delete_saved_text(page, "모두 지우기")
    assert read_stored_texts(server) == []


def test_entry_can_be_deleted_after_a_reload_with_full_storage(
    page: Page, server: ServerClient
) -> None:
    page.evaluate("""() => {
        sessionStorage.reserved = "x".repeat(100);
        for (let size = 1 << 22; size; size >>= 1) {
            try { sessionStorage[size] = "x".repeat(size); } catch {}
        }
        sessionStorage.removeItem("reserved");
    }""")
    enter_review_text(page, "밥을 먹었다\n" * 50)
    confirm_text(page)
    page.reload()
    delete_saved_text(page)
    assert read_stored_texts(server) == []


def test_entry_whose_response_was_lost_is_stored_once_and_deleted(
    page: Page, server: ServerClient
) -> None:
    enter_review_text(page, "밥을 먹었다")
    with intercept_request(page, "**/v1/feedback") as routes:
        page.locator("#confirm").click()
    routes[0].fetch()
    routes[0].abort()
    assert_status(page, "연결할 수 없습니다")
    expect(page.locator("#delete-latest")).to_be_visible()
    confirm_text(page)
    assert len(read_stored_texts(server)) == 1
    delete_saved_text(page)
    assert read_stored_texts(server) == []


def test_entry_deleted_on_the_server_can_be_saved_and_deleted_again(
    page: Page, server: ServerClient
) -> None:
    enter_review_text(page, "밥을먹었다")
    for _ in range(2):
        confirm_text(page)
        assert FeedbackStore(server.database_path).delete_entries(None) == 1
    delete_saved_text(page)


@pytest.mark.parametrize("status", [200, 503])
def test_response_without_an_id_is_not_reported_as_saved(page: Page, status: int) -> None:
    enter_review_text(page, "밥을 먹었다")
    page.route("**/v1/feedback", lambda route: route.fulfill(status=status, json={"detail": "x"}))
    page.locator("#confirm").click()
    expect(page.locator("#status")).to_have_class("error")
    expect(page.locator("#status")).not_to_contain_text("저장했습니다")


def test_failed_deletion_is_reported_and_can_be_retried(page: Page, server: ServerClient) -> None:
    enter_review_text(page, "밥을먹었다")
    confirm_text(page)
    with intercept_request(page, "**/v1/feedback/*") as routes:
        page.locator("#delete-latest").click()
    expect(page.locator("#delete-latest")).to_have_text("지우는 중…")
    routes[0].abort()
    expect(page.locator("#status")).to_have_class("error")
    delete_saved_text(page)
    assert read_stored_texts(server) == []


def test_text_typed_after_confirming_is_not_stored(page: Page, server: ServerClient) -> None:
    select_mode(page, "review")
    with intercept_request(page, "**/v1/check") as routes:
        page.locator("#text").fill("밥을 먹었다.")
    page.locator("#confirm").click()
    page.locator("#text").fill("밥을 먹었다. 비밀")
    routes[0].continue_()
    assert_status(page, "글이 바뀌었습니다")
    assert_output(page, "밥을 먹었다. 비밀")
    assert read_stored_texts(server) == []
