"""Decoding in blocks, and decompression."""

import io
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kospace import KospaceError
from kospace.formats.registry import read_items
from kospace.io import compression, reading
from kospace.io.compression import COMPRESSION_SUFFIXES
from kospace.io.reading import read_file
from kospace.io.writing import open_output
from tests.helpers import assert_cli_error, invoke_cli

SUFFIXES = [*COMPRESSION_SUFFIXES, *map(str.upper, COMPRESSION_SUFFIXES)]
TEXT = "오늘 아침에는 비가 많이 왔다"


@given(
    st.text(st.sampled_from("가a 🙂\r\n\ufeff")),
    st.integers(4, 9),
    st.sampled_from(["utf-8", "utf-16-le"]),
)
def test_blocks_are_whole_lines_that_concatenate_to_the_input(text, read_size, codec):
    class ShortReadStream(io.BytesIO):
        def read1(self, _):
            return super().read1(read_size)

    content = text.encode(codec)
    stream = reading.TextStream(ShortReadStream(content), codec, "sample")
    blocks = list(stream)
    assert b"".join(map(stream.encode_text, blocks)) == content
    assert all(block.endswith(("\r", "\n")) for block in blocks[:-1])
    assert sum(map(reading.count_lines, blocks)) == reading.count_lines(text)


def test_line_over_the_length_limit_is_rejected(monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINE_LENGTH", 10)
    with pytest.raises(KospaceError, match="line 2: exceeds the limit of 10 characters"):
        list(reading.TextStream(io.BytesIO(b"ok\n" + b"a" * 11), "utf-8", "sample"))


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_every_written_compression_format_is_read(tmp_path, suffix):
    path, content = tmp_path / f"table.csv{suffix}", f"id,text\n1,{TEXT}\n"
    with open_output(path) as stream:
        stream.write(content.encode("cp949"))
    assert path.read_bytes() != content.encode("cp949")
    assert reading.read_file(path) == content
    assert list(read_items(path, None, ["text"], None)) == [TEXT]


@pytest.mark.parametrize("suffix", COMPRESSION_SUFFIXES)
@pytest.mark.parametrize("tail", [b"", b"\xff" * 200], ids=["truncated", "overwritten"])
def test_corrupt_compressed_file_is_reported(tmp_path, suffix, tail):
    path = tmp_path / f"corpus{suffix}"
    with open_output(path) as stream:
        stream.write(TEXT.encode() * 100)
    path.write_bytes(path.read_bytes()[:10] + tail)
    with pytest.raises(KospaceError, match=f"corpus{suffix}: cannot be read"):
        reading.read_file(path)


@pytest.mark.parametrize("options", [[], ["--encoding", "cp949"]])
@pytest.mark.parametrize("suffix", [".gz", ".bz2", ".xz", ".zst", ".zip"])
def test_mislabeled_binary_data_is_named(tmp_path, suffix, options):
    with open_output(path := tmp_path / f"input{suffix}") as stream:
        stream.write(b"PK\3\4\0\0" if suffix == ".zip" else b"text")
    result = invoke_cli("space", path.rename(tmp_path / "input.txt"), *options)
    assert_cli_error(result, "a ZIP archive" if suffix == ".zip" else f"name with {suffix}")


@pytest.mark.parametrize(("max_head_bytes", "is_cached"), [(1 << 22, True), (1 << 19, False)])
def test_start_is_decompressed_once(tmp_path, monkeypatch, max_head_bytes, is_cached):
    text = "".join(f"{number}\n" for number in range(200_000))
    with open_output(path := tmp_path / "input.txt.gz") as stream:
        stream.write(text.encode())
    create_decompressor = Mock(wraps=compression._CODECS[".gz"].create_decompressor)
    codec = compression._CODECS[".gz"]._replace(create_decompressor=create_decompressor)
    monkeypatch.setitem(compression._CODECS, ".gz", codec)
    monkeypatch.setattr(compression, "_MAX_HEAD_BYTES", max_head_bytes)
    assert read_file(path) == text
    assert (create_decompressor.call_count == 1) == is_cached
