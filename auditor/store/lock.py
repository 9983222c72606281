"""One writer to a run folder at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from auditor.errors import RunError
from auditor.store.atomic import storing

LOCK = ".auditor-lock"


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold the folder, or refuse at once. The system frees the lock when its holder dies, however it dies."""
    lock = FileLock(folder / LOCK)
    with storing(folder / LOCK):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise RunError(f"Another auditor process is writing to {folder}. Wait for it, or stop it.") from None
    try:
        yield
    finally:
        lock.release()
