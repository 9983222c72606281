from itertools import count, islice

import pytest

from auditor.config import Settings
from auditor.engine.batches import MOST_BYTES, batch_size, cut
from auditor.records import ImageSource, Sample


def sample(image, caption="A dog.", data=None):
    return Sample("id", ImageSource(image, data=data), caption)


def spans(samples, size):
    return [(span.start, span.stop) for span, _ in cut(enumerate(samples), size)]


def test_the_neighbouring_rows_of_an_image_stay_together():
    assert spans(map(sample, "aaabbccccd"), 2) == [(0, 5), (5, 10)]


def test_an_image_with_too_much_text_is_divided():
    assert spans([sample("a", "x" * 500)] * 7, 2) == [(0, 3), (3, 7)]


def test_images_held_in_memory_end_a_batch():
    data = bytes(MOST_BYTES // 2)
    assert spans([sample(name, data=data) for name in "abc"], 100) == [(0, 2), (2, 3)]


def test_a_batch_does_not_reach_over_saved_rows():
    entries = [(position, sample("a")) for position in (0, 1, 5, 6)]
    assert [span for span, _ in cut(entries, 100)] == [range(2), range(5, 7)]


def test_the_input_is_read_as_it_is_needed():
    endless = ((position, sample(str(position))) for position in count())
    assert [len(samples) for _, samples in islice(cut(endless, 3), 2)] == [3, 3]


@pytest.mark.parametrize(
    ("settings", "device", "size"),
    [
        ({}, "cpu", 4),
        ({}, "cuda:1", 512),
        ({"judge": "a/larger-one"}, "cpu", 1),
        ({"metrics": ["clipscore"]}, "cpu", 32),
        ({"batch_size": 16}, "cpu", 16),
    ],
)
def test_the_size_follows_the_device_and_the_work(settings, device, size):
    assert batch_size(Settings(**settings), device, 2) == size
