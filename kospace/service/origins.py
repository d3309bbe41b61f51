"""Cross-origin resource sharing (CORS) for the origins of `--allow-origin`."""

from contextlib import suppress
from urllib.parse import urlsplit

from kospace.errors import KospaceError

ANY_ORIGIN = "*"
PREFLIGHT_HEADERS = {
    "access-control-allow-methods": "GET, POST, DELETE",
    "access-control-allow-headers": "Authorization, Content-Type",
    "access-control-allow-private-network": "true",  # lets a public site reach a loopback server
    "access-control-max-age": "600",
}
_DEFAULT_PORTS = {"http": 80, "https": 443}


def normalize_origin(origin: str) -> str:
    """Return `origin` as a browser sends it: `https://A.example:443/` -> `https://a.example`."""
    if origin == ANY_ORIGIN:
        return origin
    with suppress(ValueError):  # an invalid port or domain name
        url = urlsplit(origin)
        has_only_origin = url.path in ("", "/") and not (url.query or url.fragment or url.username)
        if url.scheme and url.hostname and "*" not in url.hostname and has_only_origin:
            host = url.hostname.encode("idna").decode()
            host = f"[{host}]" if ":" in host else host
            port = "" if url.port in (None, _DEFAULT_PORTS.get(url.scheme)) else f":{url.port}"
            return f"{url.scheme}://{host}{port}"
    raise KospaceError(
        "`extra_origins` must be a scheme, a host and an optional port, such as "
        f"https://app.example:8443, or '*'; received {origin!r}"
    )


def create_cors_headers(origin: str) -> list[tuple[bytes, bytes]]:
    """Return the response headers that let a script from `origin` read the response."""
    return [
        (b"access-control-allow-origin", origin.encode("latin-1")),
        (b"access-control-expose-headers", b"Retry-After"),
        (b"vary", b"Origin"),
    ]
