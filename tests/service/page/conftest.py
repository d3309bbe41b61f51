"""Fixtures that open the page in real Chromium, with a 360-pixel viewport."""

import os
import shutil
from collections.abc import Iterator

import pytest
from playwright.sync_api import Browser, Page, expect, sync_playwright

from kospace.feedback_store import FeedbackStore
from tests.service.helpers import ServerClient, start_server
from tests.service.page.helpers import TIMEOUT_MS, TOKEN, wait_until_idle

# The page's requests time out when a test calls `expireTimeouts`, and never because of load.
MANUAL_TIMEOUTS_SCRIPT = """{
    const controllers = [];
    AbortSignal.timeout = () => controllers[controllers.push(new AbortController()) - 1].signal;
    window.expireTimeouts = () => controllers.splice(0).forEach((controller) => controller.abort());
}"""


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ServerClient]:
    with start_server(tmp_path_factory.mktemp("page"), "--token", TOKEN) as client:
        client.headers["authorization"] = f"Bearer {TOKEN}"
        yield client


@pytest.fixture(scope="module")
def browser() -> Iterator[Browser]:
    executable = shutil.which("chromium") or shutil.which("google-chrome")
    if not executable and not os.environ.get("KOSPACE_REQUIRE_BROWSER"):
        pytest.skip("no chromium on PATH")
    assert executable
    expect.set_options(timeout=TIMEOUT_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable)


@pytest.fixture
def blank_page(browser: Browser) -> Iterator[Page]:
    """A tab that fails the test if a script raises an error, or requests another host."""
    context = browser.new_context(
        viewport={"width": 360, "height": 640},
        locale="ko-KR",
        has_touch=True,
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(TIMEOUT_MS)
    context.add_init_script(MANUAL_TIMEOUTS_SCRIPT)
    page, page_errors, request_urls = context.new_page(), [], []
    page.on("pageerror", lambda error: page_errors.append(error))
    page.on("request", lambda request: request_urls.append(request.url))
    yield page
    context.close()
    assert not page_errors
    assert all(url.startswith("http://127.0.0.1:") for url in request_urls)


@pytest.fixture
def page(blank_page: Page, server: ServerClient) -> Page:
    FeedbackStore(server.database_path).delete_entries(None)
    blank_page.goto(f"{server.page_url}#token={TOKEN}")
    wait_until_idle(blank_page)
    return blank_page
