"""The token form, failed requests, a restarted server and other origins."""

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import Page, Route, expect

from kospace.feedback_store import FeedbackStore
from tests.service.helpers import ServerClient, start_server
from tests.service.page.helpers import (
    TOKEN,
    accept_all,
    assert_output,
    assert_status,
    enter_review_text,
    enter_text,
    intercept_request,
    select_mode,
)

pytestmark = pytest.mark.slow


def submit_token(page: Page, token: str) -> None:
    page.locator("#token").fill(token)
    page.keyboard.press("Enter")


def test_token_form_shows_no_error_before_the_first_try(
    blank_page: Page, server: ServerClient
) -> None:
    page = blank_page
    page.goto(server.page_url)
    expect(page.locator("#token")).to_be_focused()
    expect(page.locator("#token-error")).to_be_empty()
    expect(page.locator("#status")).to_be_empty()
    submit_token(page, "wrong")
    expect(page.get_by_role("alert")).to_have_text("접속 암호가 맞지 않습니다.")
    submit_token(page, TOKEN)
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.reload()
    enter_text(page, "밥을먹었다")
    assert_output(page, "밥을 먹었다", "#result")


def test_dismissed_token_form_can_be_reopened_and_keeps_the_input(
    page: Page, server: ServerClient
) -> None:
    with page.expect_response("**/v1/models"):
        page.goto(f"{server.page_url}#token=wrong")
    page.locator("#text").fill("밥을먹었다")
    page.get_by_role("button", name="취소").click()
    assert_status(page, "접속 암호가 필요합니다")
    page.get_by_role("button", name="다시 시도").click()
    expect(page.locator("#token")).to_be_focused()
    page.goto(f"{server.page_url}#token={TOKEN}")
    assert_output(page, "밥을 먹었다", "#result")
    assert "token" not in page.url


def test_token_with_a_percent_sign_is_read_from_the_url(page: Page, server: ServerClient) -> None:
    with page.expect_request("**/v1/models") as request:
        page.goto(f"{server.page_url}#token=100%")
    assert request.value.headers["authorization"] == "Bearer 100%"


@pytest.mark.parametrize(
    "failure", ["연결할 수 없습니다", "응답하지 않습니다"], ids=["offline", "timeout"]
)
def test_failed_check_can_be_retried_and_keeps_the_decisions(page: Page, failure: str) -> None:
    enter_review_text(page, "밥을먹었다")
    accept_all(page)
    with intercept_request(page, "**/v1/check") as routes:
        page.locator("#text").fill("밥을먹었다.")
    if failure == "응답하지 않습니다":
        page.evaluate("expireTimeouts()")
    else:
        routes[0].abort()
    assert_status(page, failure)
    page.get_by_role("button", name="다시 시도").click()
    assert_output(page, "밥을 먹었다.")
    expect(page.locator("#status")).to_be_empty()


@contextmanager
def replace_server(page: Page, directory: Path, *arguments: str) -> Iterator[ServerClient]:
    """Forward the API requests of `page` to a new server. A port cannot be reused reliably."""

    def forward_request(route: Route) -> None:
        request = route.request
        headers = {
            name: value
            for name, value in request.headers.items()
            if name in ("authorization", "content-type")
        }
        url_path = urlsplit(request.url).path
        response = server.request(
            request.method, url_path, content=request.post_data_buffer, headers=headers
        )
        route.fulfill(status=response.status_code, json=response.json())

    with start_server(directory, *arguments) as server:
        page.route("**/v1/*", forward_request)
        yield server
        page.unroute("**/v1/*")


def test_open_tab_recovers_from_restarts_with_other_models_and_tokens(
    blank_page: Page, tmp_path: Path
) -> None:
    page = blank_page
    with start_server(tmp_path, "--model", "en", "--model", "auto") as server:
        page.goto(server.page_url)
        page.locator("#settings summary").click()
        page.locator("#model").select_option("auto")
        enter_review_text(page, "밥을먹었다\n" * 60)
        accept_all(page)

    with replace_server(page, tmp_path, "--model", "ko", "--token", "new") as server:
        page.evaluate("scrollTo(0, 1500)")
        page.locator("#confirm").click()
        expect(page.locator("#token")).to_be_in_viewport()
        expect(page.locator("#token-error")).to_be_empty()
        submit_token(page, "new")
        assert_status(page, "저장했습니다")
        (entry,) = FeedbackStore(server.database_path).list_entries()
        assert (entry.model, entry.corrected) == ("ko", "밥을 먹었다\n" * 60)
        expect(page.locator("#model option")).to_have_text(["한국어"])
        page.locator("#model").select_option("ko")
        select_mode(page, "immediate")

    with replace_server(page, tmp_path, "--model", "en"):
        enter_text(page, "Seeyouatnoon.")
        assert_output(page, "See you at noon.", "#result")
        assert_status(page, "‘한국어’ 모델이 없어져 ‘영어’ 모델로")

    with replace_server(page, tmp_path, "--model", "zh", "--model", "en"):
        page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        expect(page.locator("#model option")).to_have_text(["중국어", "영어"])
        expect(page.locator("#model")).to_have_value("zh")


@contextmanager
def serve_directory(directory: Path) -> Iterator[str]:
    """Yield the URL of a static site, which has an origin of its own."""
    handler = functools.partial(SimpleHTTPRequestHandler, directory=directory)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


def test_only_a_script_from_an_allowed_origin_can_call_the_api(
    blank_page: Page, tmp_path: Path
) -> None:
    script = """(url) => fetch(`${url}v1/check`, {
        method: "POST",
        headers: { "Content-Type": "application/json", Authorization: "Bearer t" },
        body: JSON.stringify({ text: "밥을먹었다" }),
    }).then(async (response) => (await response.json()).text, (error) => error.name)"""
    with (
        serve_directory(tmp_path) as allowed_url,
        serve_directory(tmp_path) as other_url,
        start_server(tmp_path, "--token", "t", "--allow-origin", allowed_url) as server,
    ):
        for url, expected in ((allowed_url, "밥을 먹었다"), (other_url, "TypeError")):
            blank_page.goto(url)
            assert blank_page.evaluate(script, server.page_url) == expected
