"""The syntax of CSV and TSV rows. The `csv` module does not report the offsets of cells."""

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kospace.core.protected_spans import Span

ROW_END = r"(?:\r\n?|\n|\Z)"
QUOTED = re.compile(r' *+"(?:[^"]++|"")*+"')
NO_SEPARATOR = "\0"  # for a single column; decoded text never contains NUL
_OPENING_QUOTE = re.compile(r' *+"')
_LINE_BREAK = re.compile(r"[\r\n]")


class Row(NamedTuple):
    cells: list[Span]
    end: int  # after the line terminator
    has_malformed_cell: bool = False  # text follows a closing quote


class QuoteError(Exception):
    """The quote at `offset` opens a cell that has no valid closing quote."""

    def __init__(self, offset: int, *, is_unclosed: bool) -> None:
        self.offset = offset
        self.is_unclosed = is_unclosed  # more input may still close it


class Dialect:
    """With `is_quoting_optional`, as in TSV, a quote that does not enclose a cell is literal."""

    def __init__(self, separator: str, *, is_quoting_optional: bool) -> None:
        self.separator = separator
        self.is_quoting_optional = is_quoting_optional
        self._unquoted_cell = re.compile(rf"[^{re.escape(separator)}\r\n]*+")
        self._line_end = re.compile(ROW_END)

    def compile_row_pattern(self, width: int, indices: Sequence[int]) -> re.Pattern[str]:
        """Return a pattern for unambiguous rows of `width` cells, with a group per index."""
        excluded = re.escape(self.separator) if self.is_quoting_optional else ""
        cell = rf'(?>(?! *+"){self._unquoted_cell.pattern}|"(?:[^"{excluded}]++|"")*+")'
        return self._compile_cells(cell, indices, width, width)

    def compile_short_row_pattern(self, width: int, indices: Sequence[int]) -> re.Pattern[str]:
        """Return the same for rows without quotes that end early, but after the last index."""
        cell = rf'[^{re.escape(self.separator)}"\r\n]*+'
        return self._compile_cells(cell, indices, indices[-1] + 1, width)

    def split_row(self, source: str, start: int, *, is_final: bool) -> Row:
        """Split the row at `start`. `is_final` means that no input follows `source`.

        Raises:
            QuoteError: A quoted cell is unclosed, or is malformed and spans lines.
        """
        cells = []
        has_malformed_cell = False
        while True:
            end = self._skip_unquoted(source, start)
            if _OPENING_QUOTE.match(source, start):
                if quoted := QUOTED.match(source, start):
                    quoted_end = self._skip_unquoted(source, quoted.end())
                    if not source[quoted.end() : quoted_end].strip():
                        end = quoted_end
                    elif not self.is_quoting_optional:
                        if _LINE_BREAK.search(source, start, quoted_end):
                            raise QuoteError(start, is_unclosed=False)
                        end, has_malformed_cell = quoted_end, True
                elif not (self.is_quoting_optional and is_final):
                    raise QuoteError(start, is_unclosed=True)
            cells.append((start, end))
            if line_end := self._line_end.match(source, end):
                return Row(cells, line_end.end(), has_malformed_cell)
            start = end + 1

    def split_unquoted_rows(self, source: str, start: int, end: int) -> Iterator[list[Span]]:
        """Yield the cells of each nonempty line in `source[start:end]`, with quotes as literals."""
        for line in re.compile(r"[^\r\n]++").finditer(source, start, end):
            lengths = (len(cell) + 1 for cell in line[0].split(self.separator))
            offsets = itertools.accumulate(lengths, initial=line.start())
            yield [(offset, next_offset - 1) for offset, next_offset in itertools.pairwise(offsets)]

    def _compile_cells(
        self, cell: str, indices: Sequence[int], min_width: int, max_width: int
    ) -> re.Pattern[str]:
        """Counted repeats match the unselected cells, so the size is independent of the width."""
        separator = re.escape(self.separator)
        groups = [
            f"(?:{cell}{separator}){{{index - previous - 1}}}+" * (index > previous + 1)
            + f"({cell})"
            for previous, index in itertools.pairwise([-1, *indices])
        ]
        tail_repeats = f"{{{min_width - indices[-1] - 1},{max_width - indices[-1] - 1}}}+"
        return re.compile(
            f"{separator.join(groups)}(?:{separator}{cell}){tail_repeats}{separator}*+{ROW_END}"
        )

    def _skip_unquoted(self, source: str, start: int) -> int:
        match = self._unquoted_cell.match(source, start)
        return match.end() if match else start


def unquote_cell(cell: str) -> str:
    """Return the value of `cell`, without surrounding whitespace."""
    cell = cell.strip()
    return cell[1:-1].replace('""', '"') if QUOTED.fullmatch(cell) else cell
