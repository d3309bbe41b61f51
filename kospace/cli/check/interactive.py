"""`--interactive`: the user accepts or skips each finding, or adds it to the dictionary."""

import dataclasses
import os
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import click

from kospace.cli.check.messages import Messages
from kospace.cli.check.positions import Diagnostic
from kospace.cli.check.printers import Printer
from kospace.cli.check.prompts import Prompter
from kospace.cli.check.report import CheckReport
from kospace.cli.check.user_dictionary import DictionaryFiles, suggest_entry
from kospace.cli.errors import create_click_error
from kospace.cli.files.inputs import InputFile
from kospace.cli.terminal import escape_control_characters
from kospace.errors import KospaceError
from kospace.formats.markup import DocumentChunk
from kospace.io.writing import check_writable
from kospace.parallel.check_task import CheckedChunk, CheckTask, Finding, apply_findings
from kospace.parallel.task import Chunk, get_source_text
from kospace.spacer import Spacer

# The second key of each is what a Korean keyboard types in its place.
_ACTIONS_BY_ANSWER = {
    answer: action
    for action, answers in {
        "accept": ("y", "ㅛ", "yes"),
        "skip": ("n", "ㅜ", "no"),
        "add": ("d", "ㅇ"),
        "accept_all": ("a", "ㅁ"),
        "quit": ("q", "ㅂ", "quit"),
    }.items()
    for answer in answers
}


class InteractiveReport(CheckReport):
    """Corrects the accepted findings. After an interruption, the current file is still written."""

    def __init__(
        self,
        printer: Printer,
        messages: Messages,
        task: CheckTask,
        dictionaries: DictionaryFiles,
        create_spacer: Callable[[], Spacer],
        *,
        has_default_columns: bool,
    ) -> None:
        super().__init__(
            printer, messages, is_applying=True, has_default_columns=has_default_columns
        )
        self.prompter = Prompter()
        self._task, self._dictionaries, self._create_spacer = task, dictionaries, create_spacer

    def check_chunk(self, chunk: Chunk) -> CheckedChunk:
        """Check `chunk` with the current dictionary. After a stop, it is only copied."""
        self.is_stopped |= self.prompter.signal_number is not None
        if self.is_stopped:
            return CheckedChunk([], get_source_text(chunk))
        return self._task.check_chunk(chunk)

    def start_file(self, file: InputFile) -> None:
        super().start_file(file)
        self._path, self._signature = file.path, _get_file_signature(file.path)
        self._accepts_all = False

    def _report_findings(self, chunk: DocumentChunk, result: CheckedChunk) -> str:
        if result.findings:
            check_writable(self._path)  # before the user's work, not after it
        pending = deque(result.findings)
        accepted: dict[Finding, int] = {}  # with the number of cells that have it
        while pending and not self.is_stopped:
            finding = pending.popleft()
            if not (diagnostics := self._tracker.locate_finding(finding)):
                continue
            action = self._select_action(diagnostics)
            if action == "add":
                findings = self._add_entry(chunk, finding)
                pending = deque([finding, *pending] if findings is None else findings)
                continue
            self._count_findings(len(diagnostics))
            self._accepts_all |= action == "accept_all"
            self.is_stopped |= action == "quit"
            if action in ("accept", "accept_all"):
                accepted[finding] = len(diagnostics)
        if result.findings and _get_file_signature(self._path) != self._signature:
            raise KospaceError(f"{self._path}: changed during the review, so it was not written")
        applied = apply_findings(chunk, accepted)
        self._corrected_count += sum(accepted[finding] for finding in applied.findings)
        return applied.corrected_source

    def _select_action(self, diagnostics: list[Diagnostic]) -> str:
        """Cells that share a string get one answer."""
        if self._accepts_all:
            return "accept"
        try:
            self._printer.print_diagnostics(diagnostics)
            while (answer := self.prompter.read_answer(self._messages.action_prompt)) is not None:
                if action := _ACTIONS_BY_ANSWER.get(answer.lower()):
                    return action
                click.echo(self._messages.action_help)
        except OSError:  # the terminal was closed; the accepted findings must still be written
            pass
        return "quit"

    def _add_entry(self, chunk: DocumentChunk, finding: Finding) -> list[Finding] | None:
        """Return the findings from `finding` on with the new entry, or None if none was added."""
        field = chunk.parse_field(chunk.source[slice(*chunk.fields[finding.field_index])])
        entry, messages = suggest_entry(field.model_text, finding.edit), self._messages
        findings = None
        with suppress(OSError):  # from a closed terminal, which the next prompt detects
            prompt = messages.entry_prompt.format(entry=entry)
            if (answer := self.prompter.read_answer(escape_control_characters(prompt))) is None:
                return None
            try:
                self._dictionaries.add_entry(entry := answer or entry)
            except (KospaceError, OSError) as error:
                create_click_error(error).show()
                return None
            self._task = dataclasses.replace(self._task, spacer=self._create_spacer())
            findings = [
                each
                for each in self._task.check_chunk(chunk).findings
                if each.start >= finding.start
            ]
            note = messages.entry_added.format(entry=entry, path=self._dictionaries.target)
            click.echo(escape_control_characters(note))
            if findings and findings[0].start == finding.start:
                click.echo(messages.entry_ineffective)
        return findings


def _get_file_signature(path: Path) -> tuple[int, int, int] | None:
    try:
        status = os.stat(path)
    except OSError:  # reading it reports the error
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size
