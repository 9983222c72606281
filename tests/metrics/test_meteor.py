import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.errors import ModelError
from auditor.metrics.meteor import align, meteor
from auditor.metrics.wordnet import WordNet
from tests.metrics import plain_references as plain


def no_senses(word):
    return ()


@pytest.fixture(scope="module")
def wordnet():
    try:
        return WordNet.find()
    except ModelError as error:
        pytest.skip(str(error))


@pytest.mark.parametrize(
    ("caption", "reference", "expected"),
    [
        ("the cat sat on the mat", "the cat sat on the mat", 1 - 0.5 / 6**3),
        ("on the mat sat the cat", "the cat sat on the mat", 1 - 0.5 * (3 / 6) ** 3),
        ("the cat was sat on the mat", "the cat sat on the mat", 60 / 61 * (1 - 0.5 * (2 / 6) ** 3)),
        ("dogs running", "dog runs", 1 - 0.5 / 2**3),
        ("dog", "cat", 0),
        ("", "cat", 0),
    ],
)
def test_known_scores(caption, reference, expected):
    assert meteor(caption.split(), [["other"], reference.split()], no_senses) == pytest.approx(expected)


words = st.lists(st.sampled_from("bcdef"), max_size=6)


@settings(derandomize=True, max_examples=60, deadline=None)
@given(words, words)
def test_matches_a_search_of_every_alignment_on_short_texts(caption, reference):
    assert meteor(caption, [reference], no_senses) == pytest.approx(plain.meteor(caption, reference))


def test_the_same_word_is_linked_before_the_same_stem():
    assert align(["dogs", "dog"], ["dog"], no_senses) == {(1, 0)}


def test_a_text_stuck_in_a_loop_is_linked_whole():
    assert len(align(["x"] * 200, ["x"] * 150, no_senses)) == 150


def test_synonyms_are_linked_in_any_inflection(wordnet):
    assert align(["sofas", "children", "dog"], ["kid", "cat", "couch"], wordnet.senses) == {(0, 2), (1, 0)}


@pytest.mark.parametrize("zipped", [False, True])
def test_nltk_data_is_read(tmp_path, monkeypatch, zipped):
    files = {name: "" for part in ("noun", "verb", "adj", "adv") for name in (f"index.{part}", f"{part}.exc")}
    files |= {"index.noun": "  1 licence\nblick n 1 1 @ 1 0 007  \ndax n 2 0 2 0 001 007\n", "noun.exc": "daxen dax\n"}
    (tmp_path / "corpora").mkdir()
    with zipfile.ZipFile(tmp_path / "corpora" / "wordnet.zip", "w") as archive:
        for name, text in files.items():
            archive.writestr(f"wordnet/{name}", text)
        if not zipped:
            archive.extractall(tmp_path / "corpora")
            (tmp_path / "corpora" / "wordnet.zip").unlink()
    monkeypatch.setenv("NLTK_DATA", str(tmp_path))
    found = WordNet.find()
    assert (found.senses("blicks"), found.senses("daxen")) == ({"noun007"}, {"noun001", "noun007"})
