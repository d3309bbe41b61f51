"""The HTTP API, tested against a real server process."""

import csv
import io
import json
import socket
import sqlite3
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

import pytest

import hashseg
import kospace
from kospace.feedback_store import FeedbackStore
from kospace.proofreading import apply_edits, find_edits, select_findings
from kospace.service.middleware import normalize_host_name
from kospace.service.schemas import MAX_REVIEW_LENGTH
from tests.helpers import assert_cli_error, invoke_cli, run_command
from tests.service.helpers import ServerClient, start_server

TEXT = "내일아침에 다시 연 락할게요😀\r\nSeeyoutomorrow."
JSON_HEADERS = {"content-type": "application/json"}


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[ServerClient]:
    directory = tmp_path_factory.mktemp("server")
    with start_server(directory) as client:
        yield client
    # Neither errors nor request text were logged.
    assert (directory / "errors.log").read_text() == ""


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"fix": True},
        {"model": "ko", "dictionary": ["내일아침"]},
        {"model": "en"},
        {"threshold": 0.001},
    ],
)
def test_responses_match_the_library(server: ServerClient, options: dict[str, Any]) -> None:
    spacer = kospace.Spacer(**options)
    for text in (TEXT, "", TEXT * 100, TEXT * 2000):
        response = server.post("/v1/space", json={"text": text, **options})
        assert response.json() == {"text": spacer.space(text)}
    response = server.post("/v1/space", json={"text": [TEXT, ""], **options})
    assert response.json() == {"text": [spacer.space(TEXT), ""]}

    response = server.post("/v1/suggest", json={"text": TEXT, "n": 3, **options}).json()
    assert response["text"] == spacer.space(TEXT)
    assert [gap["probability"] for gap in response["gaps"]] == spacer.probabilities(TEXT)
    assert response["alternatives"] == [
        alternative._asdict() for alternative in spacer.alternatives(TEXT, 3)
    ]
    assert all(not TEXT[gap["start"] : gap["end"]].strip() for gap in response["gaps"])


@pytest.mark.parametrize(
    "options", [{}, {"fix": False}, {"dictionary": ["내일아침"]}, {"threshold": 0.001}]
)
@pytest.mark.parametrize("language", ["en", "ko"])
def test_findings_match_the_library(
    server: ServerClient, options: dict[str, Any], language: str
) -> None:
    spacer = kospace.Spacer(**{"fix": True, **options})
    for text in (TEXT, "", TEXT * 50):
        expected = select_findings(text, find_edits(spacer, text, language))
        body = {"text": text, "language": language, **options}
        assert server.post("/v1/check", json=body).json() == {
            "text": apply_edits(text, expected),
            "findings": [edit._asdict() for edit in expected],
        }


def test_check_counts_code_points_and_omits_ignored_rules(server: ServerClient) -> None:
    text = "😀 밥을먹었다\n학교 에서 만나자"
    insertion, removal = server.post("/v1/check", json={"text": text}).json()["findings"]
    assert (insertion["start"], insertion["end"], insertion["replacement"]) == (4, 4, " ")
    assert (removal["start"], removal["end"], removal["replacement"]) == (10, 11, "")
    response = server.post("/v1/check", json={"text": text, "ignore": ["particle"]})
    assert response.json() == {"text": "😀 밥을 먹었다\n학교 에서 만나자", "findings": [insertion]}


@pytest.mark.slow
def test_server_dictionary_applies_to_every_route(tmp_path: Path) -> None:
    (tmp_path / "korean.txt").write_text("내일아침\n", "utf-8")
    (tmp_path / "english.txt").write_text("bestday\n", "utf-8")
    with start_server(tmp_path, "--dict", "korean.txt", "--dict", "english.txt") as server:
        for route in ("space", "check", "suggest"):
            for entries, expected in (
                (None, "내일아침에 다시 만나요"),
                (["다시만나요"], "내일아침에 다시만나요"),
                (["내 일 아침"], "내 일 아침에 다시 만나요"),
            ):
                body = {"text": "내일아침에다시만나요", "dictionary": entries}
                assert server.post(f"/v1/{route}", json=body).json()["text"] == expected
        for entries, expected in ((None, "bestday ever"), (["Best Day"], "best day ever")):
            body = {"text": "#bestdayever", "dictionary": entries}
            assert server.post("/v1/hashtags", json=body).json()["text"] == expected


