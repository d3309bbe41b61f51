"""Finding the header and the selected columns among the leading rows of a CSV or TSV file."""

import itertools
import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from kospace.errors import KospaceError
from kospace.formats.columns import create_column_error, find_column_indices

MAX_SAMPLE_ROWS = 30

_NUMBER = re.compile(r"[\W_]*+\d[\W\d_]*+")  # dates and times too
_DIGIT = re.compile(r"\d")
_COLUMN_NUMBER = re.compile(r"[0-9]{1,9}")
_COMMON_LABEL = re.compile(
    r"(?:user|\w+[_ ])?(?:id|name)|no|user|date|title|text|body|review|comment|label"
    r"|\w*번호|이름|아이디|작성자|날짜|제목|내용|본문|리뷰|댓글",
    re.IGNORECASE,
)


class SampleRow(NamedTuple):
    values: list[str]  # unquoted and normalized
    line_number: int
    end: int
    start: int = 0

    def count_labels(self) -> int:
        """Count nonempty cells. pandas leaves the first header cell empty, so it always counts."""
        return 1 + sum(map(bool, self.values[1:]))

    def get_value(self, index: int) -> str:
        return self.values[index] if index < len(self.values) else ""

    def has_number(self) -> bool:
        return any(map(_NUMBER.fullmatch, self.values))

    def count_common_labels(self) -> int:
        return len(set(filter(_COMMON_LABEL.fullmatch, self.values)))

    def has_merged_cells(self) -> bool:
        """Return whether adjacent cells are equal, as in the upper row of a two-row header."""
        return any(left and left == right for left, right in itertools.pairwise(self.values))


class Selection(NamedTuple):
    header: SampleRow | None
    indices: list[int]  # ascending
    width: int


