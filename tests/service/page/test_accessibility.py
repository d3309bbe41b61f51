"""The axe-core rules, target sizes and overflow, in each state of the page."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import Page, expect

from tests.service.helpers import ServerClient
from tests.service.page.helpers import enter_text, select_mode

pytestmark = pytest.mark.slow

MIN_TARGET_SIZE = 44


def assert_accessible(page: Page) -> None:
    results = Axe().run(page)
    assert results.violations_count == 0, results.generate_report()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    small_targets = page.locator("button:visible, summary:visible").evaluate_all(
        """(targets, size) => targets
            .filter((target) => Math.min(target.offsetWidth, target.offsetHeight) < size)
            .map((target) => target.outerHTML)""",
        MIN_TARGET_SIZE,
    )
    assert not small_targets


@pytest.mark.parametrize(
    ("scheme", "language", "width"),
    [("light", "ko", 360), ("dark", "en", 360), ("dark", "ko", 1200)],
)
def test_every_state_is_accessible(
    page: Page, server: ServerClient, scheme: str, language: str, width: int
) -> None:
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 740})
    if language == "en":
        page.get_by_role("button", name="English").click()
    expect(page.locator("html")).to_have_attribute("lang", language)
    enter_text(page, "밥을먹었다\n학교 에서 만나자\n我们明天去北京")
    page.locator("#settings summary").click()
    assert_accessible(page)

    select_mode(page, "review")
    page.locator("#alternatives-section summary").click()
    expect(page.locator(".alternative").first).to_be_visible()
    page.locator("#next").click()
    assert_accessible(page)
    for kind in ("insertion", "removal"):  # a mark must not rely on colour
        mark = page.locator(f"#reviewed .{kind}").first
        assert mark.evaluate("mark => getComputedStyle(mark, '::before').borderRightWidth") == "2px"

    page.locator("#accept-all").click()
    page.locator("#confirm").click()
    expect(page.locator("#delete-latest")).to_be_visible()
    expect(page.locator("#confirm")).to_be_enabled()
    assert_accessible(page)

    page.locator("#clear").click()
    assert_accessible(page)

    page.goto("about:blank")
    page.goto(server.page_url)
    page.locator("#token").fill("wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#token-error")).not_to_be_empty()
    assert_accessible(page)