@pytest.mark.parametrize(
    ("option", "value", "expected_message"),
    [("--dict", "absent.txt", "absent.txt"), ("--allow-origin", "app.example", "--allow-origin")],
)
def test_invalid_option_is_reported_before_the_database_is_created(
    tmp_path: Path, option: str, value: str, expected_message: str
) -> None:
    result = invoke_cli("serve", "--port", 0, "--db", tmp_path / "new.db", option, value)
    assert_cli_error(result, expected_message)
    assert not (tmp_path / "new.db").exists()


def test_hashtag_route_segments_tags_and_expands_tweets(server: ServerClient) -> None:
    tags, tweet = ["#ilookreallygood", "SaveTheAmazon"], "so happy #bestdayever"
    response = server.post("/v1/hashtags", json={"text": tags})
    assert response.json() == {"text": list(hashseg.segment_many(tags))}
    body = {"text": tweet, "expand": True, "dictionary": ["bestday"]}
    assert server.post("/v1/hashtags", json=body).json() == {"text": "so happy bestday ever"}


@pytest.mark.parametrize(
    ("route", "body", "expected_message"),
    [
        ("space", b'{"text": ', "malformed JSON"),
        ("space", b'{"text": "\xff"}', "not UTF-8"),
        ("space", b"[" * 100_000, "nests too deeply"),
        ("space", b"", "the body: Field required"),
        ("space", b'{"text": NaN}', "valid string"),
        ("space", b'{"text": "\\ud800"}', "surrogate"),
        ("space", b'{"text": "a", "\\ud800": 1}', "unicode"),
        ("space", b'{"text": "a", "fix": "yes"}', "fix: "),
        ("space", b'{"text": "a", "fixx": true}', "fixx: "),
        ("space", b'{"text": "a", "model": "../models/ko"}', "this server has auto, en, ko"),
        ("space", b'{"text": "a", "dictionary": "names.txt"}', "dictionary: "),
        ("space", b'{"text": "a", "dictionary": ["a bc", "ab c"]}', "differently"),
        ("space", b'{"text": "a", "threshold": 0}', "threshold: "),
        ("space", b'{"text": "a", "threshold": 0.99999999999}', "threshold: "),
        ("space", b'{"text": "a", "threshold": NaN}', "threshold: "),
        ("check", b'{"text": "a", "language": "fr"}', "'en' or 'ko'"),
        ("check", b'{"text": "a", "ignore": ["particles"]}', "'particle', "),
        ("check", b'{"text": "%b"}' % (b"a" * 80_001), "at most 80000"),
        ("suggest", b'{"text": "%b"}' % (b"a" * 10_001), "at most 10000"),
        ("feedback", b'{"text": "ab", "corrected": "a c"}', "more than spaces"),
        ("feedback", b'{"text": "ab", "corrected": "a\\nb"}', "more than spaces"),
        ("feedback", b'{"text": "e\\u0301", "corrected": "e \\u0301"}', "inside a character"),
        ("feedback", b'{"text": " ", "corrected": ""}', "blank"),
        ("feedback", b'{"text": "a", "corrected": "a%b"}' % (b" " * 160_000), "at most 160000"),
        ("feedback", b'{"text": "a", "corrected": "a", "id": "f1"}', "id: "),
    ],
    ids=lambda value: str(value)[:30],
)
def test_invalid_input_returns_an_error_message(
    server: ServerClient, route: str, body: bytes, expected_message: str
) -> None:
    response = server.post(f"/v1/{route}", content=body, headers=JSON_HEADERS)
    assert 400 <= response.status_code < 500
    assert expected_message in response.json()["detail"]


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "rebound.example"}, 403),
        ({"host": "localhost.example"}, 403),
        ({"origin": "http://elsewhere.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"host": "localhost:9", "origin": "http://localhost:9"}, 200),
    ],
)
def test_cross_origin_request_is_rejected(
    server: ServerClient, headers: dict[str, str], status: int
) -> None:
    assert server.post("/v1/space", json={"text": "a"}, headers=headers).status_code == status


