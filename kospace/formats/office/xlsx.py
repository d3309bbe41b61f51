"""Excel workbooks: the strings of the selected columns, on every sheet that has them."""

import functools
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import BinaryIO, NamedTuple

from kospace.errors import OptionError
from kospace.formats.containers import ChunkSpacer, ContainerOptions
from kospace.formats.formulas import is_formula
from kospace.formats.locations import Location
from kospace.formats.markup import DocumentChunk
from kospace.formats.office.archive import Archive, open_archive
from kospace.formats.office.cell_ranges import format_column
from kospace.formats.office.cell_strings import SharedStrings, parse_cell_field, splice_string
from kospace.formats.office.output_column import OutputColumn
from kospace.formats.office.paragraphs import Paragraph, iter_paragraph_chunks, space_paragraphs
from kospace.formats.office.relationships import read_main_part, read_relationships
from kospace.formats.office.sheet_selection import SheetSelection, select_columns
from kospace.formats.office.worksheets import Cell, Row, Worksheet
from kospace.formats.office.xml_parts import Splice, XmlPart


class _SelectedCells(NamedTuple):
    selection: SheetSelection
    rows: list[Row]
    cells: list[Cell]  # in the selected columns, below the header


class _CellLocator:
    """Finds the cells of a string. Its index is built on first use."""

    def __init__(self, sheets: list[_SelectedCells]) -> None:
        self._sheets = sheets

    def locate_string(self, paragraph: Paragraph) -> list[Location]:
        return [
            Location(f"{name}!{format_column(cell.column)}{cell.row_number}", cell.row_number)
            for name, cell in self._cells_by_string[paragraph]
        ]

    @functools.cached_property
    def _cells_by_string(self) -> dict[Paragraph | None, list[tuple[str, Cell]]]:
        cells_by_string: dict[Paragraph | None, list[tuple[str, Cell]]] = {}
        for selection, _, cells in self._sheets:
            for cell in cells:
                cells_by_string.setdefault(cell.paragraph, []).append((selection.sheet.name, cell))
        return cells_by_string


def rewrite_file(
    path: Path, output: BinaryIO, options: ContainerOptions, space_chunks: ChunkSpacer
) -> None:
    name = options.output_column
    if name is not None and len(options.columns) > 1:
        raise OptionError(
            f"`output_column` needs exactly one of `columns`; received {len(options.columns)}"
        )
    with open_archive(path) as archive:
        sheets, shared_strings = _read_selected_cells(archive, options)
        output_columns = [
            OutputColumn(f"{path}, sheet {selection.sheet.name!r}", selection, name)
            for selection, _, _ in sheets
            if name is not None
        ]
        spaced_texts = space_paragraphs(
            _list_paragraphs(sheets),
            space_chunks,
            parse_cell_field,
            _CellLocator(sheets).locate_string,
        )
        splices: dict[XmlPart, list[Splice]] = {}
        for index, (selection, rows, cells) in enumerate(sheets):
            if output_columns:
                splices |= output_columns[index].build_splices(rows, spaced_texts, shared_strings)
            else:
                part = selection.sheet.part
                splices[part] = list(_splice_cells(part, cells, spaced_texts, shared_strings))
        archive.write_copy(output, splices | shared_strings.build_splices())


def read_chunks(path: Path, options: ContainerOptions) -> Iterator[DocumentChunk]:
    with open_archive(path) as archive:
        sheets, _ = _read_selected_cells(archive, options)
    yield from iter_paragraph_chunks(
        _list_paragraphs(sheets), parse_cell_field, _CellLocator(sheets).locate_string
    )


