"""The unit of work that a worker receives: how to split a file into chunks, and space one."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol, cast

from kospace.errors import OptionError
from kospace.formats.containers import ContainerOptions
from kospace.formats.markup import DocumentChunk, space_fields
from kospace.formats.registry import (
    FORMATS,
    OUTPUT_COLUMN_FORMATS,
    iter_document_chunks,
    validate_columns,
)
from kospace.spacer import Spacer
from kospace.unwrapping import split_at_paragraphs

type Chunk = str | DocumentChunk


class TextSpacer(Protocol):
    """The subset of `Spacer` that a task calls, and that hashseg implements too."""

    def space(self, text: str, /) -> str: ...

    def space_many(self, texts: list[str], /) -> Iterable[str]: ...


@dataclass(frozen=True)
class SpacingTask:
    spacer: TextSpacer
    columns: tuple[str, ...] = ()
    unwrap: bool = False  # requires a `Spacer`
    output_column: str | None = None
    track_changes: bool = False
    formats: tuple[str, ...] = FORMATS  # those that `spacer` supports
    dehyphenate: bool = False  # requires `unwrap`

    @property
    def changes_only_whitespace(self) -> bool:
        """The hyphens that `dehyphenate` removes count as whitespace."""
        return isinstance(self.spacer, Spacer) and self.output_column is None

    @property
    def container_options(self) -> ContainerOptions:
        return ContainerOptions(self.columns, self.output_column, self.track_changes)

    def check_format(self, file_format: str, name: str) -> None:
        """Raise `OptionError` if an option other than `columns` excludes `file_format`."""
        for subject, is_set, formats in (
            ("this command", True, self.formats),
            ("`dehyphenate`", self.dehyphenate, ("text",)),
            ("`unwrap`", self.unwrap, ("text",)),
            ("`output_column`", self.output_column is not None, OUTPUT_COLUMN_FORMATS),
            ("`track_changes`", self.track_changes, ("docx",)),
        ):
            if is_set and file_format not in formats:
                raise OptionError(
                    f"{name}: {subject} is for {', '.join(formats)}; the format is {file_format}"
                )

    def iter_chunks(self, blocks: Iterable[str], file_format: str, name: str) -> Iterator[Chunk]:
        """Yield chunks that concatenate to the text file and can be spaced independently."""
        self.check_format(file_format, name)
        with validate_columns(file_format, name, self.columns):
            if file_format != "text":
                yield from iter_document_chunks(
                    file_format, blocks, name, self.columns, self.output_column
                )
            else:
                yield from split_at_paragraphs(blocks) if self.unwrap else blocks

    def space_chunk(self, chunk: Chunk) -> str:
        if isinstance(chunk, DocumentChunk):
            return space_fields(chunk, self.spacer.space_many)
        if self.unwrap:
            return cast(Spacer, self.spacer).unwrap(chunk, dehyphenate=self.dehyphenate)
        return self.spacer.space(chunk)


def get_source_text(chunk: Chunk) -> str:
    """Return the text of `chunk` as it is in the input."""
    if isinstance(chunk, str):
        return chunk
    return chunk.source if chunk.original is None else chunk.original
