import errno
import json
import os
import shutil
from pathlib import Path

import pytest

from auditor import audit, load_run
from auditor.errors import InputError, ModelError, RunError, UsageError
from auditor.store import Review, RunFolder
from auditor.store.lock import locked
from auditor.store.parts import PARTS
from tests.engine.scripted import assert_same_run, listing


def interrupt(scene, at="c7", **options):
    scene.fault("interrupt", at)
    with pytest.raises(KeyboardInterrupt):
        audit(scene.file, out=scene.out, **options)
    scene.batches()


def test_an_interrupted_run_is_marked_and_resumes_with_only_the_rest(scene):
    whole = audit(scene.file)
    interrupt(scene)
    with pytest.raises(RunError, match="unfinished"):
        load_run(scene.out)
    assert_same_run(audit(scene.file, out=scene.out), whole)
    assert scene.audited() == scene.ids[6:]


def test_a_damaged_part_is_audited_again(scene):
    whole = audit(scene.file)
    interrupt(scene)
    first, _, third = sorted((scene.out / PARTS).iterdir())
    data = bytearray(first.read_bytes())
    data[len(data) // 2] ^= 1
    first.write_bytes(data)
    third.write_bytes(b"")
    assert_same_run(audit(scene.file, out=scene.out), whole)
    assert scene.audited() == scene.ids[:2] + scene.ids[4:]


def test_a_death_before_any_change_to_the_folder_leaves_a_whole_run_or_one_that_resumes(scene, monkeypatch):
    del scene.rows[4:]
    scene.write()
    old = audit(scene.file, out=scene.out)
    old.folder.add_review(Review(caption_id="c1", label="accurate"))
    scene.rows[1]["caption"] = "A red one."
    scene.write()
    moments = []

    def noting(change):
        def changed(path, *args, **options):
            if scene.out in path.parents and path.exists():
                moments.append(shutil.copytree(scene.out, scene.folder / f"moment-{len(moments)}"))
            return change(path, *args, **options)

        return changed

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink"):
            patch.setattr(Path, name, noting(getattr(Path, name)))
        whole = audit(scene.file, out=scene.out, overwrite=True)
    assert len(moments) > 15
    for moment in moments:
        if RunFolder(moment).manifest.finished:
            found = load_run(moment)
            is_new = found.manifest["input_hash"] == whole.manifest["input_hash"]
            assert found.summary["counts"]["flagged"] == found.captions["verdict"].eq("flagged").sum() == 2 - is_new
        resumed = audit(scene.file, out=moment, overwrite=True)
        assert_same_run(resumed, whole)
        assert listing(moment).keys() == listing(scene.out).keys()
        assert len(resumed.folder.reviews()) == 1


def test_a_disk_that_fills_at_any_write_gives_a_message_and_a_run_that_resumes(scene, monkeypatch):
    del scene.rows[4:]
    scene.write()
    writes, room = 0, 1000

    def sync(_file):
        nonlocal writes
        writes += 1
        if writes > room:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", sync)
    whole = audit(scene.file)
    assert writes >= 10
    for limit in range(writes):
        out, writes, room = scene.folder / f"full-{limit}", 0, limit
        with pytest.raises(RunError, match="No space left"):
            audit(scene.file, out=out)
        assert not limit or not RunFolder(out).manifest.finished
        room = 1000
        assert_same_run(audit(scene.file, out=out), whole)


def test_the_same_call_on_a_finished_run_changes_nothing(scene):
    audit(scene.file, out=scene.out)
    before, _ = listing(scene.out), scene.batches()
    os.utime(scene.folder / "red.png", (0, 0))
    assert len(audit(scene.file, out=scene.out, batch_size=3, cache=False, offline=True).captions) == 14
    assert listing(scene.out) == before
    assert not scene.audited()


def test_other_slices_or_a_deleted_report_need_no_new_audit(scene):
    audit(scene.file, out=scene.out)
    scene.batches()
    assert "model,image_size" in audit(scene.file, out=scene.out, slices="model,image_size").summary["slice_columns"]
    (scene.out / "summary.json").unlink()
    assert "model,image_size" in audit(scene.file, out=scene.out).summary["slice_columns"]
    assert not scene.audited()


def test_a_finished_run_that_lost_a_table_is_refused_until_overwritten(scene):
    audit(scene.file, out=scene.out)
    (scene.out / "claims.parquet").unlink()
    with pytest.raises(InputError, match="--overwrite"):
        audit(scene.file, out=scene.out)
    assert len(audit(scene.file, out=scene.out, overwrite=True).claims) == 19


def edit_caption(scene):
    scene.rows[-1]["caption"] = "A blue square."
    scene.write()


CHANGES = {
    "caption": (edit_caption, "the input"),
    "image of the same size": (lambda scene: scene.paint("green.png", "navy"), "the images"),
    "setting": (lambda scene: {"seed": 1}, r"seed \(0, now 1\)"),
    "size limit": (lambda scene: {"limits": {"caption_chars": 500}}, "caption_chars"),
    "model": (lambda scene: scene.sign(precision="bf16"), "precision"),
    "availability": (lambda scene: scene.sign(unavailable={"clipscore": "No weights."}), "unavailable"),
    "limit": (lambda scene: {"limit": 9}, "--limit"),
    "shard": (lambda scene: {"shard": "1/2"}, "--shard"),
    "references": (lambda scene: {"references": "model"}, "the references"),
}


@pytest.mark.parametrize("finished", [False, True])
@pytest.mark.parametrize("change", CHANGES)
def test_a_change_is_never_mixed_into_a_run(scene, change, finished):
    if finished:
        audit(scene.file, out=scene.out)
    else:
        interrupt(scene)
    make, message = CHANGES[change]
    before, options = listing(scene.out), make(scene) or {}
    with pytest.raises(UsageError, match=f"{message}.*--overwrite"):
        audit(scene.file, out=scene.out, **options)
    assert listing(scene.out) == before


def test_overwrite_drops_the_parts_of_another_run_and_resumes_its_own(scene):
    interrupt(scene, "c11")
    scene.paint("green.png", "navy")
    interrupt(scene, "c7", overwrite=True)
    run = audit(scene.file, out=scene.out, overwrite=True)
    assert scene.audited() == scene.ids[6:]
    assert_same_run(run, audit(scene.file))


def test_a_run_that_saved_nothing_does_not_stand_in_the_way(scene):
    scene.fault("model", "c1")
    with pytest.raises(ModelError):
        audit(scene.file, out=scene.out, judge="misspelt")
    assert not RunFolder(scene.out).manifest.finished
    assert len(audit(scene.file, out=scene.out).captions) == 14


def test_overwrite_keeps_foreign_files_and_reviews_and_sets_stale_ones_aside(scene):
    folder = audit(scene.file, out=scene.out).folder
    for name in ("c1", "c3", "c14"):
        folder.add_review(Review(caption_id=name, label="accurate"))
    (scene.out / PARTS).mkdir()
    mine = [scene.out / "notes.txt", scene.out / "mine.parquet", scene.out / PARTS / "mine.zip"]
    for path in mine:
        path.write_text("mine")
    edit_caption(scene)
    scene.paint("red.png", "maroon")
    folder = audit(scene.file, out=scene.out, overwrite=True).folder
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert [review.caption_id for review in folder.reviews()] == ["c3"]
    assert [review.caption_id for review in folder.stale_reviews()] == ["c1", "c14"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("summary.json", "{}", "would replace its summary.json"),
        ("manifest.json", '{"name": "a web app"}', "not written by auditor"),
        ("manifest.json", json.dumps({"format_version": 99}), "run format 99"),
    ],
)
def test_even_overwrite_leaves_a_folder_that_is_not_ours(scene, name, content, message):
    scene.out.mkdir()
    (scene.out / name).write_text(content)
    with pytest.raises(UsageError, match=message):
        audit(scene.file, out=scene.out, overwrite=True)
    assert [(path.name, path.read_text()) for path in scene.out.iterdir()] == [(name, content)]


def test_a_run_does_not_replace_its_own_input(scene):
    audit(scene.file, out=scene.out)
    with pytest.raises(UsageError, match="its own input"):
        audit(scene.out / "captions.parquet", images=scene.folder, out=scene.out, overwrite=True)


def test_a_second_writer_is_refused(scene):
    interrupt(scene)
    before = listing(scene.out)
    with locked(scene.out), pytest.raises(RunError, match="Another auditor process"):
        audit(scene.file, out=scene.out, overwrite=True, seed=5)
    assert listing(scene.out) == before
