"""Inputs that are several files: imagefolders, tar shards and sidecars."""

import pytest

from auditor.errors import InputError
from tests.inputs.builders import BLUE, GREEN, jsonl, opened, png, put_images, read, stored_colour, tar, triples, write

SHARD = {"0001.png": png(GREEN), "0002.txt": b"Blue.\n", "0001.txt": b"Green.", "0002.png": png(BLUE)}


def test_an_imagefolder_is_read_from_its_folder_or_its_file(tmp_path):
    put_images(tmp_path, "train/1.png", "test/1.png")
    write(tmp_path / "train/metadata.jsonl", jsonl([{"file_name": "1.png", "text": "A dog."}]))
    file = write(tmp_path / "test/metadata.csv", "file_name,text\n1.png,A cat.\n")
    assert triples(tmp_path) == [("1", "test/1.png", "A cat."), ("2", "train/1.png", "A dog.")]
    assert triples(tmp_path, split="train") == [("1", "train/1.png", "A dog.")]
    assert triples(file) == [("1", "1.png", "A cat.")]
    assert opened(file).describe()["shape"] == opened(tmp_path).describe()["shape"] == "imagefolder"


@pytest.mark.parametrize("name", ["s.tar", "s.tar.gz"])
def test_a_shard_is_read_in_place_in_any_order(tmp_path, name):
    members = SHARD | {"0002.json": b'{"caption": "Other.", "width": 8}', "._0001.png": b"metadata"}
    samples = read(write(tmp_path / name, tar(members)))
    assert [(s.id, s.caption, stored_colour(s)) for s in samples] == [
        ("0001", "Green.", GREEN),
        ("0002", "Blue.", BLUE),
    ]
    assert samples[1].columns["width"] == 8
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_a_folder_of_shards_with_captions_in_json(tmp_path):
    for key in ("01", "02"):
        write(tmp_path / f"{key}.tar", tar({f"{key}.png": png(), f"{key}.json": b'{"caption": "A square."}'}))
    write(tmp_path / "01.parquet", b"an index")
    assert triples(tmp_path) == [("01", "01.png", "A square."), ("02", "02.png", "A square.")]


def test_an_incomplete_sample_of_a_shard_fails(tmp_path):
    members = {"1.png": png(), "2.txt": b"A.", "3.png": png(), "3.txt": b"A.", "3.json": b"{"}
    errors = [sample.error for sample in read(write(tmp_path / "s.tar", tar(members)))]
    assert errors[:2] == ["the caption is empty", "the row has no image"]
    assert ".json file cannot be read" in errors[2]


@pytest.mark.parametrize("end", [530, 1024, 1100, 2048, 3600])
def test_a_cut_off_shard_never_reads_as_a_shorter_one(tmp_path, end):
    with pytest.raises(InputError, match="cut-off"):
        read(write(tmp_path / "s.tar", tar(SHARD)[:end]))


def test_sidecars(tmp_path):
    put_images(tmp_path, "a.png", "b.v2.png", "bare.png", "sub/a.png", "twin.jpg", "twin.png")
    texts = {"a": "A café.\r\n", "b.v2.png": "1girl, solo, long_hair", "sub/a": "A cat.", "twin": "A.", "lost": "A."}
    for name, text in (texts | {"README": "About."}).items():
        write(tmp_path / f"{name}.txt", text.encode("utf-16"))
    samples = {sample.image.name: sample for sample in read(tmp_path)}
    assert {name: (s.caption, s.columns["style"]) for name, s in samples.items() if not s.error} == {
        "a.png": ("A café.", "prose"),
        "b.v2.png": ("1girl, solo, long_hair", "tags"),
        "sub/a.png": ("A cat.", "prose"),
    }
    causes = {"bare.png": "no caption file", "lost": "not found", "twin.jpg": "one stem", "twin.png": "one stem"}
    assert len(samples) == 7
    assert all(cause in samples[name].error for name, cause in causes.items())


def test_two_kinds_of_sidecar_need_the_flag(tmp_path):
    put_images(tmp_path, "a.png")
    write(tmp_path / "a.txt", "dog, grass, sun")
    write(tmp_path / "a.caption", "A dog.")
    with pytest.raises(InputError, match="--caption-column"):
        read(tmp_path)
    assert triples(tmp_path, caption_column="caption") == [("1", "a.png", "A dog.")]
