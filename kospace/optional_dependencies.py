"""Packages that only some commands need."""

import importlib
import importlib.util
import shlex
import sys
from pathlib import Path

from kospace.errors import KospaceError


def check_installed(extra: str, *module_names: str) -> None:
    """Raise `KospaceError` if the package of any module is absent. Nothing is imported."""
    for module_name in module_names:
        package = module_name.partition(".")[0]
        if importlib.util.find_spec(package) is None:
            raise KospaceError(f"{package} is not installed; {_format_install_hint(extra)}")


def import_modules(extra: str, *module_names: str) -> None:
    """Import the modules of `extra`. Raise `KospaceError` if one is absent or fails to import."""
    check_installed(extra, *module_names)
    for module_name in module_names:
        try:
            importlib.import_module(module_name)
        except Exception as error:  # an incompatible dependency can raise any type
            summary = str(error).strip().partition("\n")[0]
            raise KospaceError(
                f"{_describe_distribution(module_name)} is installed but fails to import "
                f"({type(error).__name__}: {summary}); {_format_install_hint(extra)}"
            ) from error


def _describe_distribution(module_name: str) -> str:
    """Return the name and version of the distribution that provides the module."""
    from importlib import metadata  # too slow for the start-up of `kospace space`

    package = module_name.partition(".")[0]
    names = sorted(set(metadata.packages_distributions().get(package, ())))
    return " or ".join(f"{name} {metadata.version(name)}" for name in names) or package


def _format_install_hint(extra: str) -> str:
    # A bare `pip` may belong to another interpreter: the README activates no environment.
    command = [sys.executable, "-m", "pip", "install", "-c", "constraints.txt"]
    if (Path(__file__).parent.parent / "constraints.txt").is_file():
        command.append("-e")  # an editable installation must not be replaced by a copy
    return f"in the kospace checkout, run: {shlex.join([*command, f'.[{extra}]'])}"
