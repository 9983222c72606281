"""The flags of each command that writes a run folder."""

from pathlib import Path
from typing import Annotated

import typer

MAX_FAILED_RATE = 0.05


def _share(value: float) -> float:
    if not 0 <= value <= 1:
        raise typer.BadParameter("it must be from 0 to 1")
    return value


Out = Annotated[Path | None, typer.Option(metavar="DIR", help="The run folder. By default one under reports/.")]
Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the run in that folder. Its reviews are kept.")]
MaxFailedRate = Annotated[
    float, typer.Option(metavar="SHARE", callback=_share, help="End with exit code 3 if more of the rows fail.")
]
