"""Selecting a file's format by its extension, and dispatching to that format's reader."""

import importlib
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import cast

from kospace.errors import KospaceError, OptionError
from kospace.formats.containers import ContainerFormat, ContainerOptions
from kospace.formats.markup import DocumentChunk, iter_plain_texts
from kospace.io.compression import COMPRESSION_SUFFIXES, get_content_suffix, is_compressed
from kospace.io.reading import MAX_LINE_LENGTH, STDIO_PATH, get_input_name, read_blocks, split_lines

_CONTAINER_MODULES = {
    "docx": "kospace.formats.office.docx",
    "hwpx": "kospace.formats.office.hwpx",
    "xlsx": "kospace.formats.office.xlsx",
    "parquet": "kospace.formats.parquet",
}
CONTAINER_FORMATS = tuple(_CONTAINER_MODULES)
TABLE_FORMATS = ("csv", "tsv", "jsonl", "json", "xlsx", "parquet")  # these take `columns`
OUTPUT_COLUMN_FORMATS = ("csv", "tsv", "jsonl", "xlsx", "parquet")
FORMATS = (
    *("text", "srt", "vtt", "smi", "ass", "markdown", "html", "docx", "hwpx"),
    *TABLE_FORMATS,
)

_FORMATS_BY_SUFFIX = {f".{file_format}": file_format for file_format in FORMATS} | {
    **dict.fromkeys([".md", ".mdown", ".mkd", ".mkdn"], "markdown"),
    ".txt": "text",
    ".htm": "html",
    ".xhtml": "html",
    ".sami": "smi",
    ".ssa": "ass",
    ".tab": "tsv",
    ".psv": "csv",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    **dict.fromkeys([".docm", ".dotx", ".dotm"], "docx"),
    **dict.fromkeys([".xlsm", ".xltx", ".xltm"], "xlsx"),
}
LOCK_FILE_PREFIX = "~$"  # Office creates `~$a.docx` while `a.docx` is open
HIDDEN_PREFIXES = (".", LOCK_FILE_PREFIX, "__MACOSX")
LEGACY_OFFICE_SUFFIXES = {".hwp": "Hancom Office", ".doc": "Word", ".xls": "Excel"}
_MARKDOWN_DIALECT_SUFFIXES = (".mdx", ".rmd", ".qmd")
_UNSUPPORTED_SUFFIXES = """
    .json5 .geojson .ipynb .xml .svg .yaml .yml .toml .ini .cfg .conf .env
    .properties .plist .py .js .jsx .mjs .ts .tsx .vue .java .kt .c .h .cc .cpp .hpp .cs .go .rs
    .rb .php .pl .r .lua .swift .scala .sh .bat .ps1 .css .scss .sql .tex .bib .rst .adoc
    .po .pot .xlf .xliff .tmx .ttml .dfxp .sbv .sub .lrc .ics .vcf .eml .conll .conllu .diff .patch
""".split()  # noqa: SIM905
# Neither read nor written as text.
BINARY_SUFFIXES = frozenset(COMPRESSION_SUFFIXES).union(
    """
    .parquet .pq .arrow .feather .ipc .orc .avro .h5 .hdf5 .npy .npz .pkl .pickle .onnx
    .db .sqlite .sqlite3 .duckdb .mdb .accdb .dbf .sav .dta .rds .sas7bdat
    .hwp .hwpx .doc .docx .docm .dotx .dotm .odt .rtf .pages .pdf .epub .mobi
    .xls .xlsx .xlsm .xltx .xltm .xlsb .ods .numbers .ppt .pptx .odp
    .zip .7z .rar .tar .tgz .tbz2 .txz .gzip .bzip2 .zstd .lzma .lz .lz4 .br .sz .snappy .z
    .png .jpg .jpeg .gif .webp .bmp .tif .tiff .mp3 .mp4 .mkv .wav
    """.split()  # noqa: SIM905
)


def detect_content_format(path: Path) -> str:
    """Return the format that `path` names, ignoring a compression suffix.

    Raises:
        KospaceError: The format is unsupported.
    """
    if file_format := find_suffix_format(path):
        return file_format
    suffix = get_content_suffix(path)
    if application := LEGACY_OFFICE_SUFFIXES.get(suffix):
        raise KospaceError(
            f"{path}: the binary {suffix} format is not supported; "
            f"open the file in {application} and save it as {suffix}x"
        )
    if suffix in BINARY_SUFFIXES:
        raise KospaceError(f"{path}: not a text file; export or extract its text first")
    if suffix in _MARKDOWN_DIALECT_SUFFIXES:
        raise KospaceError(
            f"{path}: kospace has no parser for {suffix} files; set `form` to markdown and review "
            "the result, since their attributes and directives are then read as text"
        )
    if suffix in _UNSUPPORTED_SUFFIXES:
        raise KospaceError(
            f"{path}: kospace has no parser for {suffix} files; "
            "to read all of it as plain text, set `form` to text"
        )
    return "text"


