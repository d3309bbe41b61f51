"""Reporting and counting the findings of each file."""

from collections import Counter

import click

from kospace.cli.check.messages import Messages, format_counts
from kospace.cli.check.positions import PositionTracker
from kospace.cli.check.printers import Printer
from kospace.cli.errors import format_error
from kospace.cli.files.inputs import InputFile
from kospace.cli.files.report import Report
from kospace.formats.columns import MissingColumnError
from kospace.formats.markup import DocumentChunk
from kospace.io.compression import is_compressed
from kospace.io.reading import get_input_name
from kospace.parallel.check_task import CheckedChunk, apply_findings, to_document_chunk
from kospace.parallel.task import Chunk


class CheckReport(Report[CheckedChunk]):
    """Prints every finding. With `is_applying`, those of a file that is written are corrected.

    With `has_default_columns`, a table in a directory is skipped if it lacks one of the columns.
    """

    progress_label = "Checking"

    def __init__(
        self, printer: Printer, messages: Messages, *, is_applying: bool, has_default_columns: bool
    ) -> None:
        super().__init__(min_error_status=2)
        self.uses_standard_output = not printer.uses_standard_error
        self._printer, self._messages, self._is_applying = printer, messages, is_applying
        self._has_default_columns = has_default_columns
        self._totals: Counter[str] = Counter()
        self._found_count = self._corrected_count = 0  # in the current file

    def start_file(self, file: InputFile) -> None:
        has_source_lines = not (file.is_container or is_compressed(file.path))
        self._tracker = PositionTracker(
            get_input_name(file.path), has_source_lines=has_source_lines
        )
        self._found_count = self._corrected_count = 0
        self._is_reading = False

    def resolve_result(self, chunk: Chunk, result: CheckedChunk) -> str:
        self._totals["checked"] += not self._is_reading
        self._is_reading = True
        chunk = to_document_chunk(chunk)
        self._tracker.start_chunk(chunk)
        return self._report_findings(chunk, result)

    def finish_file(self, *, is_changed: bool) -> None:
        self._totals["checked"] += not self._is_reading  # a binary file without text has no chunk
        self._totals["corrected"] += self._corrected_count
        if self._found_count > self._corrected_count:
            self.exit_status = max(self.exit_status, 1)

    def add_file_error(self, file: InputFile, error: Exception) -> None:
        is_optional = self._has_default_columns and file.is_from_directory
        if is_optional and isinstance(error, MissingColumnError) and not self._found_count:
            self._totals["checked"] -= self._is_reading  # JSON Lines raises after its last chunk
            click.echo(f"skipped {format_error(error)}", err=True)
        else:
            self.add_error(error)

    def format_summary(self) -> str:
        messages, totals, failed_count = self._messages, self._totals, self.file_counts["failed"]
        if failed_count and not totals["checked"]:
            return ""
        templates = [messages.findings if totals["found"] else messages.no_findings]
        templates += [messages.corrections] * (self._is_applying and totals["found"] > 0)
        templates += [messages.failures] * (failed_count > 0)
        counts = {name: totals[name] for name in ("checked", "files", "found", "corrected")}
        return format_counts(" ".join(templates), failed=failed_count, **counts)

    def _report_findings(self, chunk: DocumentChunk, result: CheckedChunk) -> str:
        """Return the source of `chunk` with the corrections to write."""
        groups = list(map(self._tracker.locate_finding, result.findings))
        diagnostics = [diagnostic for group in groups for diagnostic in group]
        if diagnostics:
            self._printer.print_diagnostics(diagnostics)
        self._count_findings(len(diagnostics))
        self._corrected_count += len(diagnostics) * self._is_applying
        if not all(groups):  # a Parquet category that no row uses
            result = apply_findings(chunk, (group[0].finding for group in groups if group))
        return result.corrected_source

    def _count_findings(self, count: int) -> None:
        self._totals["files"] += count > 0 and not self._found_count
        self._totals["found"] += count
        self._found_count += count
