"""Parquet files in small row groups, so that one caption's rows can be read without the rest."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from auditor.errors import InputError
from auditor.store.atomic import replacing

ROW_GROUP = 8192


def write_table(path: Path, schema: pa.Schema, pieces: Iterable[pa.Table]) -> None:
    """Write `pieces` as one table, holding no more than a row group and a piece at a time."""
    with replacing(path) as file, pq.ParquetWriter(file, schema, compression="zstd") as writer:
        held = schema.empty_table()
        for piece in pieces:
            held = pa.concat_tables([held, piece.select(schema.names).cast(schema)])
            whole = held.num_rows - held.num_rows % ROW_GROUP
            if whole:
                writer.write_table(held.slice(0, whole), ROW_GROUP)
                held = held.slice(whole)
        if held.num_rows:
            writer.write_table(held)


@contextmanager
def reading(path: Path, columns: Sequence[str] | None = None) -> Iterator[pq.ParquetFile]:
    """A stored table, which must have `columns`: Parquet's reader would pass over a missing one in silence."""
    try:
        with pq.ParquetFile(path) as file:
            for name in set(columns or ()) - set(file.schema_arrow.names):
                raise InputError(f"{path} has no column {name!r}.")
            yield file
    except FileNotFoundError:
        raise InputError(f"{path} is missing. Run the audit again with --overwrite.") from None
    except (OSError, pa.ArrowInvalid) as error:
        raise InputError(f"Cannot read {path}: {error}") from None


def rows_with(file: pq.ParquetFile, key: str, values: Iterable[str], columns: Sequence[str] | None) -> pa.Table:
    """The rows whose `key` is among `values`. Ids are not sorted, so Parquet's statistics cannot find them."""
    wanted = pa.array(list(values), pa.string())
    found = [file.read_row_groups([], columns)]
    for group in range(file.num_row_groups):
        matches = pc.is_in(file.read_row_group(group, [key], use_threads=False)[key], wanted)
        if pc.any(matches).as_py():
            found.append(file.read_row_group(group, columns).filter(matches))
    return pa.concat_tables(found)


def with_values(table: pa.Table, columns: Mapping[str, Any]) -> pa.Table:
    """`table` with new values, from pandas, in those of `columns` that it has. Their types stay."""
    for name in columns.keys() & set(table.column_names):
        field = table.field(name)
        values = pa.array(columns[name], from_pandas=True).cast(field.type)
        table = table.set_column(table.column_names.index(name), field, values)
    return table
