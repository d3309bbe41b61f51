import json
import os
import shutil
import signal
import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import kospace
from kospace import batching
from kospace.inference.model import find_model
from tests.helpers import COMMAND, SENTENCES, assert_cli_error, invoke_cli, run_command

UNSPACED_LINES = [line.replace(" ", "") for line in SENTENCES]
LINES = [f"{index}번{line}" for index in range(160) for line in UNSPACED_LINES]  # 2 MB


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    directory, sample_lines = tmp_path_factory.mktemp("large"), LINES[:12_000]
    contents = {
        "a.txt": "\r\n".join(LINES).encode(),
        "b.txt": "\n".join(sample_lines).encode("cp949"),
        "bad.jsonl": b"{",
        "c.srt": "".join(
            f"1\n00:00:01,000 --> 00:00:02,000\n<i>{line}</i>\n\n" for line in sample_lines
        ).encode(),
        "d.md": "".join(f"- **{line}**\n" for line in sample_lines[:9000]).encode(),
        "empty.txt": b"",
    }
    for name, content in contents.items():
        (directory / name).write_bytes(content)
    return sorted(directory.iterdir())


@pytest.mark.slow
def test_output_is_independent_of_the_job_count(files):
    serial, parallel = (run_command("space", *files, "--jobs", jobs) for jobs in (1, 3))
    assert (serial.stdout, serial.stderr) == (parallel.stdout, parallel.stderr)
    assert_cli_error(parallel, "bad.jsonl")
    piped = run_command("space", "--jobs", 2, stdin=files[0].read_bytes()).stdout
    assert (
        piped
        == serial.stdout[: len(piped)]
        == "\r\n".join(kospace.Spacer().space_many(LINES)).encode()
    )


@pytest.mark.slow
def test_piped_input_is_line_buffered_with_workers():
    command = [*COMMAND, "space", "--jobs", "2"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for line in [*[b"0" * 50_000] * 40, "밥을먹었다".encode()]:
            process.stdin.write(line + b"\n")
            process.stdin.flush()
            output = process.stdout.readline()
        assert output.decode() == "밥을 먹었다\n"


@pytest.mark.slow
def test_cluster_receives_the_model_and_recovers_from_a_killed_worker(files, tmp_path):
    import distributed

    model = shutil.copytree(find_model("ko"), tmp_path / "model")
    config = json.loads((model / "config.json").read_text("utf-8"))
    (model / "config.json").write_text(json.dumps(config | {"threshold": 0.9}), "utf-8")
    (tmp_path / "names.txt").write_text("옆집아저씨", "utf-8")
    (tmp_path / "large.txt").write_text("\n".join(LINES * 3), "utf-8")
    arguments = ["space", files[1], "large.txt", "--model", "model", "--dict", "names.txt"]
    expected = run_command(*arguments, cwd=tmp_path).stdout
    assert "옆집아저씨가".encode() in expected

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": tmp_path}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        command = [*COMMAND, *arguments, "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, stdout=subprocess.PIPE, cwd=tmp_path) as process:
            output_prefix = process.stdout.read(600_000)
            shutil.rmtree(model)  # the restarted worker cannot read it from this disk
            os.kill(cluster.workers[0].pid, signal.SIGKILL)
            assert output_prefix + process.stdout.read() == expected
        assert process.returncode == 0
        assert "kospace" not in json.dumps(client.run(lambda dask_worker: [*dask_worker.plugins]))


@pytest.mark.slow
def test_invalid_scheduler_address_is_reported():
    assert_cli_error(
        invoke_cli("space", "--scheduler", "nonsense://here", stdin=b"a"), "cannot reach"
    )


FRAGMENTS = ["밥을먹었다", "친구를 만났다 ", "seeyou", "12345", "🇰🇷", "e\u0301\u0301", " ", "\n"]


@pytest.mark.slow
@settings(max_examples=25)
@given(st.lists(st.tuples(st.sampled_from(FRAGMENTS), st.integers(1, 150)), max_size=6))
def test_long_line_is_chunked_consistently_and_only_spaces_change(spacer, fragments):
    text = "".join(fragment * count for fragment, count in fragments)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batching, "CHUNK_LENGTH", 200)
        output = spacer.space(text)
        assert list(spacer.space_many(["가나" * 90, text, "다라"]))[1] == output
        assert spacer.alternatives(text, 1)[0].text == output
    assert output.replace(" ", "") == text.replace(" ", "")
    assert " \u0301" not in output
    assert "🇰 🇷" not in output
