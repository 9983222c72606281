"""report.html: one file with no script and no request, of a size that does not grow with the run."""

import json
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from auditor.report import charts, examples, gate, guards
from auditor.report.groups import MIN_IMAGES, Group
from auditor.report.highlights import MIN_PROBES, worst_captions
from auditor.report.measures import MEASURES
from auditor.report.outcome import STATUS_WORDS
from auditor.report.pairing import flattened
from auditor.report.tally import Tally
from auditor.report.text import shorten, visible
from auditor.report.worse import lead_metrics

WORST_CAPTIONS = 20
VALUE_CHARS = 2000


def render(tally: Tally, summary: dict[str, Any], slice_rows: Sequence[charts.Figure], config: Path | None) -> str:
    folder, whole, columns = tally.folder, Group(tally), summary["slice_columns"]
    missed = summary["flagged_despite_references"] or {"captions": []}
    kinds = charts.kind_rows(whole, summary["metrics"])
    return (
        _environment()
        .get_template("report.html")
        .render(
            **summary,
            name=folder.path.resolve().name,
            source=PurePath(folder.manifest.source).name,
            manifest=folder.manifest,
            gate=gate.configured(tally, config),
            doubts=[doubt.detail for doubt in guards.of_captions(whole)],
            kinds=kinds,
            kind_axis=charts.Axis.holding(MEASURES["claim_rate"], [row["rate"] for row in kinds]),
            charts=charts.slice_charts(slice_rows, lead_metrics(tally), summary["worse_slices"]),
            worst=examples.cards(folder, worst_captions(tally, WORST_CAPTIONS), columns),
            missed=examples.cards(folder, [caption["id"] for caption in missed["captions"]], columns),
            probes=charts.probe_rows(whole),
            failures=examples.failures(tally),
            signed=[(key, _plain(value)) for key, value in flattened(summary["signature"])][:200],
        )
    )


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("auditor.report"),
        autoescape=True,
        undefined=StrictUndefined,
        finalize=_as_text,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"shorten": lambda value, length: shorten(str(value), length), "thousands": "{:,}".format}
    environment.globals |= {
        "measures": MEASURES,
        "status_words": STATUS_WORDS,
        "min_images": MIN_IMAGES,
        "min_probes": MIN_PROBES,
    }
    return environment


def _as_text(value: object) -> object:
    """Every value on the page, but for an embedded picture, is bounded and has its control characters spelt out."""
    if not isinstance(value, str) or isinstance(value, Markup):
        return value
    return visible(shorten(value.replace("\r\n", "\n"), VALUE_CHARS), keep="\n\t")


def _plain(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
