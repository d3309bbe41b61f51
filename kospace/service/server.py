"""Service start-up: the models, the socket, the token and Uvicorn."""

import re
import secrets
import socket
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

import uvicorn

from kospace import KospaceError
from kospace.dictionary import load_dictionary_files
from kospace.feedback_store import FeedbackStore
from kospace.service.app import HashtagSegmenter, create_app
from kospace.service.middleware import is_loopback, normalize_host_name
from kospace.service.origins import ANY_ORIGIN, normalize_origin
from kospace.service.registry import ModelRegistry

_WILDCARD_ADDRESSES = ("0.0.0.0", "::", "")
# The event loop releases the GIL several times in each request. While a large request runs Python
# code on another thread, each reacquisition takes one switch interval: 5 ms by default.
_SWITCH_INTERVAL_SECONDS = 0.0002


def run_server(
    *,
    host: str,
    port: int,
    database_path: Path,
    model_arguments: Sequence[str],
    token: str | None,
    extra_hosts: Sequence[str],
    extra_origins: Sequence[str],
    dictionary_files: Sequence[Path],
    segment_hashtags: HashtagSegmenter,
    print_message: Callable[[str], None],
) -> None:
    """Run the service until it is interrupted.

    `extra_hosts` and `extra_origins` are further values of the Host and Origin headers to accept.
    """
    if token is not None and not re.fullmatch("[!-~]+", token):
        raise KospaceError("`token` must be non-empty printable ASCII without spaces")
    allowed_hosts = [host.lower(), *map(normalize_host_name, extra_hosts)]
    machine_name = socket.gethostname().lower()
    if not is_loopback(host):
        allowed_hosts += [machine_name, f"{machine_name}.local"]
    allowed_origins = set(map(normalize_origin, extra_origins))
    url_fragment = ""
    # An extra host name implies a proxy, which exposes the service as a public address does.
    is_exposed = bool(extra_hosts) or not is_loopback(host) or ANY_ORIGIN in allowed_origins
    if token is None and is_exposed:
        token = secrets.token_urlsafe(18)
        url_fragment = f"#token={token}"
    dictionary = load_dictionary_files(dictionary_files)
    registry = ModelRegistry(model_arguments)
    with _open_listener(host, port) as listener:
        store = FeedbackStore(database_path, create=True)
        app = create_app(
            registry, store, segment_hashtags, token, allowed_hosts, allowed_origins, dictionary
        )
        url_host = machine_name if host in _WILDCARD_ADDRESSES else host
        url_host = f"[{url_host}]" if ":" in url_host else url_host
        url = f"http://{url_host}:{listener.getsockname()[1]}/{url_fragment}"
        print_message(f"kospace is serving {url}")
        print_message(f"feedback is stored in {database_path}; press Ctrl+C to stop")
        config = uvicorn.Config(
            app, log_level="warning", access_log=False, proxy_headers=False, ws="none"
        )
        sys.setswitchinterval(_SWITCH_INTERVAL_SECONDS)
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _open_listener(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        error_message = (error.strerror or "").partition(" (while")[0]
        raise KospaceError(f"cannot listen on {host}, port {port}: {error_message}") from None
    # Nagle's algorithm would delay each response by about 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
