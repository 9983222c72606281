"""Karpathy's split files. Their `imgid` only counts images, so files are found by name."""

from collections.abc import Iterator
from dataclasses import replace

from auditor.config import Limits
from auditor.inputs import columns
from auditor.inputs.cells import as_key
from auditor.inputs.options import InputOptions
from auditor.inputs.table import Reading, Record, Table


def read(table: Table, options: InputOptions, limits: Limits) -> Reading:
    table = by_sentence(table)
    caption = columns.caption_column(table, options, "raw")
    return Reading(table, caption, "filename", columns.id_column(table, options, "sentid"))


def by_sentence(table: Table) -> Table:
    return replace(table, records=lambda: (row for record in table.records() for row in _sentences(record)))


def _sentences(record: Record) -> Iterator[Record]:
    fields = record.fields
    folder, file = as_key(fields.get("filepath")), as_key(fields.get("filename"))
    shared = {"filename": f"{folder}/{file}" if folder and file else file}
    shared |= {name: fields[name] for name in ("split", "cocoid") if name in fields}
    sentences = fields.get("sentences")
    for sentence in sentences if isinstance(sentences, list) and sentences else [None]:
        own = sentence if isinstance(sentence, dict) else {"raw": sentence}
        yield replace(record, fields={"sentid": own.get("sentid"), "raw": own.get("raw")} | shared)