@pytest.mark.parametrize(
    "request_tail",
    [
        b"Content-Length: 1048577\r\n\r\n",
        b"Transfer-Encoding: chunked\r\n\r\n200000\r\n" + b" " * 1_048_577,
    ],
    ids=["declared", "chunked"],
)
def test_oversized_body_is_rejected_before_it_is_fully_received(
    server: ServerClient, request_tail: bytes
) -> None:
    request_head = (
        b"POST /v1/space HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.base_url.port), 30) as connection:
        connection.sendall(request_head + request_tail)
        assert connection.recv(100).startswith(b"HTTP/1.1 413")


@pytest.mark.slow
def test_exposed_server_requires_its_token(tmp_path: Path) -> None:
    with start_server(tmp_path, "--model", "ko", "--allow-host", "spacing.example") as server:
        token = server.page_url.partition("#token=")[2]
        for authorization, status in (("", 401), ("Bearer wrong", 401), (f"Bearer {token}", 200)):
            headers = {"authorization": authorization, "host": "spacing.example"}
            assert server.get("/v1/models", headers=headers).status_code == status
        assert server.get("/").status_code == 200
        response = server.post("/v1/space", json={"text": "a", "model": "en"}, headers=headers)
        assert response.json() == {"detail": "unknown model; this server has ko"}
        assert_cli_error(
            invoke_cli("serve", "--port", server.base_url.port, "--db", server.database_path),
            "in use",
        )


@pytest.mark.slow
def test_acknowledged_feedback_survives_concurrent_writers_and_sigkill(tmp_path: Path) -> None:
    with (
        start_server(tmp_path, "--model", "ko") as first,
        start_server(tmp_path, "--model", "ko") as second,
    ):

        def post_feedback(index: int) -> str:
            body = {"text": f"{index}번째글", "corrected": f"{index}번째 글"}
            return (first, second)[index % 2].post("/v1/feedback", json=body).json()["id"]

        first.post("/v1/space", json={"text": "저장되지않는글"})
        with ThreadPoolExecutor(8) as pool:
            ids = list(pool.map(post_feedback, range(40)))
    assert sorted(
        entry.id for entry in FeedbackStore(first.database_path).list_entries()
    ) == sorted(ids)
    assert "저장".encode() not in first.database_path.read_bytes()
    assert first.database_path.stat().st_mode & 0o077 == 0


def test_export_and_delete(server: ServerClient) -> None:
    texts = ["=1+1", " @SUM(1)", "'); DROP TABLE feedback; --", '가"나,\n다']
    bodies = [{"text": text, "corrected": text} for text in texts]
    ids = [server.post("/v1/feedback", json=body).json()["id"] for body in bodies]

    def run_feedback(*arguments: object) -> subprocess.CompletedProcess[bytes]:
        return invoke_cli("feedback", *arguments, "--db", server.database_path)

    rows = csv.DictReader(
        io.StringIO(run_feedback("export").stdout.decode("utf-8-sig"), newline="")
    )
    assert [row["text"] for row in rows] == ["'=1+1", "' @SUM(1)", *texts[2:]]
    json_lines = run_feedback("export", "--format", "jsonl").stdout.splitlines()
    assert [json.loads(line)["text"] for line in json_lines] == texts
    assert_cli_error(run_feedback("export", "-o", server.database_path), "the database itself")

    assert [server.delete(f"/v1/feedback/{ids[0]}").status_code for _ in "ab"] == [204, 404]
    assert_cli_error(run_feedback("delete", ids[1], "absent"), "nothing was deleted")
    assert run_feedback("delete", ids[1]).stderr == b"deleted: 1\n"
    assert run_feedback("delete", "--all").stderr == b"deleted: 2\n"
    assert b"DROP TABLE" not in server.database_path.read_bytes()


@pytest.mark.parametrize("character", ["가", "\x01"], ids=["Hangul", "longest JSON escape"])
def test_longest_text_accepts_a_space_in_every_gap(server: ServerClient, character: str) -> None:
    text = character * MAX_REVIEW_LENGTH
    body = {"text": text, "corrected": " ".join(text), "model": "ko", "id": "f" * 33}
    entry_id = server.post("/v1/feedback", json=body).json()["id"]
    assert server.delete(f"/v1/feedback/{entry_id}").status_code == 204


def test_trailing_slash_is_not_redirected_to_plain_http(server: ServerClient) -> None:
    assert server.post("/v1/space/", json={"text": "a"}).status_code == 404


@pytest.mark.slow
def test_database_error_names_the_operation_that_failed(tmp_path: Path) -> None:
    with start_server(tmp_path, "--model", "ko") as server:
        server.database_path.unlink()
        responses = {
            "stored": server.post("/v1/feedback", json={"text": "a", "corrected": "a"}),
            "deleted": server.delete("/v1/feedback/f1"),
        }
    for operation, response in responses.items():
        assert response.status_code == 503
        assert response.json()["detail"].startswith(f"nothing was {operation}: ")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Spacing.example:8443", "spacing.example"),
        ("https://spacing.example/", "spacing.example"),
        ("한국.example", "xn--3e0b707e.example"),
        ("[::1]:80", "::1"),
        ("::1", "::1"),
    ],
)
def test_allowed_host_is_normalized_to_the_host_header(name: str, expected: str) -> None:
    assert normalize_host_name(name) == expected


