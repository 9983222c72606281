"""What passes between the steps of reading: a format gives a `Table`, and a shape says what its columns mean."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

HEAD_ROWS = 100


@dataclass(frozen=True, slots=True)
class Record:
    """One row as it is stored. An image held in the file itself is an `ImageSource` among the fields."""

    place: str
    fields: dict[str, Any]
    error: str | None = None


@dataclass(frozen=True)
class Table:
    """Rows that can be streamed any number of times."""

    name: str
    folder: Path
    """What relative image paths start from."""
    records: Callable[[], Iterator[Record]]
    files: tuple[Path, ...] = ()
    details: Mapping[str, str] = field(default_factory=dict)
    """What was detected, for the user to check."""
    layout: str = "table"
    """The shape, where the file's structure already settles it."""
    typed: bool = True
    """False where numbers are stored as text."""
    warnings: tuple[str, ...] = ()

    @cached_property
    def head(self) -> list[Record]:
        """The first rows with any content, from which the columns are chosen."""
        return list(islice((record for record in self.records() if record.fields), HEAD_ROWS))

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for record in self.head for name in record.fields))

    def values(self, name: str) -> list[Any]:
        """A column's first values, without the empty ones."""
        cells = (record.fields.get(name) for record in self.head)
        return [cell for cell in cells if cell is not None and not (isinstance(cell, str) and not cell)]


@dataclass(frozen=True)
class Reading:
    """A table with the role of its columns."""

    table: Table
    caption: str
    image: str | None
    id: str | None
    coco_ids: bool = True
    """Whether a number in the image column may stand for a COCO file name."""


def clip(text: str, width: int = 80) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def listed(items: Iterable[object], most: int = 10) -> str:
    """Some items for a message, quoted so that control characters show, and how many more there are."""
    items = list(items)
    shown = ", ".join(repr(clip(str(item))) for item in items[:most])
    return shown + (f" and {len(items) - most:,} more" if len(items) > most else "")
