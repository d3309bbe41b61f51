"""Finding the requested columns on each sheet of a workbook, by the rules of CSV headers."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from kospace.errors import KospaceError, OptionError
from kospace.formats.columns import MissingColumnError, find_column_indices, normalize_column_name
from kospace.formats.headers import (
    MAX_SAMPLE_ROWS,
    SampleRow,
    Selection,
    TableSample,
    are_column_numbers,
)
from kospace.formats.office.cell_strings import SharedStrings
from kospace.formats.office.worksheets import Row, Worksheet

_LOGGER = logging.getLogger("kospace.formats")


class SheetSelection(NamedTuple):
    sheet: Worksheet
    header: SampleRow | None  # None if the columns are selected by number
    columns: list[int]

    def get_header_number(self) -> int:
        return self.header.line_number if self.header else 0


def select_columns(
    path: Path, sheets: Sequence[Worksheet], shared_strings: SharedStrings, columns: Sequence[str]
) -> list[SheetSelection]:
    """Return the selection on each sheet that has any of `columns`. Each must be on some sheet."""
    columns = list(map(normalize_column_name, columns))
    samples = _read_samples(path, sheets, shared_strings)
    if not samples:
        return []
    if not columns:
        raise OptionError(str(next(iter(samples.values())).build_column_error(columns)))
    selections, found_columns = [], set()
    errors: list[tuple[list[str], KospaceError]] = []
    for sheet, sample in samples.items():
        try:
            names = columns
            if are_column_numbers(columns):
                selection: Selection | None = sample.select_by_number(columns)
            else:
                names = _find_header_names(sample, columns)
                selection = sample.select_by_name(names) if names else None
        except KospaceError as error:
            errors.append((names, error))
            continue
        if selection:
            selections.append(SheetSelection(sheet, selection.header, selection.indices))
            found_columns.update(names)
    for column in columns:
        if column not in found_columns:
            default_error = next(iter(samples.values())).build_column_error([column])
            if len(samples) > 1:
                default_error = MissingColumnError(f"{default_error}; no other sheet has it either")
            raise next((error for names, error in errors if column in names), default_error)
    for _, sheet_error in errors:
        _LOGGER.warning("%s; this sheet is skipped", sheet_error)
    return selections


def _find_header_names(sample: TableSample, columns: list[str]) -> list[str]:
    """Return the largest subset of `columns` that one row of `sample` has."""
    return max(
        (
            [name for name in columns if find_column_indices(name, row.values)]
            for row in sample.rows
        ),
        key=len,
    )


def _read_samples(
    path: Path, sheets: Sequence[Worksheet], shared_strings: SharedStrings
) -> dict[Worksheet, TableSample]:
    """Return the leading rows of each sheet that is not empty."""
    leading_rows = {sheet: sheet.read_leading_rows(MAX_SAMPLE_ROWS) for sheet in sheets}
    indices: set[int] = set()
    for sheet, rows in leading_rows.items():
        indices |= sheet.read_shared_indices([cell for row in rows for cell in row.cells])
    shared_strings.load_strings(indices, is_final=False)
    return {
        sheet: TableSample(
            _create_sample_rows(sheet, rows, shared_strings), f"{path}, sheet {sheet.name!r}"
        )
        for sheet, rows in leading_rows.items()
        if rows
    }


def _create_sample_rows(
    sheet: Worksheet, rows: list[Row], shared_strings: SharedStrings
) -> list[SampleRow]:
    """Return `rows` as a CSV export has them: equally wide, with an empty row for each gap."""
    width = 1 + max(cell.column for row in rows for cell in row.cells)
    sample_rows: list[SampleRow] = []
    for row in rows:
        if sample_rows and row.number > sample_rows[-1].line_number + 1:
            sample_rows.append(SampleRow([], row.number - 1, 0))
        values = [""] * width
        for cell in row.cells:
            values[cell.column] = normalize_column_name(sheet.read_cell_value(cell, shared_strings))
        sample_rows.append(SampleRow(values, row.number, 0))
    return sample_rows
