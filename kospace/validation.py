"""Checking the values that callers pass as text."""

import numbers
import sys
from collections.abc import Iterable


def is_missing(value: object) -> bool:
    """Return whether `value` is None, NaN or `pandas.NA`."""
    is_nan = isinstance(value, numbers.Real) and value != value
    return value is None or is_nan or value is getattr(sys.modules.get("pandas"), "NA", None)


def pass_missing(value: object, batch_function: str = "Spacer.space_many") -> object:
    """Return `value` if it is missing, and otherwise raise the `TypeError` for non-text."""
    if is_missing(value):
        return value
    raise create_type_error(value, batch_function)


def check_text(value: object, batch_function: str = "Spacer.space_many") -> str:
    """Return `value` as an exact `str`, since compiled code rejects subclasses."""
    if not isinstance(value, str):
        raise create_type_error(value, batch_function)
    return str.__str__(value)


def create_type_error(value: object, batch_function: str = "Spacer.space_many") -> TypeError:
    hint = ""
    if isinstance(value, bytes | bytearray):
        hint = "; decode it first"
    elif isinstance(value, Iterable):
        hint = f"; for several texts, use {batch_function}"
    return TypeError(f"expected text (str), not {type(value).__name__}{hint}")