@pytest.mark.parametrize(
    ("pragma", "expected_message"),
    [("user_version = 2", "schema version 2"), ("application_id = 1", "not a kospace")],
)
def test_incompatible_database_is_rejected_and_not_modified(
    tmp_path: Path, pragma: str, expected_message: str
) -> None:
    path = tmp_path / "other.db"
    FeedbackStore(path, create=True)
    with closing(sqlite3.connect(path)) as database:
        database.execute(f"PRAGMA {pragma}")
    before = path.read_bytes()
    assert_cli_error(
        invoke_cli("serve", "--port", 0, "--model", "ko", "--db", path), expected_message
    )
    assert path.read_bytes() == before


@pytest.mark.slow
def test_fine_tuning_on_feedback_changes_the_served_output(tmp_path: Path) -> None:
    corrections = [
        "오늘 구름 다리빵집에서 만나",
        "새벽반죽 모임은 취소됐어요",
        "이건 아무 나 못 해",
    ]
    input_texts = [line.replace(" ", "") for line in corrections]
    with start_server(tmp_path) as server:
        before = server.post("/v1/space", json={"text": input_texts}).json()["text"]
        assert not set(before) & set(corrections)
        for text, corrected in zip(input_texts, corrections, strict=True):
            server.post("/v1/feedback", json={"text": text, "corrected": corrected})
    result = run_command(
        "train", "--from", "ko", "--feedback", server.database_path, "-o", tmp_path / "ours"
    )
    assert b"confirmed lines: 0.0000 before, 1.0000 after" in result.stdout, result
    assert b"everyday sample: " in result.stdout
    with start_server(tmp_path, "--model", "ours") as server:
        response = server.post(
            "/v1/space", json={"text": [*input_texts, "밥을먹었다"], "model": "ours"}
        )
        assert response.json()["text"] == [*corrections, "밥을 먹었다"]


@pytest.mark.slow
def test_schemathesis_finds_no_server_error(tmp_path: Path) -> None:
    with start_server(tmp_path) as server:
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{server.page_url}openapi.json",
        ]
        command += ["--seed", "1", "--max-examples", "30", "--generation-database", "none"]
        command += ["--checks", "not_a_server_error,response_schema_conformance"]
        command += ["--phases", "examples,coverage,fuzzing"]
        result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Tested: 8" in result.stdout
