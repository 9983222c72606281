"""Excel workbooks."""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Any

import openpyxl

from auditor.config import Limits, unknown_name
from auditor.errors import InputError
from auditor.inputs.formats.grid import TOP_ROWS, GridRow, Header, find_header, grid_records, tidy
from auditor.inputs.members import open_binary
from auditor.inputs.options import InputOptions
from auditor.inputs.table import Record, Table, listed

_ZERO_PADDED = re.compile(r"0{2,}")
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-Fa-f])_")
_LAST_ROW = 2**20
# openpyxl holds all of a workbook's text in memory, so the limit on a cell alone would come too late.
_CELLS_IN_A_PART = 8


def workbook_table(path: Path, options: InputOptions, limits: Limits) -> Table:
    with _workbook(path, limits) as book:
        sheets = {sheet.title: sheet for sheet in book.worksheets}
        headers = {title: find_header(list(islice(_rows(s), TOP_ROWS)), options) for title, s in sheets.items()}
    title, header = _choose_sheet(path, headers, options)

    def records() -> Iterator[Record]:
        with _workbook(path, limits) as book:
            yield from grid_records(_rows(book[title]), header, "row", ragged=True)

    details = {"format": "xlsx", "sheet": title} | header.details("row")
    return Table(path.name, path.parent, records, (path,), details, typed=False)


def _choose_sheet(path: Path, headers: dict[str, Header | None], options: InputOptions) -> tuple[str, Header]:
    if options.sheet is not None and options.sheet not in headers:
        raise InputError(unknown_name("sheet", options.sheet, headers))
    filled = {title: header for title, header in headers.items() if header and options.sheet in (None, title)}
    if not filled:
        raise InputError(f"{path.name} has no rows.")
    most = max(header.roles for header in filled.values())
    best = [title for title, header in filled.items() if header.roles == most]
    if len(best) > 1:
        raise InputError(f"In {path.name}, the sheets {listed(best)} could each hold the captions. Pass --sheet.")
    return best[0], filled[best[0]]


@contextmanager
def _workbook(path: Path, limits: Limits) -> Iterator[Any]:
    with open_binary(path) as file:
        try:
            largest = max(part.file_size for part in zipfile.ZipFile(file).infolist())
            if largest > _CELLS_IN_A_PART * limits.cell_megabytes * 1e6:
                raise ValueError(f"it unpacks to {largest / 1e6:,.0f} MB, too much for the limit cell_megabytes")
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", module=r"openpyxl\.")
                book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
            yield book
        except Exception as error:  # openpyxl passes on whatever its zip and XML parsers raise.
            raise InputError(f"{path.name} cannot be read as an xlsx workbook: {error}") from None


def _rows(sheet: Any) -> Iterator[GridRow]:
    sheet.reset_dimensions()  # Some writers state a wrong size, and openpyxl would stop there.
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > _LAST_ROW:
            raise ValueError("a row's number is past the end of a sheet")
        yield GridRow(number, [_value(cell) for cell in row])


def _value(cell: Any) -> Any:
    if isinstance(cell.value, str):
        return tidy(_ESCAPED_CONTROL.sub(lambda match: chr(int(match[1], 16)), cell.value))
    if type(cell.value) is int and _ZERO_PADDED.fullmatch(cell.number_format or ""):
        return str(cell.value).zfill(len(cell.number_format))
    return cell.value
