import contextlib
import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest

import kospace
from kospace.core.gaps import IS_COMPILED
from tests.helpers import COMMAND, assert_cli_error, invoke_cli, run_command

INPUT_TEXT = "오늘은날씨가좋다.\r\n\r\n\t친구를만났다\n저녁을먹었다"
SPACED_TEXT = "오늘은 날씨가 좋다.\r\n\r\n\t친구를 만났다\n저녁을 먹었다"


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "input.txt"
    path.write_bytes(INPUT_TEXT.encode())
    return path


@pytest.mark.slow
def test_standard_input_is_utf8_in_any_locale():
    result = run_command("space", stdin=INPUT_TEXT.encode(), env=os.environ | {"LC_ALL": "C"})
    assert (result.returncode, result.stdout.decode(), result.stderr) == (0, SPACED_TEXT, b"")


def test_standard_streams_need_no_file_descriptor():
    result = invoke_cli("space", stdin=INPUT_TEXT.encode())
    assert (result.returncode, result.stdout.decode(), result.stderr) == (0, SPACED_TEXT, b"")


def test_empty_input_gives_empty_output(source):
    source.write_bytes(b"")
    for result in (invoke_cli("space"), invoke_cli("space", source)):
        assert (result.returncode, result.stdout, result.stderr) == (0, b"", b"")


@pytest.mark.slow
def test_the_command_agrees_with_the_api(source, fixer):
    text = "".join(f"{index}번째 줄 에는글자가많다 🙂 e\u0301\n" for index in range(30_000))
    source.write_bytes(text.encode())
    assert invoke_cli("space", "--fix", source).stdout.decode() == fixer.space(text)


@pytest.mark.parametrize(
    ("bom", "codec"),
    [
        ("", "utf-8"),
        ("", "cp949"),
        *(("\ufeff", codec) for codec in ("utf-8", "utf-16-le", "utf-16-be")),
    ],
)
def test_the_encoding_is_kept(source, bom, codec):
    text = bom + INPUT_TEXT + "\nA long run of ASCII." + "\n" * 300_000 + "밥을먹었다"
    source.write_bytes(text.encode(codec))
    expected = bom + kospace.space(text.removeprefix(bom))
    assert invoke_cli("space", source).stdout == expected.encode(codec)


@pytest.mark.parametrize(
    ("codec", "text"),
    [
        ("gb18030", "今天天气很好，我们一起去公园散步，然后回家吃饭。"),
        ("big5", "今天天氣很好，我們一起去公園散步，然後回家吃飯。"),
        ("cp1252", "“The café is closed,” she said – and we went home."),
    ],
)
def test_other_encodings_are_detected(source, codec, text):
    source.write_bytes(f"{text}\nseeyoulater".encode(codec))
    assert invoke_cli("space", source).stdout == f"{text}\nsee you later".encode(codec)


def test_big5_character_with_two_codes_keeps_its_bytes():
    duplicate_codes = b"\xa2\xcc\xa4\x51\xa1\xfe\xa2\x41\n"
    result = invoke_cli("space", "--encoding", "cp950", stdin=duplicate_codes + b"seeyoulater")
    assert result.stdout == duplicate_codes + b"see you later"


def test_a_pipe_in_a_named_encoding():
    result = invoke_cli("space", "--encoding", "cp949", stdin=INPUT_TEXT.encode("cp949"))
    assert result.stdout == SPACED_TEXT.encode("cp949")


def test_output_may_be_the_input_through_a_link(source):
    source.chmod(0o640)
    link = source.with_name("link.txt")
    link.symlink_to(source)
    assert invoke_cli("space", source, "-o", link).returncode == 0
    assert link.is_symlink()
    assert source.read_bytes().decode() == SPACED_TEXT
    assert source.stat().st_mode & 0o777 == 0o640


@pytest.mark.slow
def test_appending_to_the_input_is_rejected(source):
    with source.open("ab") as sink:
        command = [*COMMAND, "space", source]
        result = subprocess.run(command, stdout=sink, stderr=subprocess.PIPE, timeout=20)
    assert_cli_error(result, "-o")
    assert source.read_bytes().decode() == INPUT_TEXT


@pytest.mark.slow
def test_decoding_error_keeps_the_previous_output(source):
    source.write_bytes("밥을먹었다\n".encode() * 100_000 + b"\xff\n")
    output = source.with_name("out.txt")
    output.write_text("old")
    assert_cli_error(invoke_cli("space", source, "-o", output), source, "line 100001", "--encoding")
    assert output.read_text() == "old"
    assert sorted(source.parent.iterdir()) == [source, output]


@pytest.mark.slow
def test_piped_input_is_line_buffered():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with ThreadPoolExecutor(1) as pool, subprocess.Popen([*COMMAND, "space"], **pipes) as process:
        try:
            for line in ("밥을 먹었다\n", "친구를 만났다\n"):
                process.stdin.write(line.replace(" ", "").encode())
                assert pool.submit(process.stdout.readline).result(60).decode() == line
        finally:
            process.kill()


@pytest.mark.slow
def test_broken_pipe_exits_silently(source):
    source.write_bytes("밥을먹었다\n".encode() * 300_000)
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "space", source], **pipes) as process:
        assert process.stdout.readline().decode() == "밥을 먹었다\n"
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.slow
def test_large_input_shows_progress_on_a_terminal_only(source):
    pty = pytest.importorskip("pty")
    source.write_bytes("밥을먹었다\n".encode() * 200_000)
    arguments = ["space", source, "-o", source.with_name("out.txt")]
    assert run_command(*arguments).stderr == b""
    master_fd, slave_fd = pty.openpty()
    subprocess.run([*COMMAND, *arguments], stderr=slave_fd, check=True)
    os.close(slave_fd)
    terminal_output = b""
    with contextlib.suppress(OSError), open(master_fd, "rb", buffering=0) as stream:
        while chunk := stream.read(4096):
            terminal_output += chunk
    assert b"100%" in terminal_output


@pytest.mark.parametrize(
    ("arguments", "expected_message"),
    [
        (["absent.txt"], "absent.txt: No such file"),
        ([".", "-o", "input.txt"], "need a directory"),
        (["image.png"], "image.png: not a text file"),
        (["input.txt", "--model", "kr"], "unknown model 'kr'"),
        (["input.txt", "--model", "."], "model directory"),
        (["input.txt", "--encoding", "klingon"], "received 'klingon'"),
        (["input.txt", "--threshold", "2"], "between 0 and 1"),
        (["input.txt", "-o", "absent/out.txt"], "absent/out.txt: No such file"),
    ],
)
def test_invalid_input_prints_one_line_and_writes_nothing(
    source, monkeypatch, arguments, expected_message
):
    monkeypatch.chdir(source.parent)
    source.with_name("image.png").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(range(256)))
    assert_cli_error(invoke_cli("space", "-o", "out.txt", *arguments), expected_message)
    assert sorted(os.listdir(source.parent)) == ["image.png", "input.txt"]


def test_help_and_version():
    build = "compiled" if IS_COMPILED else "interpreted"
    assert invoke_cli("--version").stdout.decode().endswith(f"{kospace.__version__} ({build})\n")
    for command in ([], ["space"], ["evaluate"], ["train"], ["clean"], ["clean", "tweets"]):
        assert b"Examples:" in invoke_cli(*command, "--help").stdout
