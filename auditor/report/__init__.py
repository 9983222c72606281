"""Slices, intervals, comparison, the gate and the HTML report, from a run folder alone."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from auditor.report.writing import write_report

__all__ = ["write_report"]


def __getattr__(name: str) -> Any:
    # On first use, so that importing `report.text` costs nothing.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from auditor.report.writing import write_report

    return write_report
