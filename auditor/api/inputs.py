"""Reading a file of captions, with no model."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pandas import DataFrame

    from auditor.inputs import Input


def open_input(source: "Path | str | DataFrame", limits: Mapping[str, Any] | None = None, **options: Any) -> "Input":
    """Open a file, a folder or a DataFrame. `options` are the fields of `InputOptions`, `limits` those of `Limits`."""
    from auditor import inputs
    from auditor.config import Limits

    return inputs.open_input(source, inputs.InputOptions.checked(**options), Limits.checked(**(limits or {})))
