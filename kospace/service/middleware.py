"""Middleware that validates a request's host, origin, token, size and content type."""

import ipaddress
import json
import re
import secrets
from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from kospace.errors import KospaceError
from kospace.service.origins import ANY_ORIGIN, PREFLIGHT_HEADERS, create_cors_headers

MAX_BODY_BYTES = 1 << 20

_HOST_PATTERN = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+))(?::\d{1,5})?")
_JSON_CONTENT_TYPE = re.compile(r"application/(?:[\w.-]+\+)?json\s*(?:;.*)?")
_SECURITY_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; frame-ancestors 'none'; base-uri 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


def create_error_response(status: int, message: str) -> Response:
    """Return `{"detail": message}` in ASCII, because `message` may contain a lone surrogate."""
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}.get(status)
    return Response(json.dumps({"detail": message}), status, headers, "application/json")


def is_loopback(host: str) -> bool:
    address = _parse_ip_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def normalize_host_name(name: str) -> str:
    """Return the host of `name` as a browser sends it: `https://A.example:8443/` -> `a.example`."""
    if _parse_ip_address(name):
        return name.lower()
    try:
        host = urlsplit(name if "//" in name else f"//{name}").hostname or ""
        return host.encode("idna").decode()
    except ValueError:
        raise KospaceError(f"`extra_hosts` must be a host name; received {name!r}") from None


def _parse_ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


class RequestValidationMiddleware:
    """Rejects invalid requests, answers CORS preflights, and adds security headers to responses.

    `allowed_hosts` are the normalized host names that are accepted besides `localhost`, and
    `allowed_origins` are the normalized origins that are accepted besides the server's own.
    """

    def __init__(
        self,
        app: ASGIApp,
        token: str | None,
        allowed_hosts: Collection[str],
        allowed_origins: Collection[str],
    ) -> None:
        self._app, self._token, self._allowed_origins = app, token, allowed_origins
        self._allowed_hosts = {"localhost", *allowed_hosts}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return

        headers = Headers(scope=scope)
        origin = headers.get("origin", "")
        cors_headers = create_cors_headers(origin) if self._is_allowed_origin(origin) else []

        async def send_with_security_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_SECURITY_HEADERS, *cors_headers]
            await send(message)

        early_response, body, has_more_body = self._check_headers(scope, headers), bytearray(), True
        while has_more_body and not early_response:
            message = await receive()
            if message["type"] == "http.disconnect":
                return
            body += message.get("body", b"")
            has_more_body = message.get("more_body", False)
            early_response = _check_body_size(len(body))
        buffered_messages: list[Message] = [{"type": "http.request", "body": bytes(body)}]

        async def receive_buffered_message() -> Message:
            return buffered_messages.pop() if buffered_messages else await receive()

        handler = early_response or self._app
        await handler(scope, receive_buffered_message, send_with_security_headers)

    def _check_headers(self, scope: Scope, headers: Headers) -> Response | None:
        """Return the response to an invalid request or a preflight, and None for any other."""
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not self._is_allowed_host(host):
            return create_error_response(403, "the Host header is not allowed; see --allow-host")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            if not self._is_allowed_origin(origin):
                message = "the Origin header does not match the Host header; see --allow-origin"
                return create_error_response(403, message)
            if scope["method"] == "OPTIONS":  # a preflight has no token
                return Response(status_code=204, headers=PREFLIGHT_HEADERS)
        if self._token and scope["path"].startswith("/v1/"):
            scheme, _, credentials = headers.get("authorization", "").partition(" ")
            is_valid = secrets.compare_digest(credentials.strip().encode(), self._token.encode())
            if not is_valid or scheme.lower() != "bearer":
                message = "send the server's token as `Authorization: Bearer TOKEN`"
                return create_error_response(401, message)
        if error_response := _check_body_size(int(headers.get("content-length", 0))):
            return error_response
        # A cross-origin form submission needs no CORS preflight, but a JSON request does.
        content_type = headers.get("content-type", "").lower()
        if scope["method"] == "POST" and not _JSON_CONTENT_TYPE.fullmatch(content_type):
            return create_error_response(415, "send JSON, with `Content-Type: application/json`")
        return None

    def _is_allowed_origin(self, origin: str) -> bool:
        return bool(origin) and (
            origin.lower() in self._allowed_origins or ANY_ORIGIN in self._allowed_origins
        )

    def _is_allowed_host(self, host: str) -> bool:
        """DNS rebinding needs a host name, so a server with a token accepts any IP address."""
        match = _HOST_PATTERN.fullmatch(host)
        name = (match["ipv6"] or match["name"]) if match else ""
        if name in self._allowed_hosts:
            return True
        return bool(_parse_ip_address(name)) if self._token else is_loopback(name)


def _check_body_size(byte_count: int) -> Response | None:
    if byte_count <= MAX_BODY_BYTES:
        return None
    return create_error_response(413, f"the body exceeds {MAX_BODY_BYTES} bytes; split the text")
