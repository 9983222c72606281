import pytest

from auditor.errors import InputError
from auditor.inputs.instances import load_instances
from auditor.inputs.references import in_cell, load_references
from tests.inputs.builders import jsonl, opened, write

COCO_42 = "COCO_val2014_000000000042.jpg"
TEXTS = ("A dog.", "A pup.")
IMAGES = [{"id": 7, "file_name": "COCO_val2014_000000000007.jpg"}, {"id": 42, "file_name": COCO_42}]
CAPTIONS = [{"image_id": 7, "caption": "A cat."}, *({"image_id": 42, "caption": text} for text in TEXTS)]
INSTANCES = {
    "images": IMAGES,
    "annotations": [{"image_id": 42, "category_id": number} for number in (18, 18, 1)],
    "categories": [{"id": 1, "name": "person"}, {"id": 18, "name": "dog"}],
}
FORMS = {
    "coco.json": {"images": IMAGES, "annotations": CAPTIONS},
    "ids-only.json": {"images": [{"id": 7}, {"id": 42}], "annotations": CAPTIONS},
    "list.json": CAPTIONS,
    "karpathy.json": {
        "images": [{"filepath": "val2014", "filename": COCO_42, "sentences": [{"raw": t} for t in TEXTS]}]
    },
    "map.json": {"7": "A cat.", "42": TEXTS},
    "rows.jsonl": jsonl([{"image": "images/000000000042.jpg", "references": TEXTS, "boxes": {}}]),
    "rows.csv": "image_id,reference\n42,A dog.\n7,A cat.\n42,A pup.\n",
}


def source(folder, *images, **columns):
    rows = [{"image": image, "caption": "An animal.", **columns} for image in images]
    return opened(write(folder / "t.jsonl", jsonl(rows)), need_images=False)


def joined(folder, images, content, load=load_references, name="joined.json"):
    captions = source(folder, *images)
    found = load(write(folder / name, content), captions)
    return [found.of(sample) for sample in captions.samples()]


@pytest.mark.parametrize("name", FORMS)
def test_every_form_joins_to_every_spelling_of_an_image(tmp_path, name):
    assert joined(tmp_path, [42, COCO_42, "val2017/000000000042.jpg"], FORMS[name], name=name) == [TEXTS] * 3


def test_an_id_is_joined_through_the_list_of_images(tmp_path):
    annotations = {
        "images": [{"id": 7, "file_name": "x.jpg"}, {"id": 42, "file_name": "7.jpg"}],
        "annotations": CAPTIONS,
    }
    assert joined(tmp_path, [7, "7.jpg"], annotations) == [("A cat.",), TEXTS]


def test_paths_join_on_their_common_end(tmp_path):
    content = {"cats/1.jpg": "A cat.", "dogs/1.jpg": "A dog.", "b": "A bee."}
    assert joined(tmp_path, ["data/dogs/1.jpg", "x/b.png"], content) == [("A dog.",), ("A bee.",)]


@pytest.mark.parametrize(
    ("images", "content", "message"),
    [
        (["a.jpg", "b.jpg", "c.jpg"], {"a": "A.", "b": []}, "2 of the 3 images.*'b.jpg', 'c.jpg'"),
        (["cats/1.jpg"], {"dogs/1.jpg": "A."}, "nothing in.*named like 'dogs/1.jpg'"),
        (["1.jpg"], {"cats/1.jpg": "A.", "dogs/1.jpg": "B."}, "could be any of"),
        (["cats/a.jpg", "dogs/a.jpg"], {"a": "A."}, "could be any of the images"),
        (["cats/1.jpg", "dogs/1.jpg"], {"1": "A."}, "could be any of the images"),
        (["a.jpg"], '{"image": "a.jpg", "references": ["A."]}\n{"image": ', "line 2"),
        ([42], INSTANCES, "one of references"),
    ],
)
def test_a_join_that_is_not_certain_is_refused(tmp_path, images, content, message):
    with pytest.raises(InputError, match=message):
        joined(tmp_path, images, content)


def test_references_in_a_column(tmp_path):
    captions = source(tmp_path, "a.jpg", Refs=TEXTS, blank=[])
    assert load_references("refs", captions).of(next(captions.samples())) == TEXTS
    with pytest.raises(InputError, match="no reference in 'blank': '1'"):
        load_references("blank", captions)
    with pytest.raises(InputError, match=r"neither a file nor a column.*'Refs'"):
        load_references("gold", captions)


@pytest.mark.parametrize(
    ("cell", "texts"),
    [
        ("A dog, a cat.", ("A dog, a cat.",)),
        ("[A dog]", ("[A dog]",)),
        ("['A dog.', \"It's a pup.\"]", ("A dog.", "It's a pup.")),
        ("['A dog.'\n 'A pup.']", TEXTS),
        (None, ()),
    ],
)
def test_lists_as_programs_write_them_in_a_cell(cell, texts):
    assert in_cell(cell) == texts


def test_the_fingerprint_follows_the_file(tmp_path):
    captions = source(tmp_path, "a.jpg")
    one, other = (load_references(write(tmp_path / "r.json", {"a": text}), captions) for text in TEXTS)
    assert one.fingerprint != other.fingerprint


def test_instances_tell_an_empty_image_from_an_unknown_one(tmp_path):
    assert joined(tmp_path, [COCO_42, 7], INSTANCES, load_instances) == [{"dog", "person"}, set()]
    with pytest.raises(InputError, match=r"nothing in joined\.json: '8'"):
        joined(tmp_path, [42, 8], INSTANCES, load_instances)


def test_instances_as_boxes(tmp_path):
    rows = jsonl([{"image": "a.jpg", "boxes": {"dog": [[0, 0, 1, 1]], "cat": []}}, {"image": "b.jpg", "boxes": {}}])
    assert joined(tmp_path, ["a.jpg", "b.jpg"], rows, load_instances) == [{"dog"}, set()]


@pytest.mark.parametrize(
    ("content", "message"),
    [(FORMS["coco.json"], "not its captions"), (INSTANCES | {"categories": [{"id": 1, "name": "x"}]}, "category_id")],
)
def test_a_file_that_is_not_instances_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        joined(tmp_path, [42], content, load_instances)
