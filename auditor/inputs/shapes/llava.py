"""LLaVA's answer files. The image is named only in the question file."""

from auditor.config import Limits
from auditor.errors import InputError
from auditor.inputs import columns
from auditor.inputs.options import InputOptions
from auditor.inputs.shapes.questions import joined
from auditor.inputs.table import Reading, Table


def matches(table: Table) -> bool:
    return {"question_id", "text"} <= set(map(columns.normal, table.names)) and not columns.image_candidates(table)


def read(table: Table, options: InputOptions, limits: Limits) -> Reading:
    caption = columns.caption_column(table, options, "text")
    key = columns.named("question_id", table)
    row_id = columns.id_column(table, options, key)
    if options.questions:
        return Reading(joined(table, key, options, limits), caption, "image", row_id)
    if options.need_images and not options.image_column:
        raise InputError(
            f"{table.name} holds LLaVA answers, which do not name their images. Give the question file with "
            f"--questions or, if {key} is the image's id, pass --image-column {key}."
        )
    return Reading(table, caption, columns.image_column(table, options), row_id)
