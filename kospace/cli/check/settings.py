"""Finding and reading a project's settings."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kospace.errors import KospaceError
from kospace.inference.model import list_shipped_models
from kospace.io.reading import STDIO_PATH

DEFAULT_DICTIONARY_NAME = "kospace-dictionary.txt"

_PYPROJECT_NAME = "pyproject.toml"
_FILE_NAMES = ("kospace.toml", _PYPROJECT_NAME)


@dataclass(frozen=True)
class Settings:
    """The keys of `settings_schema`. Paths and patterns are relative to the absolute `root`."""

    root: Path
    dictionary: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    model: str = "auto"
    threshold: float | None = None
    language: str | None = None

    def resolve_model(self) -> str:
        is_shipped = self.model in ("auto", *list_shipped_models())
        return self.model if is_shipped else str(self.root / self.model)

    def is_excluded(self, path: Path) -> bool:
        """Return whether a pattern matches `path` or one of its directories below `root`.

        As in .gitignore, a pattern without a leading or inner `/` matches at any depth.
        """
        if not self.exclude:
            return False
        path = Path(os.path.abspath(path))
        if not path.is_relative_to(self.root):  # either may be reached through a link
            path = self.root / os.path.relpath(path.resolve(), self.root.resolve())
        relative_path = path.relative_to(self.root)
        if relative_path.parts[:1] == ("..",):
            return False
        return any(
            candidate.full_match(pattern.strip("/") if "/" in pattern[:-1] else f"**/{pattern}")
            for candidate in (relative_path, *relative_path.parents)
            if candidate.parts
            for pattern in self.exclude
        )


def find_settings(paths: Sequence[Path]) -> Settings:
    """Read the nearest file at or above the directory common to `paths`, or the working one."""
    for directory in _iter_search_directories(paths):
        for path in filter(os.path.isfile, (directory / name for name in _FILE_NAMES)):
            if (table := _read_table(path)) is not None:
                return _create_settings(path, table)
    return Settings(Path.cwd())


def load_settings(path: Path) -> Settings:
    if (table := _read_table(path)) is None:
        raise KospaceError(f"{path}: expected a [tool.kospace] table")
    return _create_settings(path, table)


def _iter_search_directories(paths: Sequence[Path]) -> Iterator[Path]:
    starts = [Path.cwd()]
    absolute_paths = [Path(os.path.abspath(path)) for path in paths if path != STDIO_PATH]
    if len({path.anchor for path in absolute_paths}) == 1:  # Windows has several drives
        starts.insert(0, Path(os.path.commonpath(absolute_paths)))
    for start in starts:
        yield from (start, *start.parents)


def _read_table(path: Path) -> Any:
    """Return the settings in the file, or None for a pyproject.toml that has none."""
    content, is_pyproject = path.read_bytes(), path.name == _PYPROJECT_NAME
    if is_pyproject and b"kospace" not in content:  # its errors are not ours to report
        return None
    try:
        document = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError:
        raise KospaceError(f"{path}: TOML must be UTF-8") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise KospaceError(f"{path}: not TOML: {error}") from None
    if not is_pyproject:
        return document
    tools = document.get("tool")
    return tools.get("kospace") if isinstance(tools, dict) else None


def _create_settings(path: Path, table: Any) -> Settings:
    from kospace.cli.check.settings_schema import validate_table  # pydantic is slow to import

    name = f"{path}, [tool.kospace]" if path.name == _PYPROJECT_NAME else str(path)
    if not isinstance(table, dict):
        raise KospaceError(f"{name}: expected a table; received {table!r}")
    try:
        return Settings(Path(os.path.abspath(path)).parent, **validate_table(table))
    except KospaceError as error:
        raise KospaceError(f"{name}: {error}") from None
