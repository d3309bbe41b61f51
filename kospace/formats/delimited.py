"""The selected cells of a CSV or TSV file."""

import bisect
import itertools
import re
import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kospace.core.protected_spans import Span
from kospace.errors import KospaceError
from kospace.formats.columns import (
    create_existing_column_error,
    find_column_indices,
    normalize_column_name,
)
from kospace.formats.formulas import has_formula_prefix, is_formula
from kospace.formats.headers import (
    MAX_SAMPLE_ROWS,
    SampleRow,
    Selection,
    TableSample,
    are_column_numbers,
)
from kospace.formats.line_counter import LineCounter, log_line_counts
from kospace.formats.locations import Location, format_cell_name
from kospace.formats.markup import (
    DocumentChunk,
    MarkupRole,
    MarkupSpan,
    ParsedField,
    parse_field_with_markup,
)
from kospace.formats.rows import (
    NO_SEPARATOR,
    QUOTED,
    ROW_END,
    Dialect,
    QuoteError,
    Row,
    unquote_cell,
)
from kospace.io.reading import MAX_LINE_LENGTH, count_lines

_SEPARATORS = ",\t;|"
_SEPARATOR_DECLARATION = re.compile(rf'"?sep=(.)"?[,;\t]*+{ROW_END}', re.IGNORECASE)  # Excel's
_SAMPLE_CHARACTERS = 1 << 16
_MAX_CHUNK_CHARACTERS = 1 << 20
_NON_DECIMAL_COMMA = re.compile(r"(?<!\d),|,(?!\d)")
_ESCAPED_QUOTE = re.compile('""')
_SIGNIFICANT_QUOTES = re.compile(r'^ *"+|\\"+|""+')


class _Candidate(NamedTuple):
    """The leading rows of a file as one separator splits them."""

    dialect: Dialect
    rows: list[SampleRow]
    sample: TableSample
    malformed_row_count: int
    error: QuoteError | None


class _CellLocator(NamedTuple):
    """The rows of one chunk. They are numbered as in a spreadsheet, where a header counts."""

    first_row_number: int
    row_starts: list[int]
    cells: Sequence[Span]
    selection: Selection

    def locate_offset(self, offset: int) -> list[Location]:
        row_index = bisect.bisect(self.row_starts, offset) - 1
        first_cell_index = bisect.bisect_left(self.cells, (self.row_starts[row_index],))
        cell_index = bisect.bisect_left(self.cells, (offset + 1,)) - 1
        index, header = self.selection.indices[cell_index - first_cell_index], self.selection.header
        name = "".join(header.values[index : index + 1]) if header else ""
        return [
            Location(format_cell_name(self.first_row_number + row_index, name or str(index + 1)))
        ]


def read_table_chunks(
    blocks: Iterator[str],
    name: str,
    columns: Sequence[str],
    default_separator: str,
    output_column: str | None = None,
) -> Iterator[DocumentChunk]:
    """With `output_column`, the fields are copies of the cells, in a new last column."""
    source = _read_blocks(blocks, _SAMPLE_CHARACTERS)
    if not source.strip():
        yield from (
            DocumentChunk(block, [], _parse_cell) for block in itertools.chain([source], blocks)
        )
        return
    start, candidates = _split_candidates(source, name, default_separator, is_sample=True)
    dialect, selection = _select_columns(
        candidates, source, name, list(map(normalize_column_name, columns))
    )
    if output_column is None:
        scanner = _TableScanner(dialect, selection, name)
    else:
        # A single column has no separator, unless a `sep=` line precedes `start`.
        separator = candidates[0].dialect.separator if start else default_separator
        scanner = _ColumnAppender(dialect, selection, name, output_column, separator)
    if header := selection.header:
        start = header.end
        scanner.row_count = next(
            number
            for candidate in candidates
            for number, row in enumerate(candidate.rows, 1)
            if row.end == header.end
        )
    is_final = False
    while True:
        cells, end = scanner.scan_rows(source, start, is_final=is_final)
        yield scanner.create_chunk(source[:end], cells)
        source, needs_input, start = source[end:], end < _MAX_CHUNK_CHARACTERS, 0
        if source and not needs_input:
            continue
        if is_final:
            break
        # Doubling the buffer keeps the rescans of a long unclosed cell linear.
        block = _read_blocks(blocks, len(source) if len(source) > _SAMPLE_CHARACTERS else 1)
        source, is_final = source + block, not block
    log_line_counts(name, scanner.long_rows, scanner.ambiguous_rows)


def iter_table_rows(source: str, name: str) -> list[list[str]]:
    """Return the values of every row of a table that fits in memory."""
    _, (candidate, *_) = _split_candidates(source, name, ",", is_sample=False)
    if candidate.error:
        raise _build_quote_error(name, 1 + count_lines(source[: candidate.error.offset]))
    return [row.values for row in candidate.rows]


