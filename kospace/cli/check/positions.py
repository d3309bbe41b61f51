"""The line, column and location of each finding in its file."""

from typing import NamedTuple

from kospace.formats.markup import DocumentChunk
from kospace.io.reading import count_lines
from kospace.parallel.check_task import Finding


class Diagnostic(NamedTuple):
    """A finding as it is reported. Lines and columns count code points from 1."""

    finding: Finding
    path: str
    line: int  # in a binary file, the number of the paragraph or the row
    column: int
    location: str | None
    has_source_line: bool  # whether an editor shows the text at `line`

    @property
    def end_column(self) -> int:
        return self.column + self.finding.end - self.finding.start


class PositionTracker:
    """Follows the chunks of one file. The offsets of its findings must not decrease."""

    def __init__(self, path: str, *, has_source_lines: bool) -> None:
        self._path, self._has_source_lines = path, has_source_lines
        self._chunk: DocumentChunk | None = None
        self._offset = 0  # in `_chunk`, of `_line` and `_column`
        self._line = self._column = 1

    def start_chunk(self, chunk: DocumentChunk) -> None:
        if self._chunk:
            self._advance_position(self._chunk.source, len(self._chunk.source))
        self._chunk, self._offset = chunk, 0

    def locate_finding(self, finding: Finding) -> list[Diagnostic]:
        """Return a diagnostic for each cell that has the text, or the only one."""
        assert self._chunk
        self._advance_position(self._chunk.source, finding.start)
        diagnostic = Diagnostic(
            finding, self._path, self._line, self._column, None, self._has_source_lines
        )
        if self._chunk.locate_offset is None:
            return [diagnostic]
        return [
            diagnostic._replace(location=name)
            if number is None
            else diagnostic._replace(location=name, line=number, column=finding.start - start + 1)
            for name, number, start in self._chunk.locate_offset(finding.start)
        ]

    def _advance_position(self, source: str, offset: int) -> None:
        """Neither a chunk nor a finding starts between a carriage return and its line feed."""
        text, self._offset = source[self._offset : offset], offset
        if "\n" in text or "\r" in text:
            self._line += count_lines(text)
            self._column = len(text) - max(text.rfind("\n"), text.rfind("\r"))
        else:
            self._column += len(text)
