"""Writes that leave either the old file or the whole new one, whenever the process dies."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from auditor.errors import RunError

_PARTIAL = ".auditor-partial-"


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which takes the place of `path` once the block ends without an error."""
    partial = path.with_name(_PARTIAL + secrets.token_hex(8))
    try:
        with storing(path):
            with partial.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
    finally:
        with suppress(OSError):
            partial.unlink()


def write_text(path: Path, text: str) -> None:
    with replacing(path) as file:
        file.write(text.encode("utf-8", "backslashreplace"))


@contextmanager
def storing(path: Path) -> Iterator[None]:
    """Turn a full disk, or any other refusal to write, into a message that names the file."""
    try:
        yield
    except OSError as error:
        raise RunError(f"Cannot write {path}: {error.strerror or error}.") from error


def remove_partial_files(folder: Path) -> None:
    """Delete what a killed writer left behind."""
    for path in folder.glob(_PARTIAL + "*"):
        path.unlink(missing_ok=True)