def _read_blocks(blocks: Iterator[str], min_length: int) -> str:
    """Join the next `blocks` until they have `min_length` characters or the input ends."""
    parts, length = [], 0
    while length < min_length and (block := next(blocks, None)) is not None:
        parts.append(block)
        length += len(block)
    return "".join(parts)


def _build_quote_error(file_name: str, line_number: int) -> KospaceError:
    return KospaceError(
        f"{file_name}, line {line_number}: a quotation mark opens a cell, and none closes it at "
        'the cell\'s end; enclose the cell in quotation marks, and write a literal one as ""'
    )


def _split_candidates(
    source: str, file_name: str, default_separator: str, *, is_sample: bool
) -> tuple[int, list[_Candidate]]:
    """Return the offset of the first row, and a candidate per separator, most probable first."""
    declaration = _SEPARATOR_DECLARATION.match(source)
    separators = declaration[1] if declaration else dict.fromkeys(default_separator + _SEPARATORS)
    start = declaration.end() if declaration else 0
    candidates = [
        _split_candidate(source, start, separator, file_name, is_sample=is_sample)
        for separator in separators
    ]
    has_only_decimal_commas = not _NON_DECIMAL_COMMA.search(source, start, _SAMPLE_CHARACTERS)

    def score_candidate(candidate: _Candidate) -> tuple[int, int, bool]:
        count = max(candidate.sample.regular_row_count - candidate.malformed_row_count, 0)
        is_decimal_comma = candidate.dialect.separator == "," and has_only_decimal_commas
        return (count, -len(candidate.rows), not is_decimal_comma) if count else (0, 0, False)

    return start, sorted(candidates, key=score_candidate, reverse=True)


def _split_candidate(
    source: str, start: int, separator: str, file_name: str, *, is_sample: bool
) -> _Candidate:
    dialect = Dialect(separator, is_quoting_optional=separator == "\t")
    max_rows = MAX_SAMPLE_ROWS if is_sample else sys.maxsize
    max_start = min(len(source), _SAMPLE_CHARACTERS) if is_sample else len(source)
    rows: list[SampleRow] = []
    line_number, malformed_row_count, error = 1 + count_lines(source[:start]), 0, None
    try:
        while len(rows) < max_rows and start < max_start:
            row = dialect.split_row(source, start, is_final=True)
            values = [
                normalize_column_name(unquote_cell(source[slice(*cell)])) for cell in row.cells
            ]
            rows.append(SampleRow(values, line_number, row.end, start))
            malformed_row_count += row.has_malformed_cell
            line_number += count_lines(source[start : row.end])
            start = row.end
    except QuoteError as quote_error:
        error = quote_error
    return _Candidate(dialect, rows, TableSample(rows, file_name), malformed_row_count, error)


def _select_columns(
    candidates: Sequence[_Candidate], source: str, file_name: str, columns: Sequence[str]
) -> tuple[Dialect, Selection]:
    best = candidates[0]
    if are_column_numbers(columns) and best.rows:
        is_prose = 2 * best.sample.regular_row_count <= len(best.sample.rows)
        if is_prose and best.dialect.separator != "," and set(columns) == {"1"}:
            return _select_single_column(best.dialect, best.sample.select_by_number(columns))
        return best.dialect, best.sample.select_by_number(columns)
    single_column = None
    for dialect, _, sample, *_ in candidates if columns else ():
        selection = sample.select_by_name(columns)
        if selection and selection.width > 1:
            return dialect, selection
        if selection and not single_column:
            single_column = _select_single_column(dialect, selection)
    if single_column:
        return single_column
    if best.error and not (best.rows and best.error.is_unclosed):
        raise _build_quote_error(file_name, 1 + count_lines(source[: best.error.offset]))
    raise best.sample.build_column_error(columns)


def _select_single_column(dialect: Dialect, selection: Selection) -> tuple[Dialect, Selection]:
    return (
        Dialect(NO_SEPARATOR, is_quoting_optional=dialect.is_quoting_optional),
        selection._replace(width=1),
    )


