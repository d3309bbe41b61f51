"""Reading the lines of one source: a file or a directory, in any format, optionally cleaned."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from kospace.cleaning import CLEANERS
from kospace.errors import KospaceError
from kospace.evaluation.hashtags import join_spelled_acronyms, read_hashtags
from kospace.formats.corpora import list_corpus_files
from kospace.formats.registry import TABLE_FORMATS, detect_content_format, read_items
from kospace.io.reading import STDIO_PATH
from kospace.training.data.line_store import hash_line
from kospace.training.manifest import Source
from kospace.training.progress import ProgressCallback

_MAX_CHARACTERS_PER_SPACE = 60  # even Thai, which spaces only its phrases, is far below this
_MIN_CHECKED_FILE_CHARACTERS = 500  # a shorter file is checked only as part of its directory


def read_source_lines(
    source: Source,
    data_directory: Path,
    checkpoint_directory: Path,
    progress_callback: ProgressCallback,
) -> Iterator[str]:
    """Yield lines in NFC with single spaces. Raise `KospaceError` for no text or no spaces."""
    path = data_directory / source.path
    cleaner = CLEANERS[source.cleaner_name]() if source.cleaner_name else None
    files: Sequence[Path] = [path]
    if is_directory := path.is_dir():
        files = list_corpus_files(path, source.file_format, progress_callback, checkpoint_directory)
    total_characters = total_spaces = 0
    for file in files:
        if source.kind == "tags":
            items: Iterable[str] = (
                join_spelled_acronyms(hashtag.answers[0]) for hashtag in read_hashtags(file)
            )
        else:
            if file != STDIO_PATH:
                file.stat()  # report a missing file before an unsupported extension
            file_format = source.file_format or detect_content_format(file)
            columns = source.columns if file_format in TABLE_FORMATS or not is_directory else ()
            items = read_items(file, source.file_format, columns, source.encoding)
            # A cell or a cue may contain several lines.
            items = cleaner.clean_items(items) if cleaner else _split_lines(items)
        character_count = space_count = 0
        for item in items:
            if line := " ".join(unicodedata.normalize("NFC", item).replace("\ufeff", "").split()):
                character_count += len(line)
                space_count += line.count(" ")
                if source.sample_fraction >= 1 or hash_line(line) < source.sample_fraction * 2**32:
                    yield line
        if character_count > _MIN_CHECKED_FILE_CHARACTERS:
            _check_space_count(source, file, character_count, space_count)
        total_characters += character_count
        total_spaces += space_count
    if cleaner:
        progress_callback(f"{path}: {cleaner.format_summary()}")
    if not total_characters:
        raise KospaceError(f"{path}: no text" + (" is left after cleaning" if cleaner else ""))
    _check_space_count(source, path, total_characters, total_spaces)


def _split_lines(items: Iterable[str]) -> Iterator[str]:
    return (line for item in items for line in item.splitlines())


def _check_space_count(source: Source, path: Path, character_count: int, space_count: int) -> None:
    if source.is_gold and character_count > _MAX_CHARACTERS_PER_SPACE * space_count:
        raise KospaceError(
            f"{path}: training text must be correctly spaced, with at least one space per "
            f"{_MAX_CHARACTERS_PER_SPACE} characters; found {space_count:,} spaces in "
            f"{character_count:,} characters"
        )
