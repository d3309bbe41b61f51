"""Printing diagnostics as text, as JSON, or as annotations for GitHub Actions."""

import abc
import functools
import json
import re
import sys
import tempfile
import unicodedata
from collections.abc import Sequence

import click

from kospace.cli.check.positions import Diagnostic
from kospace.cli.terminal import (
    CONTROL_CHARACTER,
    compute_display_width,
    escape_control_characters,
    should_use_color,
)

_JSON_BUFFER_BYTES = 1 << 24  # a longer array goes to a temporary file
_CONTROL_PATTERN = re.compile(CONTROL_CHARACTER)
_JSON_ENCODER = json.JSONEncoder(ensure_ascii=False)
_GITHUB_PROPERTY_ESCAPES = str.maketrans({":": "%3A", ",": "%2C"})
_GITHUB_DATA_ESCAPES = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})

_escape_repeated_text = functools.lru_cache(maxsize=1 << 10)(escape_control_characters)


class Printer(abc.ABC):
    """Prints to standard output, or to standard error if that receives the corrected text."""

    def __init__(self, *, uses_standard_error: bool) -> None:
        self.uses_standard_error = uses_standard_error

    @abc.abstractmethod
    def print_diagnostics(self, diagnostics: Sequence[Diagnostic]) -> None: ...

    @abc.abstractmethod
    def finish_output(self, summary: str) -> None:
        """End the output. `summary` is empty if there is nothing to count."""

    def _write_text(self, text: str | bytes) -> None:
        click.echo(text, nl=False, err=self.uses_standard_error, color=True)


class TextPrinter(Printer):
    def __init__(self, *, uses_standard_error: bool) -> None:
        super().__init__(uses_standard_error=uses_standard_error)
        self._has_color = should_use_color(sys.stderr if uses_standard_error else sys.stdout)

    def print_diagnostics(self, diagnostics: Sequence[Diagnostic]) -> None:
        self._write_text("".join(map(self._format_diagnostic, diagnostics)))

    def finish_output(self, summary: str) -> None:
        self._write_text(summary and f"{summary}\n")

    def _format_diagnostic(self, diagnostic: Diagnostic) -> str:
        """Return the heading, both phrases, and carets below the spaces that differ."""
        edit, location = diagnostic.finding.edit, diagnostic.location
        path, rule = _escape_repeated_text(diagnostic.path), edit.rule
        message = _escape_repeated_text(edit.message)
        if location:
            message += f" [{escape_control_characters(location)}]"
        left, right = _format_contexts(diagnostic)
        spaces = edit.replacement or " " * (edit.end - edit.start)
        carets = " " * compute_display_width(left) + "^" * len(spaces)
        removed_sign, added_sign = "-", "+"
        if self._has_color:
            color = "green" if edit.replacement else "red"
            path, rule = click.style(path, bold=True), click.style(rule, fg="yellow", bold=True)
            spaces, carets = click.style(spaces, bg=color), click.style(carets, fg=color, bold=True)
            removed_sign, added_sign = click.style("-", fg="red"), click.style("+", fg="green")
        marked, joined = f"{left}{spaces}{right}\n    {carets}", left + right
        before, after = (joined, marked) if edit.replacement else (marked, joined)
        return (
            f"{path}:{diagnostic.line}:{diagnostic.column}: {rule} {message}\n"
            f"  {removed_sign} {before}\n  {added_sign} {after}\n"
        )


class JsonPrinter(Printer):
    """Prints one array in UTF-8 at the end, so that `2>&1` puts no other output inside it."""

    def __init__(self, *, uses_standard_error: bool) -> None:
        super().__init__(uses_standard_error=uses_standard_error)
        self._buffer = tempfile.SpooledTemporaryFile(_JSON_BUFFER_BYTES)  # noqa: SIM115

    def print_diagnostics(self, diagnostics: Sequence[Diagnostic]) -> None:
        if diagnostics:
            objects = ",\n  ".join(map(_format_json_object, diagnostics))
            self._buffer.write(f"{',' if self._buffer.tell() else '['}\n  {objects}".encode())

    def finish_output(self, summary: str) -> None:
        with self._buffer as buffer:
            buffer.write(b"\n]\n" if buffer.tell() else b"[]\n")
            buffer.seek(0)
            while block := buffer.read(_JSON_BUFFER_BYTES):
                self._write_text(block)


class GithubPrinter(Printer):
    def print_diagnostics(self, diagnostics: Sequence[Diagnostic]) -> None:
        self._write_text("".join(map(_format_annotation, diagnostics)).encode())

    def finish_output(self, summary: str) -> None:
        click.echo(summary, nl=bool(summary), err=True)


PRINTER_CLASSES: dict[str, type[Printer]] = {
    "text": TextPrinter,
    "json": JsonPrinter,
    "github": GithubPrinter,
}


def _format_contexts(diagnostic: Diagnostic) -> tuple[str, str]:
    """Compose them, since terminals disagree on the width of decomposed Hangul."""
    left = unicodedata.normalize("NFC", diagnostic.finding.left_context)
    right = unicodedata.normalize("NFC", diagnostic.finding.right_context)
    return escape_control_characters(left), escape_control_characters(right)


def _format_json_object(diagnostic: Diagnostic) -> str:
    edit = diagnostic.finding.edit
    fields = {
        "path": diagnostic.path,
        "line": diagnostic.line,
        "column": diagnostic.column,
        "end_column": diagnostic.end_column,
        "replacement": edit.replacement,
        "rule": edit.rule,
        "message": edit.message,
        "confidence": round(edit.confidence, 4),
    }
    if diagnostic.location is not None:
        fields["location"] = diagnostic.location
    text = _JSON_ENCODER.encode(fields)
    return _CONTROL_PATTERN.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _format_annotation(diagnostic: Diagnostic) -> str:
    edit, (left, right) = diagnostic.finding.edit, _format_contexts(diagnostic)
    properties: dict[str, object] = {"title": f"kospace ({edit.rule})", "file": diagnostic.path}
    if diagnostic.has_source_line:
        properties |= {
            "line": diagnostic.line,
            "col": diagnostic.column,
            "endColumn": diagnostic.end_column,
        }
    parameters = ",".join(
        f"{name}={_escape_github_data(str(value)).translate(_GITHUB_PROPERTY_ESCAPES)}"
        for name, value in properties.items()
    )
    # The job's log shows only the message, so it repeats the position.
    location = f" [{diagnostic.location}]" if diagnostic.location else ""
    message = (
        f"{diagnostic.path}:{diagnostic.line}:{diagnostic.column}: {edit.message}{location}\n"
        f"{left}{' ' * (edit.end - edit.start)}{right} → {left}{edit.replacement}{right}"
    )
    return f"::error {parameters}::{_escape_github_data(message)}\n"


def _escape_github_data(text: str) -> str:
    return escape_control_characters(text.translate(_GITHUB_DATA_ESCAPES))
