"""Actions on the page. Each waits for a state of the page, and none for a duration.

Tests use `click` unless touch is their subject, since `tap` may return before its click event.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from playwright.sync_api import Page, Route, expect

from kospace.feedback_store import FeedbackStore
from tests.service.helpers import ServerClient

TOKEN = "open-sesame"
TIMEOUT_MS = 120_000  # reached only by a test that fails
_POLL_INTERVAL_MS = 20

_LOCATE_GAP_SCRIPT = """(container, offset) => {
    const walker = document.createTreeWalker(container, NodeFilter.SHOW_TEXT);
    for (let node; (node = walker.nextNode()); ) {
        for (let index = 0; index < node.length; index++) {
            if (node.data[index] === " " || --offset) continue;
            const range = new Range();
            range.setStart(node, index);
            range.setEnd(node, index + 1);
            scrollBy(0, range.getBoundingClientRect().top - 100);
            const { right, top, bottom } = range.getBoundingClientRect();
            return [right - 1, (top + bottom) / 2];
        }
    }
}"""


def wait_until_idle(page: Page) -> None:
    """Wait for the output of the current text and settings, or for an error."""
    expect(page.locator("#workspace")).to_have_attribute("aria-busy", "false")


def enter_text(page: Page, text: str) -> None:
    page.locator("#text").fill(text)
    wait_until_idle(page)


def select_mode(page: Page, mode: str) -> None:
    page.locator(f"[name=mode][value={mode}]").check()
    wait_until_idle(page)


def enter_review_text(page: Page, text: str) -> None:
    select_mode(page, "review")
    enter_text(page, text)


def locate_gap(page: Page, offset: int) -> list[float]:
    """Scroll to the gap after `offset` UTF-16 code units other than spaces, and return its x, y."""
    return page.locator("#reviewed").evaluate(_LOCATE_GAP_SCRIPT, offset)


def toggle_gap(page: Page, offset: int) -> None:
    page.mouse.click(*locate_gap(page, offset))
    page.locator("#toggle").click()


def accept_all(page: Page) -> None:
    if page.locator("#reviewed .pending").count():
        page.locator("#accept-all").click()


def copy_output(page: Page) -> str:
    page.locator("#copy:visible, #copy-only:visible").click()
    assert_status(page, "복사했습니다.")
    return read_clipboard(page)


def confirm_text(page: Page) -> None:
    accept_all(page)
    with page.expect_response("**/v1/feedback"):
        page.locator("#confirm").click()
    assert_status(page, "저장했습니다")


def assert_status(page: Page, expected: str) -> None:
    expect(page.locator("#status")).to_contain_text(expected)


def assert_output(page: Page, expected: str, selector: str = "#reviewed") -> None:
    expect(page.locator(selector)).to_have_js_property("textContent", expected)


def read_clipboard(page: Page) -> str:
    return page.evaluate("navigator.clipboard.readText()")


def read_stored_texts(server: ServerClient) -> list[tuple[str, str]]:
    entries = FeedbackStore(server.database_path).list_entries()
    return [(entry.text, entry.corrected) for entry in entries]


@contextmanager
def intercept_request(page: Page, pattern: str) -> Iterator[list[Route]]:
    """Leave the block once it has caused a request, whose unanswered route is then in the list."""
    routes: list[Route] = []
    page.route(pattern, lambda route: route.continue_() if routes else routes.append(route))
    yield routes
    for _ in range(TIMEOUT_MS // _POLL_INTERVAL_MS):
        if routes:
            return
        page.wait_for_timeout(_POLL_INTERVAL_MS)
    raise AssertionError(f"no request matched {pattern}")
