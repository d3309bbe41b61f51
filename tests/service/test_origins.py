"""`--allow-origin`: which origins are accepted, and the CORS headers that they receive."""

from pathlib import Path

import pytest

from kospace import KospaceError
from kospace.service.origins import normalize_origin
from tests.service.helpers import start_server

ORIGIN = "https://app.example"


@pytest.mark.parametrize(
    ("origin", "expected"),
    [
        ("HTTPS://App.example:443/", "https://app.example"),
        ("http://localhost:5173", "http://localhost:5173"),
        ("http://[::1]:443", "http://[::1]:443"),
        ("https://한국.example", "https://xn--3e0b707e.example"),
        ("chrome-extension://abcdef", "chrome-extension://abcdef"),
    ],
)
def test_origin_is_normalized_to_the_origin_header(origin: str, expected: str) -> None:
    assert normalize_origin(origin) == expected


@pytest.mark.parametrize(
    "origin",
    ["", "null", "localhost:5173", "https://*.example", f"{ORIGIN}/editor", f"{ORIGIN}:port"],
)
def test_invalid_origin_is_rejected(origin: str) -> None:
    with pytest.raises(KospaceError, match="must be a scheme, a host"):
        normalize_origin(origin)


@pytest.mark.slow
def test_only_allowed_origin_can_read_responses(tmp_path: Path) -> None:
    with start_server(
        tmp_path, "--model", "ko", "--token", "t", "--allow-origin", ORIGIN
    ) as server:
        server.headers["origin"] = ORIGIN
        responses = [
            server.options("/v1/check", headers={"access-control-request-method": "POST"}),
            server.post("/v1/check", json={"text": "a"}),
            server.post("/v1/check", json={"text": "a"}, headers={"authorization": "Bearer t"}),
            server.post("/v1/check", json={}, headers={"authorization": "Bearer t"}),
            server.options("/v1/check", headers={"host": "rebound.example"}),
        ]
        assert [response.status_code for response in responses] == [204, 401, 200, 422, 403]
        assert "Authorization" in responses[0].headers["access-control-allow-headers"]
        for response in responses:
            assert response.headers["access-control-allow-origin"] == ORIGIN

        for origin in ("http://app.example", f"{ORIGIN}:8443", f"{ORIGIN}.example", "null"):
            for method in ("OPTIONS", "GET"):
                headers = {"origin": origin, "authorization": "Bearer t"}
                response = server.request(method, "/v1/models", headers=headers)
                assert response.status_code == 403
                assert "access-control-allow-origin" not in response.headers


@pytest.mark.slow
def test_wildcard_origin_requires_a_token(tmp_path: Path) -> None:
    with start_server(tmp_path, "--model", "ko", "--allow-origin", "*") as server:
        server.headers["origin"] = ORIGIN
        assert server.get("/v1/models").status_code == 401
        server.headers["authorization"] = f"Bearer {server.page_url.partition('#token=')[2]}"
        response = server.get("/v1/models")
        assert (response.status_code, response.headers["access-control-allow-origin"]) == (
            200,
            ORIGIN,
        )
