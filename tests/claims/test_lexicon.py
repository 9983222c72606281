import subprocess
import sys

import pytest

from auditor.claims import lexicon


def test_each_of_the_80_classes_is_its_own_label():
    assert len(lexicon.COCO_CLASSES) == 80
    assert [lexicon.coco_label(name) for name in lexicon.COCO_CLASSES] == list(lexicon.COCO_CLASSES)
    assert not any(map(lexicon.is_narrower, lexicon.COCO_CLASSES))


@pytest.mark.parametrize(
    "pair",
    [
        "dog dogs", "bus buses", "glass glasses", "puppy puppies", "cookie cookies", "tie ties", "vase vases",
        "knife knives", "person people", "fireman firemen", "sheep sheep", "tomato tomatoes", "shoe shoes",
        "bench benches", "menu menus", "taxi taxis", "cactus cacti", "scissors scissors", "grass grass",
    ],
)  # fmt: skip
def test_plural_and_singular(pair):
    one, many = pair.split()
    assert (lexicon.plural(one), lexicon.singular(many), lexicon.singular(one)) == (many, one, one)


@pytest.mark.parametrize(
    ("arguments", "phrase"),
    [
        (("cat", False, "orange"), "an orange cat"),
        (("uniform",), "a uniform"),
        (("suv",), "an suv"),
        (("teddy bear", True, "red"), "red teddy bears"),
        (("grass",), "grass"),
        (("skis",), "skis"),
        (("sky",), "the sky"),
    ],
)
def test_noun_phrase(arguments, phrase):
    assert lexicon.noun_phrase(*arguments) == phrase


def test_gerund():
    verbs = ["run", "ride", "lie", "ski", "see", "play", "sit on", "open", "squat"]
    forms = ["running", "riding", "lying", "skiing", "seeing", "playing", "sitting on", "opening", "squatting"]
    assert [lexicon.gerund(verb) for verb in verbs] == forms


def test_the_lexicon_imports_no_spacy():
    code = "import sys, auditor.claims.lexicon; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