class _TableScanner:
    """Locates the selected cells in consecutive chunks of a table."""

    def __init__(self, dialect: Dialect, selection: Selection, file_name: str) -> None:
        self._dialect = dialect
        self._selection = selection
        self._file_name = file_name
        self._regular_row = dialect.compile_row_pattern(selection.width, selection.indices)
        self._short_row = dialect.compile_short_row_pattern(selection.width, selection.indices)
        self.row_count = 0  # before the current chunk's `_row_starts`
        self._row_starts: list[int] = []
        self._line_number = 1
        self._counted_offset = 0  # of `_line_number` in the current chunk
        self.long_rows = LineCounter(f"rows with more than {selection.width} cells")
        self.ambiguous_rows = LineCounter("rows with ambiguous quoting, so not all text is read")

    def scan_rows(self, source: str, start: int, *, is_final: bool) -> tuple[list[Span], int]:
        """Return the selected cells of the complete rows from `start`, and their end offset."""
        cells: list[Span] = []
        self.row_count += len(self._row_starts)
        row_starts = self._row_starts = []
        max_start = min(len(source), _MAX_CHUNK_CHARACTERS)
        match_regular_row, match_short_row = self._regular_row.match, self._short_row.match
        while start < max_start:
            if match := match_regular_row(source, start) or match_short_row(source, start):
                cells += match.regs[1:]
                row_starts.append(start)
                start = match.end()
                continue
            is_last_attempt = is_final or len(source) - start > MAX_LINE_LENGTH
            try:
                row = self._dialect.split_row(source, start, is_final=is_last_attempt)
            except QuoteError as error:
                if error.is_unclosed and not is_last_attempt:
                    break
                line_number = self._get_line_number(source, error.offset)
                raise _build_quote_error(self._file_name, line_number) from None
            for row_cells in self._resolve_irregular_row(source, row):
                cells += self._select_cells(row_cells)
                row_starts.append(row_cells[0][0])
            start = row.end
        self._get_line_number(source, start)
        self._counted_offset = 0
        return cells, start

    def create_chunk(self, source: str, cells: Sequence[Span]) -> DocumentChunk:
        locator = _CellLocator(self.row_count + 1, self._row_starts, cells, self._selection)
        fields = _find_fields(source, cells)
        return DocumentChunk(source, fields, _parse_cell, locate_offset=locator.locate_offset)

    def _resolve_irregular_row(self, source: str, row: Row) -> list[list[Span]]:
        """Return the cells of a row whose width or quoting is irregular. It may be several rows."""
        width, start = self._selection.width, row.cells[0][0]
        has_quote = source.find('"', start, row.end) >= 0
        if len(row.cells) <= width and not has_quote:
            return [row.cells]
        line_number = self._get_line_number(source, start)
        is_long = any(cell_end > cell_start for cell_start, cell_end in row.cells[width:])
        lines = list(self._dialect.split_unquoted_rows(source, start, row.end)) if has_quote else []
        are_quotes_significant = has_quote and lines != [row.cells]
        is_quoted_valid = len(row.cells) >= width and not is_long
        is_unquoted_valid = are_quotes_significant and all(len(line) == width for line in lines)
        if not self._dialect.is_quoting_optional:
            has_merged_rows = is_unquoted_valid and len(lines) > 1
            has_shifted_cells = row.has_malformed_cell and (is_long or are_quotes_significant)
            if not is_quoted_valid and (has_merged_rows or has_shifted_cells):
                raise _build_quote_error(self._file_name, line_number)
        elif width > 1 and are_quotes_significant and len(lines[0]) == width:
            if is_unquoted_valid and not is_quoted_valid:
                return lines
            if is_unquoted_valid or not is_quoted_valid:
                return self._resolve_ambiguous_row(row, lines, line_number)
        if is_long:
            self.long_rows.add_line(line_number)
        return [row.cells]

    def _resolve_ambiguous_row(
        self, row: Row, lines: list[list[Span]], line_number: int
    ) -> list[list[Span]]:
        """Both parses are plausible: empty each cell of `lines` that `row` does not select too."""
        self.ambiguous_rows.add_line(line_number)
        selected = self._select_cells(row.cells)
        return [
            [
                (
                    start,
                    end
                    if any(left <= start <= end <= right for left, right in selected)
                    else start,
                )
                for start, end in line
            ]
            for line in lines
        ]

    def _select_cells(self, cells: Sequence[Span]) -> list[Span]:
        return [cells[index] for index in self._selection.indices if index < len(cells)]

    def _get_line_number(self, source: str, offset: int) -> int:
        """Count lines up to `offset`, which must not decrease within a chunk."""
        self._line_number += count_lines(source[self._counted_offset : offset])
        self._counted_offset = offset
        return self._line_number