def _read_workbook(archive: Archive) -> tuple[list[Worksheet], SharedStrings]:
    workbook = read_main_part(archive, "x:workbook", ".xlsx")
    relationships = {each.id: each for each in read_relationships(archive, workbook.name)}
    sheets = {}
    for element in workbook.iter_elements({"x:sheet"}):
        name = element.get_attribute("name")
        if (relationship := relationships.get(element.get_attribute("id"))) is None:
            if element.get_attribute("id"):  # Excel leaves it empty for an old macro module
                raise workbook.create_error(f"has no part for the sheet {name!r}")
        elif relationship.type == "worksheet":
            part = archive.read_part(relationship.member_name)
            table_parts = [
                archive.read_part(each.member_name)
                for each in read_relationships(archive, part.name)
                if each.type == "table"
            ]
            sheets[part.name] = Worksheet(name, part, table_parts)
    shared_parts = (
        archive.read_part(each.member_name)
        for each in relationships.values()
        if each.type == "sharedStrings"
    )
    return list(sheets.values()), SharedStrings(next(shared_parts, None))


def _read_selected_cells(
    archive: Archive, options: ContainerOptions
) -> tuple[list[_SelectedCells], SharedStrings]:
    """Return the selected cells of each sheet, with `Cell.paragraph` set where it is editable."""
    worksheets, shared_strings = _read_workbook(archive)
    sheets, shared_indices = [], set()
    for selection in select_columns(archive.path, worksheets, shared_strings, options.columns):
        columns, header_number = set(selection.columns), selection.get_header_number()
        rows = selection.sheet.read_rows(columns, reads_layout=options.output_column is not None)
        cells = [
            cell
            for row in rows
            if row.number > header_number
            for cell in row.cells
            if cell.column in columns
        ]
        shared_indices |= selection.sheet.read_shared_indices(cells)
        sheets.append(_SelectedCells(selection, rows, cells))
    shared_strings.load_strings(shared_indices, is_final=True)
    for selection, _, cells in sheets:
        _read_editable_strings(selection.sheet, cells, shared_strings)
    return sheets, shared_strings


def _read_editable_strings(
    sheet: Worksheet, cells: list[Cell], shared_strings: SharedStrings
) -> None:
    label_ranges: dict[int, list[range]] = {}
    for table in sheet.tables:
        columns = range(table.cell_range.first_column, table.cell_range.last_column + 1)
        for row_number in table.get_label_rows():
            label_ranges.setdefault(row_number, []).append(columns)
    formula_ranges = sorted(sheet.formula_ranges, key=lambda each: each.first_row, reverse=True)
    open_ranges = []  # those of `formula_ranges` that include the current row
    for cell in cells:
        column, row_number = cell.column, cell.row_number
        while formula_ranges and formula_ranges[-1].first_row <= row_number:
            open_ranges.append(formula_ranges.pop())
        if open_ranges:
            open_ranges = [each for each in open_ranges if each.last_row >= row_number]
            if any(each.contains_cell(column, row_number) for each in open_ranges):
                continue
        if row_number in label_ranges and any(column in each for each in label_ranges[row_number]):
            continue
        if not cell.element.find_child("x:f"):
            paragraph = sheet.read_cell_string(cell, shared_strings)
            if paragraph and paragraph.text and not is_formula(paragraph.text):
                cell.paragraph = paragraph


def _list_paragraphs(sheets: list[_SelectedCells]) -> list[Paragraph]:
    """Return the strings to space, with a shared string only at its first cell."""
    return list(
        dict.fromkeys(cell.paragraph for sheet in sheets for cell in sheet.cells if cell.paragraph)
    )


def _splice_cells(
    part: XmlPart,
    cells: list[Cell],
    spaced_texts: Mapping[Paragraph, str],
    shared_strings: SharedStrings,
) -> Iterator[Splice]:
    for cell in cells:
        if (paragraph := cell.paragraph) is None or paragraph not in spaced_texts:
            continue
        if cell.shared_index is None:
            yield from splice_string(paragraph, spaced_texts[paragraph])
        elif value := cell.element.find_child("x:v"):
            index = shared_strings.append_copy(paragraph, spaced_texts[paragraph])
            yield Splice(part.get_content_start(value), value.content_end, b"%d" % index)