def find_suffix_format(path: Path) -> str | None:
    """Return the format that `path` names, or None if its suffix is unknown or unsupported."""
    return _FORMATS_BY_SUFFIX.get(get_content_suffix(path))


def load_container_format(file_format: str, path: Path) -> ContainerFormat:
    """Import the module of a binary format. Raise `KospaceError` if it cannot seek in `path`."""
    if path != STDIO_PATH:
        path.stat()  # raises for a missing file
    if path == STDIO_PATH or not path.is_file():
        raise KospaceError(f"{get_input_name(path)}: {file_format} needs a regular file")
    if is_compressed(path):
        raise KospaceError(f"{path}: {file_format} has its own compression; decompress the file")
    return cast(ContainerFormat, importlib.import_module(_CONTAINER_MODULES[file_format]))


def iter_document_chunks(
    file_format: str,
    blocks: Iterable[str],
    name: str,
    columns: Sequence[str],
    output_column: str | None = None,
) -> Iterator[DocumentChunk]:
    """Read a structured text format. Each of `blocks` must end at a line boundary."""
    if file_format in ("csv", "tsv"):
        from kospace.formats.delimited import read_table_chunks

        yield from read_table_chunks(
            iter(blocks), name, columns, "\t" if file_format == "tsv" else ",", output_column
        )
    elif file_format == "jsonl":
        from kospace.formats.json_lines import read_record_chunks

        yield from read_record_chunks(blocks, name, columns, output_column)
    elif file_format == "json":
        from kospace.formats.json_document import read_json_chunks

        yield from read_json_chunks(_join_blocks(blocks, name), name, columns)
    elif file_format == "html":
        from kospace.formats.html_document import read_html_chunks

        yield from read_html_chunks(_join_blocks(blocks, name), name)
    elif file_format == "markdown":
        from kospace.formats.markdown import iter_markdown_chunks

        yield from iter_markdown_chunks(_join_blocks(blocks, name), name)
    else:
        from kospace.formats.subtitles import read_subtitle_chunks

        yield from read_subtitle_chunks(
            file_format, [_join_blocks(blocks, name)] if file_format == "smi" else blocks, name
        )


def _join_blocks(blocks: Iterable[str], name: str) -> str:
    parts, length = [], 0
    for block in blocks:
        parts.append(block)
        if (length := length + len(block)) > MAX_LINE_LENGTH:
            raise KospaceError(
                f"{name}: exceeds {MAX_LINE_LENGTH:,} characters, the limit for a format that is "
                "loaded into memory"
            )
    return "".join(parts)


def read_items(
    path: Path, file_format: str | None, columns: Sequence[str], encoding: str | None
) -> Iterator[str]:
    """Yield the lines of a text file or the fields of a structured one, compressed or not.

    Unless `file_format` is given, a text file that is evidently a table or tagged is an error.
    """
    is_inferred, name = file_format is None, get_input_name(path)
    file_format = file_format or detect_content_format(path)
    with validate_columns(file_format, name, columns):
        if file_format == "text":
            lines = chain.from_iterable(map(split_lines, read_blocks(path, encoding)))
            if is_inferred:
                from kospace.formats.corpus_checks import SAMPLE_LINE_COUNT, check_plain_text

                check_plain_text(sample := list(islice(lines, SAMPLE_LINE_COUNT)), name)
                yield from sample
            yield from lines
            return
        if file_format in CONTAINER_FORMATS:
            container = load_container_format(file_format, path)
            chunks = container.read_chunks(path, ContainerOptions(tuple(columns)))
        else:
            chunks = iter_document_chunks(file_format, read_blocks(path, encoding), name, columns)
        yield from chain.from_iterable(map(iter_plain_texts, chunks))


def has_table(paths: Iterable[Path], file_format: str | None) -> bool:
    """Return whether any of `paths` takes `columns`. A directory may contain such a file."""
    return any(
        os.path.isdir(path) or (file_format or find_suffix_format(path)) in TABLE_FORMATS
        for path in paths
    )


@contextmanager
def validate_columns(file_format: str, name: str, columns: Sequence[str]) -> Iterator[None]:
    """Raise `OptionError` for `columns` without a table, or a table without `columns`.

    The table's reader detects the second case inside the block, so that it can list the columns.
    """
    is_table = file_format in TABLE_FORMATS
    if columns and not is_table:
        raise OptionError(
            f"{name}: `columns` is for tables ({', '.join(TABLE_FORMATS)}), "
            f"and this is read as {file_format}; "
            + ("remove `columns`" if file_format != "text" else "remove it, or set `form` to one")
        )
    try:
        yield
    except KospaceError as error:
        if is_table and not columns:
            raise OptionError(str(error)) from None
        raise