class TableSample:
    """The nonempty leading rows of a table. Titles and notes may precede the header."""

    def __init__(self, rows: Sequence[SampleRow], file_name: str) -> None:
        self._file_name = file_name
        self.rows = [row for row in rows if any(row.values)] or [SampleRow([], 1, 0)]
        self._lines_after_blank = {
            row.line_number
            for previous, row in itertools.pairwise(rows)
            if not any(previous.values)
        }
        widths = Counter(len(row.values) for row in self.rows if len(row.values) > 1)
        self.width, self.regular_row_count = widths.most_common(1)[0] if widths else (1, 0)
        label_counts = [row.count_labels() for row in self.rows]
        full_count = min(max(label_counts), self.width)
        # The first row that fills the table's width is the header, or else the first row of data.
        self._full_index = next(
            index for index, count in enumerate(label_counts) if count >= full_count
        )
        body = self.rows[self._full_index :]
        self._is_tabular = len(body) > 1 and _is_mostly_true([len(row.values) > 1 for row in body])

    def select_by_name(self, columns: Sequence[str]) -> Selection | None:
        """Return the header that contains all `columns`, or None if no row does.

        Raises:
            KospaceError: The header is ambiguous, or only a title or a data row has the names.
        """
        matches = {
            row_index: column_indices
            for row_index, row in enumerate(self.rows)
            if all(column_indices := [find_column_indices(name, row.values) for name in columns])
        }
        if not matches:
            return None
        first_index = min(matches)
        candidates = [row_index for row_index in matches if self._can_be_header(row_index)]
        if not self._is_tabular and first_index in candidates:
            candidates = [first_index]
        if not candidates:
            reason = (
                "a title (if it is the header, name every column in it)"
                if first_index < self._full_index
                else "data (if it is the header, add an empty line above it)"
            )
            raise KospaceError(
                f"{self.build_column_error(columns)}; line {self.rows[first_index].line_number} "
                f"has that value, but is read as {reason}"
            )
        stacked_indices = self._find_stacked_headers(matches, candidates)
        candidates = stacked_indices or candidates
        header_index = max(candidates, key=lambda index: self.rows[index].count_labels())
        header_index = min(stacked_indices, default=header_index)
        header = self.rows[header_index]
        for row_index in candidates:
            row = self.rows[row_index]
            is_competing = header.has_number() or row.count_labels() == header.count_labels()
            if (stacked_indices or is_competing) and matches[row_index] != matches[header_index]:
                line_numbers = sorted([row.line_number, header.line_number])
                raise KospaceError(
                    f"{self._file_name}, lines {line_numbers[0]} and {line_numbers[1]}: both can "
                    f"be the header, with {columns[0]!r} in different columns; rename one cell"
                )
        for column, indices in zip(columns, matches[header_index], strict=True):
            if len(indices) > 1:
                raise KospaceError(
                    f"{self._file_name}, line {header.line_number}: "
                    f"two columns are named {column!r}"
                )
        selected = sorted({indices[0] for indices in matches[header_index]})
        return Selection(header, selected, len(header.values))

    def select_by_number(self, columns: Sequence[str]) -> Selection:
        """Select 1-based `columns` of a headerless table, unless they are labels above text."""
        row = self.rows[self._full_index]
        indices = sorted({int(column) - 1 for column in columns})
        max_width = max(len(row.values) for row in self.rows)
        is_in_range = indices[0] >= 0 and indices[-1] < max_width
        if set(columns) <= set(row.values):
            label_indices = sorted(set(map(row.values.index, columns)))
            if all(map(self._is_text_column, label_indices)):
                has_text = any(any(map(str.isalpha, row.get_value(index))) for index in indices)
                if is_in_range and has_text and self._is_text_column(indices[0]):
                    raise KospaceError(
                        f"{self._file_name}, line {row.line_number}: `columns` {columns[0]} can be "
                        "a column number or a name in this row; give the columns other names"
                    )
                return Selection(row, label_indices, len(row.values))
        if not is_in_range:
            invalid_column = min(columns, key=int) if indices[0] < 0 else max(columns, key=int)
            raise KospaceError(
                f"{self._file_name}, line {row.line_number}: no column {invalid_column!r}; "
                f"column numbers are 1 to {max_width}"
            )
        return Selection(None, indices, max(self.width, indices[-1] + 1))

    def build_column_error(self, columns: Sequence[str]) -> KospaceError:
        header = self.rows[self._full_index if self._is_tabular else 0]
        missing = next(
            (name for name in columns if not find_column_indices(name, header.values)), None
        )
        return create_column_error(
            f"{self._file_name}, line {header.line_number}", missing, header.values
        )

    def _find_stacked_headers(
        self, matches: dict[int, list[list[int]]], candidates: list[int]
    ) -> list[int]:
        """Return the headers of tables that blank lines separate, or none if there is one table."""
        header_indices, start = [], 0
        for end, row in enumerate([*self.rows[1:], None], 1):
            if row and row.line_number not in self._lines_after_blank:
                continue
            header_indices += [
                index
                for index in range(start, end)
                if (index in candidates or (index in matches and index < self._full_index))
                and not self.rows[index].has_number()
                # A single cell above a single value is a title with its subtitle.
                and sum(
                    bool(below.get_value(matches[index][0][0]))
                    for below in self.rows[index + 1 : end]
                )
                > (self.rows[index].count_labels() == 1)
            ][-1:]
            start = end
        return header_indices if len(header_indices) > 1 and self._is_tabular else []

    def _can_be_header(self, row_index: int) -> bool:
        row = self.rows[row_index]
        if row_index == self._full_index:
            return True
        if row_index > self._full_index:
            # Rows such as `Exported,2027-01-07` are notes, and cannot be the header instead.
            rows_above = self.rows[self._full_index : row_index]
            follows_notes = all(note.has_number() for note in rows_above)
            follows_groups = all(above.has_merged_cells() for above in rows_above) or (
                len(rows_above) == 1 and row.count_common_labels() > 1
            )
            return (
                (follows_notes or follows_groups) and not row.has_number()
            ) or self._has_header_evidence(row_index)
        if not self._is_tabular:
            return True
        # A sparse row is a title, a header with unnamed columns, or a single column's header.
        if self._has_header_evidence(self._full_index):
            return False
        if len(row.values) == 1:  # unquoted separators in prose do not give rows of equal width
            return self.regular_row_count < max(3, len(self.rows) - self._full_index)
        full_row = self.rows[self._full_index]
        return row.count_labels() > 1 or full_row.has_number() or not full_row.count_common_labels()

    def _has_header_evidence(self, row_index: int) -> bool:
        """Return whether the row has only labels, and follows a blank line or labels numbers."""
        row, rows_below = self.rows[row_index], self.rows[row_index + 1 :]
        if row.has_number() or not rows_below:
            return False
        return row.line_number in self._lines_after_blank or any(
            value
            and not _DIGIT.search(value)
            and _is_mostly_true([_NUMBER.fullmatch(below.get_value(index)) for below in rows_below])
            for index, value in enumerate(row.values)
        )

    def _is_text_column(self, index: int) -> bool:
        values = [row.get_value(index) for row in self.rows[self._full_index + 1 :]]
        return _is_mostly_true([not _NUMBER.fullmatch(value) for value in values if value])


def are_column_numbers(columns: Sequence[str]) -> bool:
    return bool(columns) and all(map(_COLUMN_NUMBER.fullmatch, columns))


def _is_mostly_true(values: Sequence[object]) -> bool:
    return 2 * sum(map(bool, values)) > len(values)
