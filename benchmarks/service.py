"""Requests a second of one `kospace serve` process, on loopback. Method: docs/benchmarks.md."""

import asyncio
import itertools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import click
from measurement import DIRECTORY, Row, print_table, print_versions, read_spaceless_lines

_CLIENT_COUNT = 32
_DURATION_SECONDS = 10
_LARGE_REQUEST_BYTES = 1_000_000


class Server(NamedTuple):
    port: int
    process_id: int


@click.command("service", help=__doc__)
@click.argument("gold_directory", type=DIRECTORY)
def service_command(gold_directory: Path) -> None:
    lines = read_spaceless_lines(gold_directory)
    sentences = [line for line in lines if 0 < len(line) <= 100]
    large_text = "".join(sentences).encode()[:_LARGE_REQUEST_BYTES].decode(errors="ignore")
    print_versions("fastapi", "uvicorn")
    with run_server() as server:
        rows = [
            ["alone", *measure_load(server, sentences, None)],
            ["beside one 1 MB request after another", *measure_load(server, sentences, large_text)],
        ]
    print_table(
        [f"{_CLIENT_COUNT} clients", "Requests a second", "Median", "99th percentile", "Errors"],
        rows,
    )


@contextmanager
def run_server(*options: str) -> Iterator[Server]:
    command = [sys.executable, "-m", "kospace", "serve", "--port", "0", *options]
    with (
        tempfile.TemporaryDirectory() as directory,
        subprocess.Popen(command, cwd=directory, stdout=subprocess.PIPE, text=True) as process,
    ):
        try:
            assert process.stdout
            yield Server(int(re.findall(r":(\d+)/", process.stdout.readline())[0]), process.pid)
        finally:
            process.terminate()


async def post_texts(
    server: Server, texts: Iterator[object], deadline: float
) -> list[float | None]:
    """Post sequentially on one connection. Return each latency in seconds, or None for an error."""
    reader, writer = await asyncio.open_connection("127.0.0.1", server.port)
    request_head = (
        b"POST /v1/space HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    )
    latencies: list[float | None] = []
    for text in texts:
        body, start = json.dumps({"text": text}, ensure_ascii=False).encode(), time.perf_counter()
        writer.write(b"%bContent-Length: %d\r\n\r\n%b" % (request_head, len(body), body))
        response_head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(re.findall(rb"content-length: (\d+)", response_head)[0]))
        latencies.append(
            time.perf_counter() - start if response_head.startswith(b"HTTP/1.1 200") else None
        )
        if time.perf_counter() > deadline:
            break
    writer.close()
    return latencies


def measure_load(server: Server, sentences: list[str], large_text: str | None) -> Row:
    async def run_clients() -> list[list[float | None]]:
        texts, deadline = itertools.cycle(sentences), time.perf_counter() + _DURATION_SECONDS
        clients = [post_texts(server, texts, deadline) for _ in range(_CLIENT_COUNT)]
        large_clients = (
            [post_texts(server, itertools.repeat(large_text), deadline)] if large_text else []
        )
        return await asyncio.gather(*clients, *large_clients)

    results = asyncio.run(run_clients())
    latencies = [
        1000 * latency for client in results[:_CLIENT_COUNT] for latency in client if latency
    ]
    percentiles = statistics.quantiles(latencies, n=100)
    error_count = sum(client.count(None) for client in results)
    latency_cells = (f"{percentiles[index]:.0f} ms" for index in (49, 98))
    return [f"{len(latencies) / _DURATION_SECONDS:,.0f}", *latency_cells, str(error_count)]


if __name__ == "__main__":
    service_command()
