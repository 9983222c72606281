"""What a page is given to draw."""

from dataclasses import dataclass

from auditor.store import RunFolder

from .pictures import Album
from .place import Place
from .runs import OpenRun


@dataclass(frozen=True)
class Visit:
    place: Place
    run: OpenRun
    album: Album
    others: dict[str, RunFolder]
    """The finished runs that this one can be compared with."""
