"""JSONL, CSV and Parquet, each written a batch at a time."""

import csv
import io
import json
import math
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

from auditor.report.text import csv_cell, visible

Rows = list[dict[str, Any]]


def write_jsonl(file: BinaryIO, schema: pa.Schema, batches: Iterable[Rows]) -> None:
    for rows in batches:
        # Escaped to ASCII: a caption can neither break a line nor reach a terminal as a control character.
        lines = (json.dumps({name: _finite(row[name]) for name in schema.names}) + "\n" for row in rows)
        file.write("".join(lines).encode())


def write_csv(file: BinaryIO, schema: pa.Schema, batches: Iterable[Rows]) -> None:
    # Without the byte order mark, Excel reads UTF-8 as a local code page.
    file.write(_csv_lines([schema.names]).encode("utf-8-sig"))
    for rows in batches:
        file.write(_csv_lines([row[name] for name in schema.names] for row in rows).encode())


def write_parquet(file: BinaryIO, schema: pa.Schema, batches: Iterable[Rows]) -> None:
    with pq.ParquetWriter(file, schema) as writer:
        for rows in filter(None, batches):
            writer.write_table(pa.Table.from_pylist(rows, schema))


WRITERS: dict[str, Callable[[BinaryIO, pa.Schema, Iterable[Rows]], None]] = {
    "jsonl": write_jsonl,
    "csv": write_csv,
    "parquet": write_parquet,
}


def _finite(value: Any) -> Any:
    """JSON has no NaN and no infinity."""
    return None if isinstance(value, float) and not math.isfinite(value) else value


def _csv_lines(rows: Iterable[list[Any]]) -> str:
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in rows)
    return text.getvalue()


def _cell(value: Any) -> Any:
    if isinstance(value, list):
        value = json.dumps(value, ensure_ascii=False)
    return csv_cell(visible(value, keep="\t\r\n")) if isinstance(value, str) else value
