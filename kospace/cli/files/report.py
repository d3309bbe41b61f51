"""What a command does with the results and the errors of its files."""

import abc
from collections import Counter
from collections.abc import Callable

import click

from kospace.cli.errors import create_click_error, format_error
from kospace.cli.files.inputs import InputFile, Inputs
from kospace.cli.files.options import FileOptions
from kospace.io.reading import get_input_name
from kospace.parallel.task import Chunk, get_source_text

type NoteFinder = Callable[[str], str | None]  # returns a note about the input text, if any


class Report[Result](abc.ABC):
    """Receives each file as `start_file`, its results, then `finish_file` or `add_file_error`.

    Attributes:
        progress_label: Names the activity in the progress bar.
        uses_standard_output: Whether the report prints there while the files are processed.
        is_stopped: Set to skip the files after the current one.
    """

    progress_label: str
    uses_standard_output = False

    def __init__(self, *, min_error_status: int) -> None:
        self.exit_status = 0
        self.is_stopped = False
        self.file_counts: Counter[str] = Counter()
        self._min_error_status = min_error_status

    @abc.abstractmethod
    def start_file(self, file: InputFile) -> None: ...

    @abc.abstractmethod
    def resolve_result(self, chunk: Chunk, result: Result) -> str:
        """Return the new text of `chunk`, the next one of the current file."""

    @abc.abstractmethod
    def finish_file(self, *, is_changed: bool) -> None: ...

    def add_file_error(self, file: InputFile, error: Exception) -> None:
        self.add_error(error)

    def add_error(self, error: Exception) -> None:
        self.file_counts["failed"] += 1
        click_error = create_click_error(error)
        click_error.show()
        self.exit_status = max(self.exit_status, self._min_error_status, click_error.exit_code)

    def add_skipped(self, inputs: Inputs, existing_count: int) -> None:
        self.file_counts["skipped"] += inputs.skipped_count + existing_count
        for suffix, (reason, *others) in inputs.skip_reasons.items():
            more = f" (and {len(others):,} more {suffix})" if others else ""
            click.echo(f"skipped {format_error(reason)}{more}", err=True)


class RewriteReport(Report[str]):
    """Counts the files that change. With `options.check`, exit status 1 is reserved for them."""

    progress_label = "Spacing"

    def __init__(self, options: FileOptions, find_note: NoteFinder | None) -> None:
        super().__init__(min_error_status=2 if options.check else 1)
        self._options, self._find_note = options, find_note
        self._file_name, self._has_note = "", False

    def start_file(self, file: InputFile) -> None:
        self._file_name, self._has_note = click.format_filename(get_input_name(file.path)), False

    def resolve_result(self, chunk: Chunk, result: str) -> str:
        find_note = None if self._has_note else self._find_note
        if find_note and (note := find_note(get_source_text(chunk))):
            self._has_note = True
            click.echo(f"{self._file_name}: {note}", err=True)
        return result

    def finish_file(self, *, is_changed: bool) -> None:
        self.file_counts["changed" if is_changed else "unchanged"] += 1
        if is_changed and self._options.check:
            self.exit_status = max(self.exit_status, 1)
            if not self._options.diff:
                click.echo(f"would change {self._file_name}", err=True)

    def print_counts(self) -> None:
        counts, verb = self.file_counts, "would change" if self._options.is_dry_run else "changed"
        click.echo(
            f"{counts['changed']:,} {verb}, {counts['unchanged']:,} unchanged, "
            f"{counts['skipped']:,} skipped, {counts['failed']:,} failed",
            err=True,
        )
