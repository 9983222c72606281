"""`auditor report`: write a run's report again."""

from pathlib import Path
from typing import Annotated

import typer

from auditor.errors import UsageError


def command(
    run: Annotated[Path, typer.Argument(help="The run folder.")],
    slices: Annotated[
        list[str] | None,
        typer.Option("--slice", metavar="COLUMN", help="Slice by this column, or by two as A,B. Repeatable."),
    ] = None,
    thresholds: Annotated[
        list[str] | None,
        typer.Option(
            "--threshold",
            metavar="KIND=LOW[,HIGH]",
            help="Call claims of this kind unsupported below LOW and supported from HIGH. "
            "This rewrites the run's verdicts and signature. Repeatable.",
        ),
    ] = None,
    config: Annotated[
        Path | None, typer.Option(help="Gate rules to show the result of. By default auditor.toml, or pyproject.toml.")
    ] = None,
) -> None:
    """Write a run's report again, with other slices or thresholds. It needs no model."""
    from rich.console import Console

    from auditor.api import reports

    summary = reports.rebuild_report(run, slices or None, dict(map(_threshold, thresholds or ())), config)
    Console().print(reports.view(summary))
    print(f"Wrote {run / 'report.html'}")


def _threshold(text: str) -> tuple[str, dict[str, float]]:
    kind, _, numbers = text.partition("=")
    try:
        values = [float(number) for number in numbers.split(",", 1)]
    except ValueError:
        raise UsageError(
            f"--threshold takes KIND=LOW or KIND=LOW,HIGH, such as object=0.2, and got {text!r}."
        ) from None
    return kind.strip(), dict(zip(("unsupported", "supported"), values, strict=False))
