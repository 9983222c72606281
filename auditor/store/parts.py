"""The saved pieces of an unfinished run. A piece is one file, so it is either there whole or not at all."""

import json
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import pyarrow as pa

from auditor.errors import RunError
from auditor.store.atomic import remove_partial_files, replacing, storing
from auditor.store.folder import TABLES, TableName
from auditor.store.schema import Tables

PARTS = ".auditor-parts"
_NAME = re.compile(r"(\d{12})-(\d{12})\.zip")
_FACTS = "part.json"


@dataclass(frozen=True)
class Part:
    """The results of consecutive samples. `span` holds their positions in the run, from 0."""

    span: range
    tables: Tables
    images_hash: str


def add_hashes(hashes: Iterable[str]) -> str:
    """The hash of a set of rows from those of its subsets. A sum, so it does not matter how the rows were divided."""
    return f"{sum(int(value, 16) for value in hashes) % 2**256:064x}"


def add_seconds(timings: Iterable[dict[str, float]]) -> dict[str, float]:
    total: Counter[str] = Counter()
    for seconds in timings:
        total.update(seconds)
    return dict(total)


def join_parts(parts: Sequence[Part]) -> Part:
    """One part from several that follow each other."""
    captions, claims, probes = (pa.concat_tables(getattr(part.tables, name) for part in parts) for name in TABLES)
    tables = Tables(captions, claims, probes, add_seconds(part.tables.seconds for part in parts))
    return Part(range(parts[0].span.start, parts[-1].span.stop), tables, add_hashes(p.images_hash for p in parts))


class Parts:
    """The parts in a run folder."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / PARTS

    def spans(self) -> list[range]:
        names = (_NAME.fullmatch(path.name) for path in sorted(self.path.glob("*.zip")))
        return [range(int(name[1]), int(name[2])) for name in names if name]

    def save(self, part: Part) -> None:
        with storing(self.path):
            self.path.mkdir(exist_ok=True)
        # A zip file, for the checksum on each member.
        with replacing(self._file(part.span)) as file, zipfile.ZipFile(file, "w") as archive:
            archive.writestr(_FACTS, json.dumps({"images_hash": part.images_hash, "seconds": part.tables.seconds}))
            for name in TABLES:
                archive.writestr(name, _encode(getattr(part.tables, name)))

    def pieces(self, name: TableName) -> Iterator[pa.Table]:
        """One table, part by part, in the order of the input."""
        for span in self.spans():
            yield pa.ipc.open_stream(self._read(span, name)).read_all()

    def images_hash(self) -> str:
        return add_hashes(json.loads(self._read(span, _FACTS))["images_hash"] for span in self.spans())

    def seconds(self) -> dict[str, float]:
        return add_seconds(json.loads(self._read(span, _FACTS))["seconds"] for span in self.spans())

    def drop_damaged(self) -> None:
        """Delete each part that fails its checksums, so that its rows are audited again."""
        for span in self.spans():
            try:
                for member in (_FACTS, *TABLES):
                    self._read(span, member)
            except RunError:
                with storing(self.path):
                    self._file(span).unlink()

    def clear(self) -> None:
        with storing(self.path):
            for span in self.spans():
                self._file(span).unlink()
            remove_partial_files(self.path)
            if self.path.is_dir() and not any(self.path.iterdir()):
                self.path.rmdir()

    def _file(self, span: range) -> Path:
        return self.path / f"{span.start:012d}-{span.stop:012d}.zip"

    def _read(self, span: range, member: str) -> bytes:
        try:
            with zipfile.ZipFile(self._file(span)) as archive:
                return archive.read(member)
        except Exception as error:  # zipfile raises many unrelated types on a damaged header.
            raise RunError(f"Cannot read {self._file(span)}: {error}. Give the same command to redo it.") from error


def _encode(table: pa.Table) -> bytes:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, table.schema, options=pa.ipc.IpcWriteOptions(compression="zstd")) as writer:
        writer.write_table(table.combine_chunks())
    return sink.getvalue().to_pybytes()
