"""Cells as values that Arrow can store, with one type for each column."""

import json
import math
import re
from collections.abc import Mapping
from datetime import date, time
from decimal import Decimal
from typing import Any

from auditor.errors import InputError
from auditor.records import ImageSource

Scalar = bool | int | float | str | None

MOST_COLUMNS = 10_000

_SURROGATE = re.compile("[\ud800-\udfff]")
# Leading zeros make a code, not a number.
_INTEGER = re.compile(r"-?(0|[1-9][0-9]*)")
_DECIMAL = re.compile(r"-?((0|[1-9][0-9]*)(\.[0-9]+)?|\.[0-9]+)([eE][-+]?[0-9]{1,2})?")
_NO_NUMBER = frozenset({"na", "n/a", "nan", "null", "none", "#n/a", "#div/0!", "#value!"})
_EXACT_IN_A_FLOAT = 2**53


def storable(text: str) -> str:
    """Text that can be written as UTF-8. Half of a surrogate pair, as a cut-off emoji leaves, becomes U+FFFD."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def scalar(value: Any) -> Scalar:
    """Lists and objects become JSON text, and a number that is not finite a missing value."""
    if isinstance(value, str):
        return storable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    if isinstance(value, list | tuple | dict):
        return storable(json.dumps(value, ensure_ascii=False, skipkeys=True, default=_described))
    return storable(_described(value))


def as_key(value: Any) -> str:
    """An id as text. 42 and 42.0 are one id, and "007" keeps its zeros."""
    plain = scalar(value)
    if isinstance(plain, float) and plain.is_integer():
        return str(int(plain))
    return "" if plain is None else str(plain).strip()


class ColumnTypes:
    """Watches every row, then gives each column the narrowest type that loses nothing."""

    def __init__(self, typed: bool) -> None:
        self._typed = typed
        self._seen: dict[str, set[object]] = {}

    def observe(self, fields: Mapping[str, Any]) -> None:
        for name, value in fields.items():
            seen = self._seen.get(name)
            if seen is None:
                seen = self._seen[name] = set()
                if len(self._seen) > MOST_COLUMNS:
                    raise InputError(f"The rows have over {MOST_COLUMNS:,} different keys, so they are not a table.")
            if str not in seen:
                seen.add(self._kind(scalar(value)))

    def result(self) -> dict[str, type]:
        return {name: _common(seen - {None, "no number"}) for name, seen in self._seen.items()}

    def _kind(self, value: Scalar) -> object:
        if isinstance(value, str):
            return str if self._typed else _spelled_kind(value)
        if type(value) is int:
            return _integer_kind(value)
        return None if value is None else type(value)


def cast(value: Any, kind: type) -> Scalar:
    """A cell as the type that `ColumnTypes` gave its column."""
    plain = scalar(value)
    if plain is None or kind is str:
        return plain if plain is None else str(plain)
    if not isinstance(plain, str):
        return kind(plain)
    if _spelled_kind(plain) in (None, "no number"):
        return None
    return plain.lower() == "true" if kind is bool else kind(plain)


def _spelled_kind(text: str) -> object:
    if len(text) > 30:
        return str
    if _INTEGER.fullmatch(text):
        return _integer_kind(int(text))
    if _DECIMAL.fullmatch(text):
        return float
    if text.lower() in ("true", "false"):
        return bool
    return "no number" if text.lower() in _NO_NUMBER else str if text else None


def _integer_kind(number: int) -> object:
    return int if abs(number) <= _EXACT_IN_A_FLOAT else "long" if abs(number) < 2**63 else str


def _common(kinds: set[object]) -> type:
    if kinds == {bool}:
        return bool
    if kinds and kinds <= {int, "long"}:
        return int
    return float if kinds and kinds <= {int, float} else str


def _described(value: object) -> str:
    if isinstance(value, date | time):
        return value.isoformat().removesuffix("T00:00:00")
    if isinstance(value, bytes):
        return f"{len(value):,} bytes"
    return value.name if isinstance(value, ImageSource) else str(value)
