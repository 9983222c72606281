"""Taking an output folder: begin a run there, go on with the one that is there, or refuse."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from auditor.engine.identity import changes
from auditor.errors import UsageError
from auditor.store import Manifest, RunFolder
from auditor.store.atomic import remove_partial_files, storing
from auditor.store.folder import RESULTS
from auditor.store.lock import LOCK, locked
from auditor.store.manifest import MANIFEST
from auditor.store.parts import Parts

_MOST_CHANGES = 5


@contextmanager
def holding(out: Path) -> Iterator[RunFolder | None]:
    """Lock the folder, and give the run that is already in it."""
    _existing(out)  # Before the lock too, which would leave its file in a folder that is not ours.
    new = not out.exists()
    with storing(out):
        out.mkdir(parents=True, exist_ok=True)
    with locked(out):
        try:
            with storing(out):
                remove_partial_files(out)
            yield _existing(out)
        finally:
            if new and not (out / MANIFEST).exists():
                with suppress(OSError):
                    (out / LOCK).unlink(missing_ok=True)
                    out.rmdir()


def _existing(out: Path) -> RunFolder | None:
    if out.exists() and not out.is_dir():
        raise UsageError(f"--out names a folder for the run, and {out} is a file.")
    if (out / MANIFEST).exists():
        return RunFolder(out)
    for name in RESULTS:
        if (out / name).exists():
            raise UsageError(f"{out} is not a run folder, and a run would replace its {name}. Choose another --out.")
    return None


def take(
    out: Path, old: RunFolder | None, new: Manifest, overwrite: bool, same_images: Callable[[RunFolder], bool]
) -> RunFolder:
    """The run to go on with, which may be finished. `same_images` checks the images of the rows that it has saved."""
    parts = Parts(out)
    if old is not None and not old.manifest.finished:
        parts.drop_damaged()
    if old is None or (overwrite if old.manifest.finished else not parts.spans()):
        return begin(out, new)
    found = changes(old.manifest, new)
    if old.manifest.shard != new.shard:
        found.append("--shard")
    if not found and not same_images(old):
        found.append("the images")
    if not found:
        return old
    # An interrupted --overwrite is resumed like any other run, since "the same command" has that flag in it.
    if overwrite:
        return begin(out, new)
    raise UsageError(refusal(old, f"What differs: {'; '.join(found[:_MOST_CHANGES])}."))


def refusal(old: RunFolder, why: str) -> str:
    state = "a finished" if old.manifest.finished else "an unfinished"
    return f"{old.path} holds {state} run. {why} Choose another --out, or pass --overwrite, which keeps the reviews."


def begin(out: Path, manifest: Manifest) -> RunFolder:
    """Start afresh. In this order, no moment has old parts under the new manifest, or a finished run half deleted."""
    Parts(out).clear()
    folder = RunFolder(out, manifest)
    folder.write_manifest()
    remove_results(out)
    return folder


def remove_results(out: Path) -> None:
    with storing(out):
        for name in RESULTS:
            (out / name).unlink(missing_ok=True)
