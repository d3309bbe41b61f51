"""The keys of kospace.toml and of `[tool.kospace]`."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from kospace.proofreading import LANGUAGES, RULES
from kospace.settings import SettingsModel, parse_settings, require_choice


def _check_text(value: str) -> str:
    if not value.strip() or "\0" in value:
        raise ValueError(f"expected text that is not blank and has no NUL; received {value!r}")
    return value


def _wrap_string(value: object) -> object:
    return [value] if isinstance(value, str) else value


type _Text = Annotated[str, AfterValidator(_check_text)]
type _List[Item] = Annotated[tuple[Item, ...], Field(strict=False), BeforeValidator(_wrap_string)]


class _SettingsTable(SettingsModel):
    dictionary: _List[_Text] = ()
    ignore: _List[Annotated[str, require_choice(RULES)]] = ()
    exclude: _List[_Text] = ()
    columns: _List[_Text] = ()
    model: _Text = "auto"
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    language: Annotated[str | None, require_choice(LANGUAGES)] = None


def validate_table(table: Mapping[str, Any]) -> dict[str, Any]:
    """Return the value of every key. Raise `KospaceError` for the first invalid one."""
    return dict(parse_settings(_SettingsTable, table))
