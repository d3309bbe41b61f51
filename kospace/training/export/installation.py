"""Installing a finished model in its output directory, atomically for readers."""

import os
import shutil
from pathlib import Path

from kospace.errors import OptionError
from kospace.inference.config import CHECKED_FILES, CONFIG_FILE, GRAPH_FILE, INCOMING_DIRECTORY
from kospace.io.writing import open_atomic_writer

PARTIAL_FILES = ".kospace-*.part"  # what `open_atomic_writer` leaves if its process is killed
_STAGING_DIRECTORY = ".staging"


def check_writable_directory(path: Path) -> None:
    """Raise `OptionError` unless `path` is a writable directory, or can be created as one."""
    if not path.exists():
        ancestor = next(parent for parent in path.absolute().parents if parent.exists())
        if not ancestor.is_dir() or not os.access(ancestor, os.W_OK):
            raise OptionError(f"cannot create {path}: {ancestor} is not a writable directory")
    elif not path.is_dir() or not os.access(path, os.W_OK):
        raise OptionError(f"{path} is not a writable directory")


def check_destination(output: Path, overwrite: bool) -> None:
    """Raise `OptionError` unless a model may be installed in the directory `output`."""
    check_writable_directory(output)
    if not output.exists():
        return
    names = {path.name for path in output.iterdir()} - {_STAGING_DIRECTORY, ".DS_Store"}
    if names and INCOMING_DIRECTORY not in names and not names >= {CONFIG_FILE, GRAPH_FILE}:
        raise OptionError(f"{output} is not empty, and is not a model directory")
    if names and not overwrite:
        raise OptionError(f"{output} already contains a model; pass `overwrite` to replace it")


def install_model(model_directory: Path, output: Path) -> None:
    """Copy a model to `output`, which loads as the old or the new model if this is killed."""
    output.mkdir(parents=True, exist_ok=True)
    staging = output / _STAGING_DIRECTORY
    shutil.rmtree(staging, ignore_errors=True)
    if (output / INCOMING_DIRECTORY).exists():
        _commit_incoming_model(output)
    staging.mkdir()
    _copy_files(model_directory, staging)
    staging.rename(output / INCOMING_DIRECTORY)
    _commit_incoming_model(output)


def _commit_incoming_model(output: Path) -> None:
    """Replace the old model's files. Meanwhile, readers load `INCOMING_DIRECTORY`."""
    incoming = output / INCOMING_DIRECTORY
    # Unlinking first replaces a read-only file, and does not write through a symbolic link.
    for name in {*CHECKED_FILES, *(path.name for path in incoming.iterdir())}:
        (output / name).unlink(missing_ok=True)
    for path in output.glob(PARTIAL_FILES):
        path.unlink()
    _copy_files(incoming, output)
    shutil.rmtree(incoming.rename(output / _STAGING_DIRECTORY))


def _copy_files(source_directory: Path, target_directory: Path) -> None:
    """Each copy is a new file, so a running process keeps the table that it has mapped."""
    for path in source_directory.iterdir():
        with path.open("rb") as source, open_atomic_writer(target_directory / path.name) as target:
            shutil.copyfileobj(source, target)
