import pytest

from auditor.errors import InputError, UsageError
from auditor.store import Review
from tests.store.builders import caption, write_run


@pytest.fixture
def folder(tmp_path):
    return write_run(tmp_path, [caption(), caption()])


def labels(reviews):
    return [(review.caption_id, review.kind, review.label) for review in reviews]


def test_the_last_word_on_each_target_counts_and_the_file_only_grows(folder):
    folder.add_review(Review(caption_id="1", label="accurate", random=True))
    first = (folder.path / "reviews.jsonl").read_bytes()
    folder.add_review(Review(caption_id="1", start=2, end=5, kind="object", label="accurate"))
    folder.add_review(Review(caption_id="1", label="hallucinated", note="two\nlines\u2028of é"))
    assert labels(folder.reviews()) == [("1", "object", "accurate"), ("1", None, "hallucinated")]
    assert (folder.reviews()[1].random, folder.reviews()[1].note) == (True, "two\nlines\u2028of é")
    assert (folder.path / "reviews.jsonl").read_bytes().startswith(first)


def test_a_line_torn_at_any_byte_costs_no_other_review(folder):
    path = folder.path / "reviews.jsonl"
    folder.add_review(Review(caption_id="1", label="accurate", note="é"))
    line = path.read_bytes()
    for kept in range(len(line) - 1):
        path.write_bytes(line + line[:kept])
        assert len(folder.reviews()) == 1
    folder.add_review(Review(caption_id="2", label="unsure"))
    assert labels(folder.reviews()) == [("1", None, "accurate"), ("2", None, "unsure")]


@pytest.mark.parametrize("change", [{"text": "A cat."}, {"image_hash": "another"}, {"id": "other"}])
def test_a_review_of_what_has_changed_is_stale_until_it_changes_back(folder, change):
    folder.add_review(Review(caption_id="1", label="accurate"))
    changed = write_run(folder.path, [caption(**change), caption()])
    assert (changed.reviews(), len(changed.stale_reviews())) == ([], 1)
    assert len(write_run(folder.path, [caption()]).reviews()) == 1


def test_a_line_written_by_hand_applies_and_a_wrong_one_is_named(folder):
    path = folder.path / "reviews.jsonl"
    path.write_text('{"caption_id": 2, "label": "hallucinated"}\r\n')
    assert labels(folder.reviews()) == [("2", None, "hallucinated")]
    path.write_text('\n{"caption_id": "2", "label": "bad"}\n')
    with pytest.raises(InputError, match="line 2: label"):
        folder.reviews()


def test_a_review_needs_its_caption(folder):
    with pytest.raises(UsageError, match="no caption with the id '3'"):
        folder.add_review(Review(caption_id="3", label="accurate"))