class _ColumnAppender(_TableScanner):
    """Copies the selected cell of each row into a new column, after the header's last one."""

    def __init__(
        self, dialect: Dialect, selection: Selection, file_name: str, name: str, separator: str
    ) -> None:
        header = selection.header
        if header and find_column_indices(normalize_column_name(name), header.values):
            raise create_existing_column_error(f"{file_name}, line {header.line_number}", name)
        # The last cell of a row is selected too, since the copy follows it.
        indices = sorted({*selection.indices, selection.width - 1})
        super().__init__(dialect, selection._replace(indices=indices), file_name)
        self._is_single_column = dialect.separator == NO_SEPARATOR
        self._separator = separator if self._is_single_column else dialect.separator
        self._pending_header = header
        self._header_cell = (
            _quote_cell(name)
            if re.search(f'["{_SEPARATORS}]', name) or self._separator in name
            else name
        )
        self._missing_cell_counts: dict[int, int] = {}  # by the end offset of a short row

    def create_chunk(self, source: str, cells: Sequence[Span]) -> DocumentChunk:
        rows = itertools.batched(cells, len(self._selection.indices), strict=True)
        parts, copies, offset, length = [], [], 0, 0
        if header := self._pending_header:
            offset, self._pending_header = len(source[: header.end].rstrip("\r\n")), None
            start = header.start if self._is_single_column else offset
            label = self._escape_separators(source[start:offset])
            parts.append(f"{source[:start]}{label}{self._separator}{self._header_cell}")
            length = len(parts[0])
        for row in rows:
            (start, end), row_end = row[0], row[-1][1]
            if self._is_single_column and start == end:
                continue
            cell = self._escape_separators(source[start:end])
            separators = self._separator * (1 + self._missing_cell_counts.pop(row_end, 0))
            parts.append(f"{source[offset:start]}{cell}{source[end:row_end]}{separators}{cell}")
            offset, length = row_end, length + len(parts[-1])
            copies.append((length - len(cell), length))
        chunk = super().create_chunk("".join([*parts, source[offset:]]), copies)
        return chunk._replace(original=source, locate_offset=None)

    def _escape_separators(self, cell: str) -> str:
        """Quote a single column's cell if it contains the separator, which was literal so far."""
        needs_quotes = self._is_single_column and self._separator in cell
        return _quote_cell(cell) if needs_quotes and not QUOTED.fullmatch(cell.rstrip()) else cell

    def _select_cells(self, cells: Sequence[Span]) -> list[Span]:
        row_end, missing_count = cells[-1][1], self._selection.width - len(cells)
        if cells[0][0] == row_end:  # an empty line
            return []
        if missing_count > 0:
            self._missing_cell_counts[row_end] = missing_count
        return super()._select_cells([*cells, *[(row_end, row_end)] * missing_count])

    def _resolve_ambiguous_row(
        self, row: Row, lines: list[list[Span]], line_number: int
    ) -> list[list[Span]]:
        raise KospaceError(
            f"{self._file_name}, line {line_number}: the row has ambiguous quoting, so "
            "`output_column` cannot be added to it"
        )


def _quote_cell(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def _find_fields(source: str, cells: Sequence[Span]) -> list[Span]:
    """Drop empty cells and formulas, and exclude the quotes of cells that have no others."""
    fields = []
    for span in cells:
        start, end = span
        if start == end:
            continue
        if source[start].isalnum():  # the common case: neither quoted nor a formula
            fields.append(span)
        elif not (has_formula_prefix(cell := source[start:end]) and is_formula(unquote_cell(cell))):
            is_simply_quoted = cell[0] == '"' and cell.find('"', 1) == len(cell) - 1
            fields.append((start + 1, end - 1) if is_simply_quoted else span)
    return fields


def _parse_cell(cell: str) -> ParsedField:
    parsed = (
        parse_field_with_markup(cell, _find_quote_spans(cell))
        if '"' in cell
        else ParsedField(cell, str)
    )
    if cell[:1].isalnum():
        return parsed

    def rewrite_cell(spaced_text: str) -> str:
        spaced_cell = parsed.rewrite(spaced_text)
        # A formula or an opening quote can follow a `#`, which hashseg deletes.
        is_quote_exposed = spaced_cell.startswith('"') and not cell.lstrip().startswith('"')
        return cell if is_quote_exposed or is_formula(unquote_cell(spaced_cell)) else spaced_cell

    return parsed._replace(rewrite=rewrite_cell)


def _find_quote_spans(cell: str) -> Iterator[MarkupSpan]:
    quoted = QUOTED.match(cell)
    if quoted is None or cell[quoted.end() :].strip():  # an adjacent space may change the parse
        for run in _SIGNIFICANT_QUOTES.finditer(cell):
            yield MarkupSpan(*run.span(), MarkupRole.NON_BREAKING, run[0])
        return
    start, end = cell.index('"') + 1, quoted.end() - 1
    yield MarkupSpan(0, start, MarkupRole.OPENING)
    for pair in _ESCAPED_QUOTE.finditer(cell, start, end):
        yield MarkupSpan(*pair.span(), MarkupRole.SUBSTITUTED, '"')
    yield MarkupSpan(end, len(cell), MarkupRole.CLOSING)
