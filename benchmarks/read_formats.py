"""CPU time and peak memory of reading each format, as the file grows. Each reading has a process of its own.

python benchmarks/read_formats.py 100000 1000000
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

FORMATS = ("jsonl", "json", "csv", "parquet")
NAMES = ("id", "image", "caption", "score")


def rows(count: int) -> Iterator[dict[str, object]]:
    for row in range(count):
        cells = f"caption-{row}", f"{row // 5 % 100}.jpg", f"A dog lies on a sofa in room {row}.", row / 7
        yield dict(zip(NAMES, cells, strict=True))


def write(path: Path, count: int) -> None:
    if path.suffix == ".parquet":
        write_parquet(path, count)
        return
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, NAMES)
            writer.writeheader()
            writer.writerows(rows(count))
        elif path.suffix == ".json":
            file.writelines(("," if number else "[") + json.dumps(row) for number, row in enumerate(rows(count)))
            file.write("]")
        else:
            file.writelines(json.dumps(row) + "\n" for row in rows(count))


def write_parquet(path: Path, count: int) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    stream = rows(count)
    batches = iter(lambda: list(islice(stream, 50_000)), [])
    pq.write_table(pa.concat_tables(map(pa.Table.from_pylist, batches)), path)


def measure(path: Path) -> None:
    """Check the file as a whole, then stream its samples, as a run does."""
    from auditor.inputs import open_input

    start = time.process_time()
    count = sum(sample.error is None for sample in open_input(path).samples())
    # getrusage would count the memory of the parent that forked this process.
    peak = int(re.findall(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[0]) / 1024
    print(f"| {path.suffix[1:]} | {count:,} | {time.process_time() - start:.1f} | {peak:.0f} |")


def main(counts: list[int]) -> None:
    print("| Format | Rows | CPU seconds | Peak MiB |\n|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(100):
            Path(scratch, f"{number}.jpg").touch()
        for path, count in ((Path(scratch, f"rows.{form}"), count) for form in FORMATS for count in counts):
            write(path, count)
            subprocess.run([sys.executable, __file__, "--measure", path], check=True)


if __name__ == "__main__":
    if sys.argv[1:2] == ["--measure"]:
        measure(Path(sys.argv[2]))
    else:
        main([int(count) for count in sys.argv[1:]] or [100_000, 1_000_000])
