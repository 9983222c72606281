"""The output of OpenAI's Batch API, from its chat completions or its responses endpoint."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from auditor.config import Limits
from auditor.inputs import columns
from auditor.inputs.options import InputOptions
from auditor.inputs.shapes.questions import joined
from auditor.inputs.table import Reading, Record, Table, clip


def matches(table: Table) -> bool:
    responses = table.values("response")
    nested = all(isinstance(response, dict) for response in responses)
    return "custom_id" in table.names and "response" in table.names and nested


def read(table: Table, options: InputOptions, limits: Limits) -> Reading:
    flat = replace(table, records=lambda: map(_flatten, table.records()))
    caption = columns.caption_column(flat, options, "content")
    row_id = columns.id_column(flat, options, "custom_id")
    if options.questions:
        return Reading(joined(flat, "custom_id", options, limits), caption, "image", row_id)
    return Reading(flat, caption, columns.named(options.image_column or "custom_id", flat), row_id)


def _flatten(record: Record) -> Record:
    if not record.fields:
        return record
    body = _at(record.fields, "response", "body")
    choices = _list(_at(body, "choices"))
    texts = [_text(_at(choice, "message", "content")) for choice in choices] or [_text(list(_output(body)))]
    fields = {
        "custom_id": record.fields.get("custom_id"),
        "content": texts,
        "model": _at(body, "model"),
        "finish_reason": _at(choices[0], "finish_reason") if choices else _at(body, "incomplete_details", "reason"),
    }
    return Record(record.place, fields, record.error or _failure(record.fields, body, fields["finish_reason"]))


def _failure(fields: dict[str, Any], body: Any, finish_reason: Any) -> str | None:
    if error := fields.get("error") or _at(body, "error"):
        return f"the request failed: {clip(str(_at(error, 'message') or error), 300)}"
    if (status := _at(fields, "response", "status_code")) not in (None, 200):
        return f"the request failed with status {clip(str(status))}"
    parts = [*(_at(choice, "message") for choice in _list(_at(body, "choices"))), *_output(body)]
    if refusal := next(filter(None, (_at(part, "refusal") for part in parts)), None):
        return f"the model refused: {clip(str(refusal), 300)}"
    return "the answer was stopped by the content filter" if finish_reason == "content_filter" else None


def _output(body: Any) -> Iterator[Any]:
    """The parts of a response's messages, without its reasoning."""
    for item in _list(_at(body, "output")):
        if _at(item, "type") == "message":
            yield from _list(_at(item, "content"))


def _text(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return "".join(text for part in content if isinstance(text := _at(part, "text"), str))


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def _list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []
