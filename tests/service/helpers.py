"""Runs `kospace serve` in a subprocess on a free loopback port."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from tests.helpers import COMMAND


class ServerClient(httpx.Client):
    """A client for the server that printed `page_url` and stores feedback in `database_path`."""

    def __init__(self, page_url: str, database_path: Path) -> None:
        base_url = f"http://127.0.0.1:{httpx.URL(page_url).port}"
        super().__init__(base_url=base_url, timeout=60, trust_env=False)
        self.page_url, self.database_path = page_url, database_path


@contextmanager
def start_server(directory: Path, *arguments: object) -> Iterator[ServerClient]:
    """Run the server in `directory`, appending its stderr to `errors.log`. Kill it on exit."""
    command = [*COMMAND, "serve", "--port", "0", *map(str, arguments)]
    with (directory / "errors.log").open("ab") as log:
        process = subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE, stderr=log)
    with process:
        try:
            url_match = re.search(r"http://\S+", process.stdout.readline().decode())
            assert url_match, (directory / "errors.log").read_text()
            with ServerClient(url_match[0], directory / "kospace-feedback.db") as client:
                client.get("/health")
                yield client
        finally:
            process.kill()
