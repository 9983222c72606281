"""The promise of the run format: it is documented, and a run of format 1 opens in every later release.

format-1/ is a real run on scikit-image's photographs, with its paths made relative. Never write it again.
"""

import re
import shutil
from pathlib import Path

import pytest

import auditor
from auditor.api.reports import rebuild_report
from auditor.engine import chair_counts, reference_scores
from auditor.engine.job import REFERENCES
from auditor.store import Manifest, Review
from auditor.store.schema import CAPTIONS, CLAIMS, PROBES

HERE = Path(__file__).parent


@pytest.mark.parametrize(
    ("section", "names"),
    [
        ("manifest.json", Manifest.model_fields),
        ("captions.parquet", [*CAPTIONS.names, *chair_counts.COLUMNS, *reference_scores.COLUMNS, REFERENCES]),
        ("claims.parquet", CLAIMS.names),
        ("probes.parquet", PROBES.names),
        ("reviews.jsonl", Review.model_fields),
    ],
)
def test_the_manual_describes_every_column_and_no_other(section, names):
    text = (HERE.parents[1] / "docs/run-folder.md").read_text().split(f"## {section}\n")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\|([^|]*)\|", text, re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(names)
