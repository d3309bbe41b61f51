import os
import random
from compression import bz2, gzip, lzma, zstd

import pytest

from kospace.io import compression
from kospace.io.reading import read_file
from tests.helpers import assert_cli_error, invoke_cli

MODULES = {".gz": gzip, ".bz2": bz2, ".xz": lzma, ".zst": zstd}
SPACED_TEXT = "오늘 아침에는 비가 많이 왔다"

pytestmark = pytest.mark.parametrize(("suffix", "module"), MODULES.items(), ids=MODULES)


@pytest.mark.parametrize(
    ("name", "template", "options"),
    [
        ("a.txt", "{}\r\n", []),
        ("a.csv", "id,text\n1,{}\n", ["--column", "text"]),
        ("a.srt", "1\n00:00:01,000 --> 00:00:02,000\n{}\n", []),
    ],
)
def test_format_and_encoding_are_detected_inside(tmp_path, suffix, module, name, template, options):
    path, expected = tmp_path / (name + suffix), template.format(SPACED_TEXT).encode("cp949")
    unspaced = template.format(SPACED_TEXT.replace(" ", ""))
    path.write_bytes(module.compress(unspaced.encode("cp949")))
    assert invoke_cli("space", path, *options).stdout == expected
    assert invoke_cli("space", path, *options, "--check").returncode == 1
    assert invoke_cli("space", path, *options, "--in-place").returncode == 0
    assert module.decompress(path.read_bytes()) == expected


def test_unchanged_file_is_not_recompressed(tmp_path, suffix, module):
    path = tmp_path / f"a.txt{suffix}"
    path.write_bytes(module.compress(SPACED_TEXT.encode()) + module.compress(b"\n"))
    os.utime(path, (1000, 1000))
    assert invoke_cli("space", path, "--in-place").returncode == 0
    assert path.stat().st_mtime == 1000


def test_members_and_padding_are_read_across_buffers(tmp_path, monkeypatch, suffix, module):
    monkeypatch.setattr(compression, "_INPUT_BYTES", 7)
    monkeypatch.setattr(compression, "_OUTPUT_BYTES", 50)
    path, generator = tmp_path / f"a.txt{suffix}", random.Random(0)
    texts = ["".join(generator.choices("aaab\n", k=length)) for length in (0, 1, 49, 50, 100, 999)]
    members = (module.compress(text.encode()) + bytes(len(text) % 5 * 4) for text in texts)
    path.write_bytes(b"".join(members))
    assert read_file(path, "utf-8") == "".join(texts)


@pytest.mark.parametrize("damage", ["empty", "mislabeled", "truncated", "second member"])
def test_damaged_file_is_kept_and_gets_one_line(tmp_path, suffix, module, damage):
    path, member = tmp_path / f"a.txt{suffix}", module.compress("밥을먹었다\n".encode())
    content = {
        "empty": b"",
        "mislabeled": b"plain text, not compressed\n",
        "truncated": member[:-3],
        "second member": member + b"\xff" + member[1:],
    }[damage]
    path.write_bytes(content)
    assert_cli_error(invoke_cli("space", path, "--in-place"), f"{path}: cannot be read")
    assert path.read_bytes() == content


def test_expansion_past_the_limit_is_rejected_first(tmp_path, monkeypatch, suffix, module):
    monkeypatch.setattr(compression, "EXPANSION_ALLOWANCE", 1_000_000)
    path = tmp_path / f"a.txt{suffix}"
    path.write_bytes(module.compress(b"a\n" * 250_000) * 12)
    result = invoke_cli("space", path, "--encoding", "utf-8")
    assert_cli_error(result, "expands to more than 200 times")
    assert result.stdout == b""
