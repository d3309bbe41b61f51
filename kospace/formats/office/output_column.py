"""Adding the column of results to a sheet. It follows the used columns, so no reference moves."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from kospace.errors import KospaceError
from kospace.formats.columns import normalize_column_name
from kospace.formats.office.cell_ranges import (
    MAX_COLUMN_COUNT,
    format_column,
    parse_index,
    parse_range,
)
from kospace.formats.office.cell_strings import SharedStrings, copy_string
from kospace.formats.office.paragraphs import Paragraph
from kospace.formats.office.sheet_selection import SheetSelection
from kospace.formats.office.worksheets import Cell, Row, Table
from kospace.formats.office.xml_parts import Element, Splice, XmlPart, escape_text, set_attribute

# Control characters, and an underscore that would start an escape.
_ESCAPED_IN_NAME = re.compile("[\0-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class OutputColumn:
    """The column `name`, for the results of the single column of `selection`."""

    def __init__(self, location: str, selection: SheetSelection, name: str) -> None:
        self._sheet = selection.sheet
        self._part = selection.sheet.part
        self._header_number = selection.get_header_number()
        self._source_column = selection.columns[0]
        self._name = _ESCAPED_IN_NAME.sub(lambda match: f"_x{ord(match[0]):04X}_", name)
        labels = selection.header.values if selection.header else []
        if normalize_column_name(name).casefold() in map(str.casefold, labels):
            raise KospaceError(f"{location}: `output_column` {name!r} is already a column")
        self._column = self._find_unused_column()
        if self._column >= MAX_COLUMN_COUNT:
            raise KospaceError(f"{location}: no unused column is left for `output_column`")
        self._letters = format_column(self._column)

    def build_splices(
        self, rows: list[Row], spaced_texts: Mapping[Paragraph, str], shared_strings: SharedStrings
    ) -> Mapping[XmlPart, list[Splice]]:
        splices: defaultdict[XmlPart, list[Splice]] = defaultdict(list)
        splices[self._part] += self._splice_layout()
        totals_rows = set()
        for table in self._sheet.tables:
            if self._can_extend_table(table):
                splices[table.part] += self._splice_table(table)
                totals_rows.update(table.get_label_rows()[1:])
        for row in rows:
            cell = next((cell for cell in row.cells if cell.column == self._source_column), None)
            if not cell or row.number < self._header_number or row.number in totals_rows:
                continue
            if row.number == self._header_number:
                source = self._format_header_cell(cell)
            else:
                source = self._format_result_cell(cell, spaced_texts, shared_strings)
            splices[self._part] += self._splice_row(row, source)
        return splices

    def _find_unused_column(self) -> int:
        """Return the first visible column after all values, tables and merged data cells."""
        ranges = [table.cell_range for table in self._sheet.tables] + [
            cell_range
            for element in self._get_layout_elements("x:mergeCell")
            if (cell_range := parse_range(element.get_attribute("ref")))
            and cell_range.last_row >= self._header_number
        ]
        column = max([self._sheet.used_column_count, *(each.last_column + 1 for each in ranges)])
        first_unused = column
        for element in self._get_layout_elements("x:col"):
            is_hidden = element.get_attribute("hidden") in ("1", "true")
            if is_hidden and column in (indices := self._get_column_indices(element)):
                column = indices.stop
        return column if column < MAX_COLUMN_COUNT else first_unused

    def _get_layout_elements(self, name: str) -> list[Element]:
        return [element for element in self._sheet.layout_elements if element.name == name]

    def _get_column_indices(self, column_element: Element) -> range:
        first, last = (
            parse_index(self._part, column_element.get_attribute(name), "column number")
            for name in ("min", "max")
        )
        return range(first - 1, last)

    def _splice_layout(self) -> Iterator[Splice]:
        """Extend the sheet's dimension and filter, and copy the width of the source column."""
        for element in self._get_layout_elements("x:dimension"):
            cell_range = parse_range(element.get_attribute("ref"))
            if cell_range and cell_range.last_column < self._column:
                yield self._splice_range(self._part, element)
        for element in self._get_layout_elements("x:autoFilter"):
            cell_range = parse_range(element.get_attribute("ref"))
            if cell_range and cell_range.last_column + 1 == self._column:
                yield self._splice_range(self._part, element)
        columns = [
            (element, self._get_column_indices(element))
            for element in self._get_layout_elements("x:col")
        ]
        source = next((each for each, indices in columns if self._source_column in indices), None)
        if source and not any(self._column in indices for _, indices in columns):
            tag = b"<%b/>" % self._part.get_qualified_name(source)
            for name, value in {
                b"min": self._column + 1,
                b"max": self._column + 1,
                b"width": source.attributes.get("width"),
                b"customWidth": source.attributes.get("customWidth"),
            }.items():
                tag = set_attribute(tag, name, value)
            preceding = [each for each, indices in columns if indices.start < self._column]
            offset = self._part.get_end(preceding[-1])
            yield Splice(offset, offset, tag)

    def _splice_range(self, part: XmlPart, element: Element) -> Splice:
        """Return the splice that extends the `ref` of `element` to the output column."""
        if (cell_range := parse_range(element.get_attribute("ref"))) is None:
            raise part.create_error(f"has the invalid range {element.get_attribute('ref')[:40]!r}")
        reference = cell_range._replace(last_column=self._column).format_reference()
        return part.splice_attributes(element, ref=reference)

    def _can_extend_table(self, table: Table) -> bool:
        return (
            table.cell_range.contains_cell(self._source_column, self._header_number)
            and table.cell_range.last_column + 1 == self._column
            and table.cell_range.first_row == self._header_number
            and table.element.get_attribute("headerRowCount") != "0"
            and table.element.get_attribute("tableType") in ("", "worksheet")
        )

    def _splice_table(self, table: Table) -> Iterator[Splice]:
        """Add the column to `table`, so that sorting the table keeps each result in its row."""
        part, columns = table.part, table.element.find_child("x:tableColumns")
        if not columns or not columns.children:
            raise part.create_error("is a table without columns")
        yield self._splice_range(part, table.element)
        if auto_filter := table.element.find_child("x:autoFilter"):
            yield self._splice_range(part, auto_filter)
        yield part.splice_attributes(columns, count=len(columns.children) + 1)
        ids = [
            parse_index(part, each.get_attribute("id"), "column ID") for each in columns.children
        ]
        tag = b'<%btableColumn id="%d"/>' % (part.get_prefix(columns), max(ids) + 1)
        offset = columns.content_end
        yield Splice(offset, offset, set_attribute(tag, b"name", self._name))

    def _format_header_cell(self, cell: Cell) -> bytes:
        prefix = self._part.get_prefix(cell.element).decode()
        text = f'<{prefix}t xml:space="preserve">{escape_text(self._name)}</{prefix}t>'
        return self._format_cell(cell, f"<{prefix}is>{text}</{prefix}is>".encode(), "inlineStr")

    def _format_result_cell(
        self, cell: Cell, spaced_texts: Mapping[Paragraph, str], shared_strings: SharedStrings
    ) -> bytes:
        """Return a copy of `cell` with its string spaced. Of a formula, it has only the value."""
        paragraph = cell.paragraph if cell.paragraph in spaced_texts else None
        value = cell.element.find_child("x:is") or cell.element.find_child("x:v")
        shared_strings.added_reference_count += cell.shared_index is not None
        if value is None:
            return self._format_cell(cell, b"", None)
        if paragraph is None:
            content = self._part.get_source(value)
        elif cell.shared_index is None:
            content = copy_string(paragraph, spaced_texts[paragraph])
        else:
            index = shared_strings.append_copy(paragraph, spaced_texts[paragraph])
            name = self._part.get_qualified_name(value)
            content = b"%b%d</%b>" % (self._part.get_start_tag(value), index, name)
        return self._format_cell(cell, content, cell.element.attributes.get("t"))

    def _format_cell(self, cell: Cell, content: bytes, cell_type: str | None) -> bytes:
        """Return an output cell with the style of the source `cell`."""
        tag = self._part.get_start_tag(cell.element)
        tag = set_attribute(tag, b"r", f"{self._letters}{cell.row_number}")
        if cell_type != cell.element.attributes.get("t"):
            tag = set_attribute(tag, b"t", cell_type)
        if "cm" in cell.element.attributes:  # marks a dynamic array formula
            tag = set_attribute(tag, b"cm", None)
        if tag.endswith(b"/>"):
            return tag
        return b"%b%b</%b>" % (tag, content, self._part.get_qualified_name(cell.element))

    def _splice_row(self, row: Row, source: bytes) -> Iterator[Splice]:
        """Insert the cell `source` in column order, replacing an empty cell that has a style."""
        if "spans" in row.element.attributes:  # an optional hint of the row's columns
            yield self._part.splice_attributes(row.element, spans=None)
        start = end = row.element.content_end
        if following := next((cell for cell in row.cells if cell.column >= self._column), None):
            start = end = following.element.start
            if following.column == self._column:
                end = self._part.get_end(following.element)
        yield Splice(start, end, source)
