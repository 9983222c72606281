"""Files to `Sample`s, and the one image loader."""

from auditor.inputs.opening import open_input
from auditor.inputs.options import InputOptions
from auditor.inputs.samples import Input
from auditor.inputs.survey import Survey

__all__ = ["Input", "InputOptions", "Survey", "open_input"]
