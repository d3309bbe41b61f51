"""`kospace feedback`."""

import io
from pathlib import Path

import click

from kospace import KospaceError
from kospace.cli import options
from kospace.cli.outputs import check_not_overwritten, check_output_file, iter_model_files
from kospace.cli.process import exit_on_termination
from kospace.io.compression import get_content_suffix
from kospace.io.writing import open_output

_FORMATS_BY_SUFFIX = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl"}
_OTHER_DATA_SUFFIXES = (".json", ".tsv", ".tab", ".psv", ".xml", ".html", ".yaml", ".yml")


@click.group("feedback")
def feedback_command() -> None:
    """Export or delete the texts that people confirmed in `kospace serve`."""


@feedback_command.command("export")
@options.database_option
@options.output_option
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["csv", "jsonl"]),
    help="By default CSV, unless OUT ends in .jsonl.",
)
@exit_on_termination()
def export_command(database: Path, output: Path, file_format: str | None) -> None:
    """Write every entry. JSON Lines is exact; in CSV, a cell like a formula gets a leading '.

    Only its owner can read OUT.
    """
    from kospace.feedback_store import FeedbackStore, write_csv, write_json_lines

    sidecar_files = [Path(f"{database}-{name}") for name in ("journal", "wal", "shm")]
    check_not_overwritten([output], [database, *sidecar_files], role="the database itself")
    check_not_overwritten([output], iter_model_files())
    check_output_file(output)
    file_format = _choose_format(output, file_format)
    text = io.StringIO(newline="")
    write_entries = write_json_lines if file_format == "jsonl" else write_csv
    write_entries(FeedbackStore(database).list_entries(), text)
    with open_output(output, private=True) as stream:
        stream.write(text.getvalue().encode())


def _choose_format(output: Path, file_format: str | None) -> str:
    """Return the export format. Raise `UsageError` if the extension of `output` names another."""
    suffix = get_content_suffix(output)
    named_format = _FORMATS_BY_SUFFIX.get(suffix)
    if file_format and named_format and file_format != named_format:
        raise click.UsageError(f"--format {file_format} contradicts the extension of {output}")
    if not file_format and suffix in _OTHER_DATA_SUFFIXES:
        raise click.UsageError(f"{output}: cannot write the {suffix} format; use .csv or .jsonl")
    return file_format or named_format or "csv"


@feedback_command.command("delete")
@click.argument("ids", nargs=-1, metavar="[ID...]")
@click.option("--all", "delete_all", is_flag=True, help="Every entry.")
@options.database_option
def delete_command(ids: tuple[str, ...], delete_all: bool, database: Path) -> None:
    """Erase entries, by the ids in an export. Models trained on them are not changed."""
    from kospace.feedback_store import FeedbackStore

    if bool(ids) == delete_all:
        raise click.UsageError("give either ids or --all")
    store = FeedbackStore(database)
    for unknown_id in set(ids) - {entry.id for entry in store.list_entries()}:
        raise KospaceError(f"no feedback has the id {unknown_id!r}; nothing was deleted")
    click.echo(f"deleted: {store.delete_entries(ids or None)}", err=True)
