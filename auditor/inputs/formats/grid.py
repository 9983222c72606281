"""Rows of cells with a header somewhere near the top, as in CSV files and spreadsheets."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from auditor.inputs import columns
from auditor.inputs.cells import as_key
from auditor.inputs.names import has_image_suffix
from auditor.inputs.options import InputOptions
from auditor.inputs.table import Record

TOP_ROWS = 40


@dataclass(frozen=True, slots=True)
class GridRow:
    number: int
    cells: list[Any]
    error: str | None = None


@dataclass(frozen=True)
class Header:
    names: tuple[str, ...]
    cells: tuple[str, ...]
    """The header as it is written, or nothing where the file has none."""
    first_row: int
    """The number of the first row that may hold data."""
    roles: int
    """How many of the caption and image columns it names."""

    def details(self, unit: str) -> dict[str, str]:
        return {"header": f"{unit} {self.first_row - 1}" if self.cells else "none"}


def tidy(cell: Any) -> Any:
    """A cell without what typing and pasting add. An empty one is None."""
    if not isinstance(cell, str):
        return cell
    text = cell if cell.isascii() else unicodedata.normalize("NFC", cell).replace("\xa0", " ")
    return text.replace("\r\n", "\n").strip() or None


def find_header(top: Sequence[GridRow], options: InputOptions) -> Header | None:
    """The first row that names the most roles, above any data. Titles and export details come before it."""
    rows = [row for row in top if row.error is None and _width(row)]
    if not rows:
        return None
    data = next((at for at, row in enumerate(rows) if any(map(_is_image, row.cells))), len(rows))
    if data == 0:
        return _headerless(rows[0])
    widths = Counter(map(_width, rows))
    usual = max(widths, key=lambda width: (widths[width], width))
    best = max(rows[:data], key=lambda row: (_roles(row, options, usual), _width(row) >= usual))
    cells = tuple(as_key(cell) for cell in best.cells[: _width(best)])
    return Header(_unique(cells), cells, best.number + 1, _roles(best, options, usual))


def grid_records(rows: Iterable[GridRow], header: Header, unit: str, ragged: bool) -> Iterator[Record]:
    """`ragged` says that a short row merely leaves out its empty cells, and is not cut off."""
    width, again = len(header.names), list(header.cells)
    for row in rows:
        if row.number < header.first_row or (row.error is None and (not _width(row) or row.cells[:width] == again)):
            continue
        error = row.error
        if error is None and (_width(row) > width or (len(row.cells) < width and not ragged)):
            cause = "" if ragged else "; a cell with a separator or a line break in it needs quotes"
            error = f"the row has {len(row.cells)} cells and the header has {width}{cause}"
        fields = dict.fromkeys(header.names) | dict(zip(header.names, row.cells, strict=False))
        yield Record(f"{unit} {row.number}", fields, error)


def _width(row: GridRow) -> int:
    width = len(row.cells)
    while width and row.cells[width - 1] is None:
        width -= 1
    return width


def _is_image(cell: Any) -> bool:
    return has_image_suffix(cell) and ": " not in cell


def _roles(row: GridRow, options: InputOptions, usual_width: int) -> int:
    names = [cell for cell in row.cells if isinstance(cell, str) and len(cell) < 100]
    asked = {"caption": options.caption_column, "image": options.image_column}
    roles = sum(bool((name and columns.find(name, names)) or columns.candidates(r, names)) for r, name in asked.items())
    # "Description, March run" above a wider table is a detail of the export.
    return roles if roles == 2 or _width(row) >= usual_width else 0


def _headerless(row: GridRow) -> Header:
    names = tuple(str(number) for number in range(1, _width(row) + 1))
    if len(names) == 2:
        names = ("image", "caption") if _is_image(row.cells[0]) else ("caption", "image")
    return Header(names, (), row.number, 1 if len(names) > 1 else 0)


def _unique(cells: Sequence[str]) -> tuple[str, ...]:
    names: dict[str, None] = {}
    copies: Counter[str] = Counter()
    for number, cell in enumerate(cells, 1):
        name = base = cell or f"column {number}"
        while name in names:
            copies[base] += 1
            name = f"{base} ({copies[base] + 1})"
        names[name] = None
    return tuple(names)
