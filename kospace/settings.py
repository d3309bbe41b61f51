"""The base of the settings models, and their validation errors as one line.

A field's name is internal. Its alias is the key in `--set`, manifests, `config.json` and
`kospace.toml`.
"""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails, PydanticCustomError

from kospace.errors import KospaceError

# TOML has no paths or tuples, so these two types convert from strings and lists.
type PathSetting = Annotated[Path, Field(strict=False)]
type TupleSetting[T] = Annotated[tuple[T, ...], Field(strict=False)]

_EXPECTED_TYPES = {
    "dict_type": "a table",
    "model_type": "a table",
    "path_type": "a path",
    "tuple_type": "a list",
}


class SettingsModel(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _reject_unknown_keys(cls, table: Any) -> Any:
        """Precedes `extra="forbid"`, whose error does not list the valid keys."""
        valid_keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in table if isinstance(table, dict) else ():
            if key not in valid_keys:
                context = {"key": str(key), "choices": ", ".join(valid_keys)}
                raise PydanticCustomError("unknown_key", "expected one of {choices}", context)
        return table

    def to_table(self) -> dict[str, Any]:
        """Return the settings under their external keys, in JSON types."""
        return self.model_dump(mode="json", by_alias=True)


def require_choice(choices: Collection[str]) -> AfterValidator:
    """Return a validator that accepts None or one of `choices`."""

    def check_choice(value: str | None) -> str | None:
        if value is not None and value not in choices:
            context = {"choices": ", ".join(choices)}
            raise PydanticCustomError("choice", "Input should be one of {choices}", context)
        return value

    return AfterValidator(check_choice)


def parse_settings[T: SettingsModel](model_class: type[T], table: Mapping[str, Any]) -> T:
    """Validate `table`. Raise `KospaceError` for its first invalid key."""
    try:
        return model_class.model_validate(table)
    except ValidationError as error:
        raise KospaceError(_format_error(error.errors()[0])) from None


def merge_settings(table: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """Merge `overrides` into `table` recursively. Its keys may be dotted, as in `shape.lstm`."""
    merged = dict(table)
    for dotted_key, value in overrides.items():
        key, _, inner_key = dotted_key.partition(".")
        value = {inner_key: value} if inner_key else value
        if isinstance(value, dict):
            value = merge_settings(merged[key] if isinstance(merged.get(key), dict) else {}, value)
        merged[key] = value
    return merged


def _format_error(error: ErrorDetails) -> str:
    parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"])
    key = "".join(parts).removeprefix(".")
    match error["type"]:
        case "missing":
            return f"{key} is required"
        case "unknown_key":
            unknown_key = f"{key}.{error['ctx']['key']}".removeprefix(".")
            return f"unknown setting {unknown_key}; {error['msg']}"
        case "value_error":  # raised by a validator, whose message states the values received
            return f"{key}: {error['ctx']['error']}".removeprefix(": ")
    constraint = _EXPECTED_TYPES.get(error["type"], error["msg"].removeprefix("Input should be "))
    return f"{key} must be {constraint}; received {error['input']!r}"
