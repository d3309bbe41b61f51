"""One run of `kospace check`: combining its options with the settings, and checking the files."""

import gc
import os
import signal
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import click

from kospace.cli.check.interactive import InteractiveReport
from kospace.cli.check.messages import MESSAGES, detect_language
from kospace.cli.check.printers import PRINTER_CLASSES
from kospace.cli.check.report import CheckReport
from kospace.cli.check.settings import (
    DEFAULT_DICTIONARY_NAME,
    Settings,
    find_settings,
    load_settings,
)
from kospace.cli.check.user_dictionary import DictionaryFiles
from kospace.cli.files.inputs import create_path_filter
from kospace.cli.files.options import FileOptions
from kospace.cli.files.runner import FileRun
from kospace.cli.options import create_spacer
from kospace.cli.outputs import create_standard_output_test, iter_model_files
from kospace.formats.registry import has_table
from kospace.io.reading import STDIO_PATH
from kospace.io.writing import get_standard_output
from kospace.parallel.check_task import CheckTask
from kospace.parallel.task import SpacingTask
from kospace.proofreading import RULES
from kospace.spacer import Spacer

_DEPENDENCY_DIRECTORIES = ("node_modules", "site-packages")
# Each finding allocates several tuples and no cycle. The default would scan them repeatedly.
_GC_THRESHOLD = 500_000


@dataclass(frozen=True)
class CheckOptions:
    """The command's options. Those that the settings can also give are None or empty by default."""

    output_format: str
    apply: bool
    interactive: bool
    ignored_rules: tuple[str, ...]
    language: str | None
    settings_file: Path | None
    ignores_settings: bool
    model: str | None
    dictionary_files: tuple[Path, ...]
    threshold: float | None
    columns: tuple[str, ...]
    file_format: str | None
    encoding: str | None
    jobs: int | None
    scheduler: str | None

    def __post_init__(self) -> None:
        if self.settings_file and self.ignores_settings:
            raise click.UsageError("give only one of --config and --no-config")
        if self.interactive and self.output_format != "text":
            raise click.UsageError(
                f"--interactive needs --output-format text; received {self.output_format}"
            )
        if self.interactive and (self.scheduler or (self.jobs or 1) > 1):
            raise click.UsageError("--interactive uses one process; remove --jobs and --scheduler")
        if unknown_rules := sorted(self.get_ignored_rules().difference(RULES)):
            raise click.UsageError(
                f"--ignore must be one of {', '.join(RULES)}; received {unknown_rules[0]!r}"
            )

    def get_ignored_rules(self) -> frozenset[str]:
        return frozenset(rule.strip() for rules in self.ignored_rules for rule in rules.split(","))


def check_files(paths: Sequence[Path], options: CheckOptions) -> int:
    """Check `paths`, or standard input if there are none. Return the exit status."""
    get_standard_output()  # raises if it is closed
    gc.set_threshold(_GC_THRESHOLD)
    paths = list(dict.fromkeys(paths)) or [STDIO_PATH]
    if STDIO_PATH in paths and options.interactive:
        raise click.UsageError("--interactive reads answers from standard input; give it files")
    if STDIO_PATH in paths and options.apply and len(paths) > 1:
        raise click.UsageError("--apply takes either standard input or files")
    settings = _load_settings(paths, options)
    model = settings.resolve_model() if options.model is None else options.model
    threshold = settings.threshold if options.threshold is None else options.threshold
    dictionaries = DictionaryFiles(
        [*options.dictionary_files, *(settings.root / name for name in settings.dictionary)],
        settings.root / DEFAULT_DICTIONARY_NAME,
    )

    def create_fixing_spacer() -> Spacer:
        spacer_options = {"model": model, "threshold": threshold, "fix": True}
        return create_spacer(dictionaries.list_paths(), spacer_options)

    language = options.language or settings.language or detect_language()
    ignored_rules = options.get_ignored_rules().union(settings.ignore)
    task = CheckTask(create_fixing_spacer(), language, ignored_rules)
    protected_files = [*dictionaries.list_paths(), *iter_model_files(model)]
    run = _plan_run(paths, task.spacer, options, settings, protected_files)

    is_filter = options.apply and paths == [STDIO_PATH]
    printer = PRINTER_CLASSES[options.output_format](uses_standard_error=is_filter)
    messages, has_default_columns = MESSAGES[language], not options.columns
    if not options.interactive:
        report = CheckReport(
            printer, messages, is_applying=options.apply, has_default_columns=has_default_columns
        )
        run.process_files(task.check_chunk, report)
        printer.finish_output(report.format_summary())
        return report.exit_status
    review = InteractiveReport(
        printer,
        messages,
        task,
        dictionaries,
        create_fixing_spacer,
        has_default_columns=has_default_columns,
    )
    with review.prompter.defer_signals():
        run.process_files(review.check_chunk, review)
    signal_number = review.prompter.signal_number
    if signal_number not in (None, signal.SIGINT):
        return 128 + signal_number
    printer.finish_output(review.format_summary())
    return max(review.exit_status, int(review.is_stopped))


def _load_settings(paths: Sequence[Path], options: CheckOptions) -> Settings:
    if options.ignores_settings:
        return Settings(Path.cwd())
    return load_settings(options.settings_file) if options.settings_file else find_settings(paths)


def _plan_run(
    paths: Sequence[Path],
    spacer: Spacer,
    options: CheckOptions,
    settings: Settings,
    protected_files: Sequence[Path],
) -> FileRun:
    """Exclusions apply to `paths` too, since pre-commit and shell patterns name every file."""
    is_protected = create_path_filter(protected_files)
    is_standard_output = create_standard_output_test()  # its findings would feed on themselves

    def is_excluded(path: Path) -> bool:
        return is_protected(path) or is_standard_output(path) or settings.is_excluded(path)

    def is_excluded_entry(path: Path) -> bool:
        # `--apply` does not write through a link in a directory, so none is reported either.
        return path.name in _DEPENDENCY_DIRECTORIES or os.path.islink(path) or is_excluded(path)

    is_writing = options.apply or options.interactive
    file_options = FileOptions(
        in_place=is_writing and STDIO_PATH not in paths,
        check=not is_writing,
        file_format=options.file_format,
        encoding=options.encoding,
        jobs=1 if options.interactive else options.jobs,
        scheduler=options.scheduler,
    )
    paths = [path for path in paths if path == STDIO_PATH or not is_excluded(path)]
    columns = options.columns or (settings.columns if has_table(paths, options.file_format) else ())
    task = SpacingTask(spacer, columns)
    return FileRun(paths, task, file_options, protected_files, is_excluded_entry)
