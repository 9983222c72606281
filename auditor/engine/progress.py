"""What a run tells its caller as it goes."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal


@dataclass(frozen=True)
class Progress:
    """Where a run stands. The counts are of captions, and are 0 until the input has been read."""

    stage: Literal["reading", "auditing", "finishing"] = "reading"
    done: int = 0
    total: int = 0
    resumed: int = 0
    """How many of `done` an earlier attempt had saved."""
    device: str = ""


class Tracker:
    def __init__(self, listener: Callable[[Progress], None] | None) -> None:
        self._listener = listener
        self._now = Progress()

    def set(self, **changes: Any) -> None:
        self._now = replace(self._now, **changes)
        if self._listener:
            self._listener(self._now)

    def advance(self, captions: int) -> None:
        self.set(done=self._now.done + captions)
