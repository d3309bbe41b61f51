"""One run over files and directories: its plan, the loop over the files, and the exit status."""

import itertools
import os
import sys
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path

from kospace.cli.errors import REPORTED_ERRORS, raise_as_usage_error
from kospace.cli.files.destinations import plan_jobs
from kospace.cli.files.inputs import PathFilter, collect_inputs, create_path_filter
from kospace.cli.files.options import FileOptions
from kospace.cli.files.progress import Progress, show_progress
from kospace.cli.files.report import NoteFinder, Report, RewriteReport
from kospace.cli.files.workers import create_pipeline
from kospace.cli.files.writer import FileWriter
from kospace.cli.outputs import check_not_overwritten
from kospace.errors import KospaceError
from kospace.io.reading import STDIO_PATH
from kospace.parallel.pipeline import Pipeline, TextFile
from kospace.parallel.task import SpacingTask
from kospace.parallel.worker_pool import ChunkProcessor


def rewrite_files(
    paths: Sequence[Path],
    task: SpacingTask,
    options: FileOptions,
    protected_files: Iterable[Path],
    find_note: NoteFinder | None = None,
) -> None:
    """Apply `task` to `paths`, or to standard input if there are none. Exit if any file fails.

    `protected_files` are neither overwritten, nor read as part of a directory.
    """
    protected_files = list(protected_files)
    excluded = [*protected_files, *([Path(options.output)] if options.output else [])]
    run = FileRun(
        paths or [STDIO_PATH], task, options, protected_files, create_path_filter(excluded)
    )
    report = RewriteReport(options, find_note)
    run.process_files(task.space_chunk, report)
    if run.inputs.has_directory or options.skip_existing or run.has_logged_progress:
        report.print_counts()
    if report.exit_status:
        sys.exit(report.exit_status)


class FileRun:
    """Plans a run over `paths`. It raises `UsageError` before anything is read or written.

    Args:
        paths: Files, directories, or `STDIO_PATH`.
        task: Selects the text of each file.
        options: Select the format, the output and the workers.
        protected_files: No output may replace one of these.
        is_excluded: Tests each entry of a directory.
    """

    def __init__(
        self,
        paths: Sequence[Path],
        task: SpacingTask,
        options: FileOptions,
        protected_files: Iterable[Path],
        is_excluded: PathFilter,
    ) -> None:
        self._task, self._options = task, options
        self.has_logged_progress = False
        with raise_as_usage_error():
            self.inputs = collect_inputs(paths, task, options, is_excluded)
            planned_jobs = plan_jobs(self.inputs, options)
        self._jobs = [
            job
            for job in planned_jobs
            if not (options.skip_existing and os.path.isfile(job.destination))
        ]
        self._existing_count = len(planned_jobs) - len(self._jobs)
        outputs = {job.destination for job in self._jobs if options.diff or not options.check}
        self._uses_standard_output = STDIO_PATH in outputs
        # With `a >> a`, the command would read its own output until the disk was full.
        appended_files = [job.source.path for job in self._jobs if self._uses_standard_output]
        check_not_overwritten(outputs, itertools.chain(appended_files, protected_files))

    def process_files[Result](
        self, processor: ChunkProcessor[Result], report: Report[Result]
    ) -> None:
        """Pass the result of `processor` for each chunk to `report`, and write the new text."""
        task, options, files = self._task, self._options, [job.source for job in self._jobs]
        sizes = [os.path.getsize(file.path) if os.path.isfile(file.path) else 0 for file in files]
        pipeline = create_pipeline(task, processor, options, files, sizes)
        report.add_skipped(self.inputs, self._existing_count)
        for listing_error in self.inputs.errors:
            report.add_error(listing_error)
        uses_standard_output = self._uses_standard_output or report.uses_standard_output
        writes_to_terminal = uses_standard_output and sys.stdout.isatty()
        with (
            closing(pipeline),
            show_progress(
                report.progress_label, sizes, writes_to_terminal=writes_to_terminal
            ) as progress,
        ):
            try:
                self._write_files(pipeline, progress, report)
            except REPORTED_ERRORS as error:
                report.add_error(error)
        self.has_logged_progress = progress.has_logged

    def _write_files[Result](
        self, pipeline: Pipeline[Result], progress: Progress, report: Report[Result]
    ) -> None:
        text_files = (
            TextFile(file.path, file.file_format, file.columns)
            for file, _ in self._jobs
            if not file.is_container
        )
        with closing(pipeline.process_files(text_files, self._options.encoding)) as chunks_by_file:
            for job in itertools.takewhile(lambda _: not report.is_stopped, self._jobs):
                file = job.source
                writer = FileWriter(job, self._task, self._options, progress, report.resolve_result)
                report.start_file(file)
                try:
                    if file.file_format and file.is_container:
                        writer.write_container(file.file_format, pipeline)
                    else:
                        writer.write_text(next(chunks_by_file))
                except (KospaceError, OSError) as error:  # it does not stop the other files
                    report.add_file_error(file, error)
                else:
                    report.finish_file(is_changed=writer.is_changed)
                progress.finish_file()
