"""The rows, cells and tables of a worksheet (ECMA-376, part 1, sections 18.3 and 18.5)."""

import contextlib
import string
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from kospace.formats.office.cell_ranges import (
    MAX_COLUMN_COUNT,
    CellRange,
    parse_column,
    parse_index,
    parse_range,
)
from kospace.formats.office.cell_strings import SharedStrings, read_string
from kospace.formats.office.paragraphs import Paragraph
from kospace.formats.office.xml_parts import ChildFilter, Element, XmlPart

# A custom view is listed so that its own filter is not read as the sheet's.
_LAYOUT_ELEMENTS = frozenset(
    {"x:dimension", "x:col", "x:mergeCell", "x:autoFilter", "x:customSheetView"}
)
_ARRAY_VALUES = (b'"array"', b"'array'")  # of the `t` attribute of a formula


@dataclass(slots=True)
class Cell:
    element: Element
    column: int
    row_number: int
    shared_index: int | None = None  # set by `Worksheet.read_shared_indices`
    paragraph: Paragraph | None = None  # its string, if that is to be spaced


class Row(NamedTuple):
    element: Element
    number: int
    cells: list[Cell]


class Table(NamedTuple):
    part: XmlPart
    element: Element
    cell_range: CellRange

    def get_label_rows(self) -> list[int]:
        """Return the header and totals rows, whose text the table's own part repeats."""
        has_header = self.element.get_attribute("headerRowCount") != "0"
        has_totals = self.element.get_attribute("totalsRowCount") not in ("", "0")
        return [self.cell_range.first_row] * has_header + [self.cell_range.last_row] * has_totals


class _ImplicitReferenceError(Exception):
    """A cell has no `r` attribute, so its column depends on the preceding cells."""


class Worksheet:
    def __init__(self, name: str, part: XmlPart, table_parts: list[XmlPart]) -> None:
        self.name = name
        self.part = part
        self.tables = [
            Table(table_part, element, cell_range)
            for table_part in table_parts
            for element in table_part.iter_elements({"x:table"})
            if (cell_range := parse_range(element.get_attribute("ref")))
        ]
        # The rest are set by `read_rows`.
        self.layout_elements: list[Element] = []
        self.formula_ranges: list[CellRange] = []  # of array formulas, stored in the first cell
        self.used_column_count = 0

    def read_leading_rows(self, max_count: int) -> list[Row]:
        """Return the first `max_count` rows that have a value, with only the cells that do."""
        rows = []
        for row in self._iter_rows(None):
            if cells := [cell for cell in row.cells if cell.element.children]:
                self.used_column_count = max(self.used_column_count, cells[-1].column + 1)
                rows.append(row._replace(cells=cells))
                if len(rows) == max_count:
                    break
        return rows

    def read_rows(self, columns: Collection[int], *, reads_layout: bool) -> list[Row]:
        """Return the rows that have cells in `columns`, without most of their other cells.

        With `reads_layout`, a row keeps its cells after the used columns, and `used_column_count`
        becomes exact.
        """
        first_kept = self.used_column_count if reads_layout else MAX_COLUMN_COUNT

        def include_cell(name: str, attributes: dict[str, str]) -> bool:
            if (reference := attributes.get("r")) is not None:
                column = parse_column(reference.rstrip(string.digits))
                return column is None or column in columns or column >= first_kept
            if name == "x:c":
                raise _ImplicitReferenceError
            return False

        # An array formula in any column can fill the selected ones.
        if not any(value in self.part.data for value in _ARRAY_VALUES):
            with contextlib.suppress(_ImplicitReferenceError):
                return self._collect_rows(columns, include_cell)
        return self._collect_rows(columns, None)

    def read_shared_indices(self, cells: list[Cell]) -> set[int]:
        """Set the `shared_index` of those `cells` that have one, and return the indices."""
        indices = set()
        for cell in cells:
            is_shared = cell.element.attributes.get("t") == "s"
            value = cell.element.find_child("x:v") if is_shared else None
            if value and (text := self.part.get_text(value)):
                cell.shared_index = parse_index(self.part, text, "shared string index")
                indices.add(cell.shared_index)
        return indices

    def read_cell_string(self, cell: Cell, shared_strings: SharedStrings) -> Paragraph | None:
        """Return the string of `cell`, or None if it has another type."""
        if cell.shared_index is not None:
            if (paragraph := shared_strings.paragraphs.get(cell.shared_index)) is None:
                raise self.part.create_error(f"uses the missing shared string {cell.shared_index}")
            return paragraph
        is_string_value = cell.element.attributes.get("t") == "str"
        element = cell.element.find_child("x:v" if is_string_value else "x:is")
        return read_string(self.part, element) if element else None

    def read_cell_value(self, cell: Cell, shared_strings: SharedStrings) -> str:
        if paragraph := self.read_cell_string(cell, shared_strings):
            return paragraph.text
        value = cell.element.find_child("x:v")
        return self.part.get_text(value) if value else ""

    def _collect_rows(
        self, columns: Collection[int], include_cell: ChildFilter | None
    ) -> list[Row]:
        rows = []
        self.layout_elements.clear()
        for row in self._iter_rows(include_cell):
            last_column = -1
            for cell in row.cells:
                if children := cell.element.children:
                    last_column = cell.column
                    if children[0].attributes.get("t") == "array" and (
                        cell_range := parse_range(children[0].get_attribute("ref"))
                    ):
                        self.formula_ranges.append(cell_range)
            self.used_column_count = max(self.used_column_count, last_column + 1)
            row.cells[:] = [
                cell for cell in row.cells if cell.column in columns or cell.column > last_column
            ]
            row.element.children.clear()  # frees the other cells
            if any(cell.column in columns for cell in row.cells):
                rows.append(row)
        return rows

    def _iter_rows(self, include_cell: ChildFilter | None) -> Iterator[Row]:
        number = 0
        names = {"x:row", *_LAYOUT_ELEMENTS}
        for element in self.part.iter_elements(names, include_cell):
            if element.name != "x:row":
                self.layout_elements.append(element)
                continue
            reference = element.attributes.get("r")
            number = parse_index(self.part, reference, "row number") if reference else number + 1
            yield Row(element, number, self._read_cells(element, number))

    def _read_cells(self, row: Element, row_number: int) -> list[Cell]:
        cells: list[Cell] = []
        for element in row.children:
            if element.name != "x:c":
                continue
            if (reference := element.attributes.get("r")) is None:
                column = cells[-1].column + 1 if cells else 0
            elif (index := parse_column(reference.rstrip(string.digits))) is not None:
                column = index
            else:
                raise self.part.create_error(f"has the invalid cell reference {reference[:40]!r}")
            cells.append(Cell(element, column, row_number))
        return cells
