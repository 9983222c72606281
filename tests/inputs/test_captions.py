import pytest

from auditor.config import Limits
from auditor.inputs.captions import caption_text, note

LONG = (
    "A man stands in a kitchen with white cabinets and a tiled floor. He holds a knife over a wooden board that is "
    "covered with sliced vegetables. Behind him a window looks out over a small garden with two trees. "
)


@pytest.mark.parametrize(
    "caption",
    [
        "a dog on a beach",
        "A dog runs. It is brown",
        "a crowd looks on",
        "a dog with a ball to play with",
        "a block with the letter a",
        "a bottle of vitamin A",
        'A sign reads "Stop"',
        "a very very very big dog",
        "a red car, a blue car, a green car and a white car",
        LONG + "The objects are:\n- a knife\n- a board of pale oak wood with a handle",
        LONG,
    ],
)
def test_an_ordinary_caption_has_no_note(caption):
    assert note(caption) is None


@pytest.mark.parametrize(
    "caption",
    [
        "A man holding a",
        "a dog standing next to ",
        "A table with plates, cups,",
        "A dog runs. The",
        "A dog runs. A cat is",
        LONG + "On the counter there are several bowls that hold flour, sugar and some small yel",
    ],
)
def test_a_caption_that_stops_midway_is_cut_off(caption):
    assert note(caption) == "cut off"


@pytest.mark.parametrize(
    "caption",
    [
        "a dog dog dog dog",
        "a table with a cup and a cup and a cup and a",
        "The sky is blue. A dog runs. The sky is blue.",
        "A cat. A cat. A cat.",
    ],
)
def test_a_loop_is_noted(caption):
    assert note(caption) == "repeats"


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("null", "null"),
        ("<think>A cat?</think> A dog.", "A dog."),
        ("A cat?</think><answer>A dog.</answer>", "A dog."),
        ("x" * 20_000, "x" * 20_000),
    ],
    ids=range(4),
)
def test_the_caption_in_a_cell(cell, text):
    assert caption_text(cell, Limits()) == (text, None)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        (" \n\u200b", "empty"),
        ([], "empty"),
        ({"text": "A dog."}, "not text"),
        ("<think>A cat, or", "all reasoning"),
        ("<think>A cat.</think>", "all reasoning"),
        ("Failed to obtain answer via API. Timeout", "no answer"),
        ("x" * 20_001, "caption_chars"),
    ],
    ids=range(7),
)
def test_a_cell_with_no_caption_says_why(cell, cause):
    assert cause in caption_text(cell, Limits())[1]
