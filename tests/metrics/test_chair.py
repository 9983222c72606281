import pytest

from auditor.metrics.chair import Synonyms, against_truth

NAMES = Synonyms.from_text(
    "person, baby, passenger, man\ndog,  puppy \nhot dog\nelephant\ntrain\ntie, bow\ntoilet\nchair, seat\n\n"
    "plate\norange\nbus\nskis\nwine glass\noven, stove top oven\n"
)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Two Dogs, a puppy and a man's hot dogs.", ["dog", "dog", "person", "hot dog"]),
        ("It is hot, dog lovers say.", ["dog"]),
        ("A baby elephant and a baby.", ["elephant", "person"]),
        ("A passenger train on train tracks", ["train"]),
        ("a bow tie at home plate", ["tie"]),
        ("a toilet with its seat up", ["toilet"]),
        ("a seat", ["chair"]),
        ("no people in an orange shirt", ["person", "orange"]),
        ("a bus, two buses, a ski and wine glasses", ["bus", "bus", "skis", "wine glass"]),
        ("a stove top oven", ["oven"]),
        ("a dog-shaped cake", []),
    ],
)
def test_words_are_matched_as_the_original_does(text, expected):
    assert [mention.label for mention in NAMES.mentions(text)] == expected


def test_a_mention_has_its_span():
    assert NAMES.mentions("Two hot dogs")[0].span == (4, 12)


def test_another_label_set_may_name_what_coco_blocks():
    assert Synonyms.from_text("railway, train track").mentions("train tracks")[0].label == "railway"


def test_repeats_count_as_mentions_but_not_for_recall():
    assert against_truth(["dog", "dog", "cat", "cat", "bus"], {"dog", "tie", "bed"}) == (5, 3, 3, 1)


def test_the_published_list(shared):
    names = Synonyms.from_text((shared / "parity" / "chair" / "synonyms.txt").read_text())
    found = names.mentions("A woman on a motor bike passes a fire hydrant and two knives.")
    assert [mention.label for mention in found] == ["person", "motorcycle", "fire hydrant", "knife"]
