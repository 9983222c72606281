"""The first page, where no run was named."""

from contextlib import suppress
from pathlib import PurePath
from typing import Any

from auditor.errors import AuditorError
from auditor.store import RunFolder

from .library import Library
from .markup import put
from .place import Place


def show(library: Library, runs: dict[str, RunFolder]) -> None:
    put("frame.runs", [_line(name, folder) for name, folder in runs.items()], str(library.home.absolute()))


def _line(name: str, folder: RunFolder) -> dict[str, Any]:
    manifest, rate = folder.manifest, None
    with suppress(AuditorError):
        rate = folder.summary["metrics"].get("hallucination_rate")
    return {
        "name": name,
        "link": Place({"run": name}).to("overview"),
        "manifest": manifest,
        "source": PurePath(manifest.source).name,
        "started": manifest.started[:16].replace("T", " "),
        "rate": rate,
    }
