import json

import pyarrow.parquet as pq
import pytest

from auditor.errors import InputError, RunError
from auditor.store import RunFolder, list_runs, tables
from auditor.store.atomic import replacing
from auditor.store.columns import stored_names
from tests.store.builders import caption, claim, write_run


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "ROW_GROUP", 4)
    return write_run(tmp_path / "run", [caption(claim(), claim("unsupported", "sofa"), claim()) for _ in range(5)])


def test_one_captions_claims_are_found_across_row_groups(folder):
    assert pq.ParquetFile(folder.path / "claims.parquet").num_row_groups == 4
    found = folder.rows_of("claims", ["5", "2", "absent"], ["caption_id", "claim"]).to_pydict()
    assert found == {"caption_id": ["2"] * 3 + ["5"] * 3, "claim": [0, 1, 2] * 2}
    assert folder.rows_of("probes", ["1"]).num_rows == 0


def test_pieces_of_any_size_make_even_row_groups(folder):
    whole = folder.table("claims")
    folder.write_table("claims", whole.schema, [whole[:1], whole[1:1], whole[1:11], whole[11:]])
    assert [piece.num_rows for piece in folder.batches("claims")] == [4, 4, 4, 3]
    assert folder.table("claims") == whole
    assert folder.table("claims", ["subject"], [("verdict", "==", "unsupported")]).to_pydict() == {
        "subject": ["sofa"] * 5
    }


def test_an_unfinished_run_opens_and_gives_no_table(folder):
    folder.write_manifest(status="unfinished")
    with pytest.raises(RunError, match="unfinished"):
        RunFolder(folder.path).table("captions")


def test_a_damaged_table_or_a_missing_column_is_named(folder):
    (folder.path / "claims.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"claims\.parquet"):
        folder.table("claims")
    with pytest.raises(InputError, match="no column 'colour'"):
        folder.table("captions", ["colour"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"format_version": 2}', "run format 2.*Upgrade"),
        ('{"format_version": 1, "status": "done"}', "damaged: status"),
        ('{"format_ver', "damaged"),
        ("[]", "not a run folder"),
    ],
)
def test_a_manifest_that_cannot_be_used_says_why(tmp_path, text, message):
    (tmp_path / "manifest.json").write_text(text)
    with pytest.raises(InputError, match=message):
        RunFolder(tmp_path)


def test_a_field_added_by_a_later_release_does_no_harm(folder):
    path = folder.path / "manifest.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | {"new": 1}))
    assert RunFolder(folder.path).manifest == folder.manifest


def test_runs_are_listed_newest_first_without_what_is_no_run(tmp_path):
    for name, day in (("b", 1), ("a", 2), ("c", 3)):
        write_run(tmp_path / name, [caption()], started=f"2026-01-0{day}T00:00:00+00:00")
    (tmp_path / "c" / "manifest.json").write_text("{}")
    assert [run.path.name for run in list_runs(tmp_path)] == ["a", "b"]
    assert list_runs(tmp_path / "absent") == []


def test_a_write_that_fails_leaves_the_old_file_alone(tmp_path):
    path = tmp_path / "summary.json"
    path.write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert [(found, found.read_text()) for found in tmp_path.iterdir()] == [(path, "old")]


def test_a_clashing_name_takes_no_other_columns_place():
    found = stored_names(["risk", "input_risk", "row", "model"], {"risk", "row"})
    assert found == {"risk": "input_input_risk", "input_risk": "input_risk", "row": "input_row", "model": "model"}
