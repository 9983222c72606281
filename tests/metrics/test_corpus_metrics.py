import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auditor.metrics import bleu, cider
from auditor.metrics.corpus import Corpus
from auditor.metrics.rouge import rouge_l
from tests.metrics import plain_references as plain

STEMS = {"dog": "dog", "dogs": "dog", "running": "run", "the": "the"}
texts = st.lists(st.sampled_from(list(STEMS)), max_size=9)
images = st.lists(
    st.tuples(st.lists(texts, min_size=1, max_size=3), st.lists(texts, min_size=1, max_size=3)), min_size=1, max_size=4
)
seeded = settings(derandomize=True, max_examples=40, deadline=None)


def rows_of(drawn):
    return [(key, caption, references) for key, (captions, references) in enumerate(drawn) for caption in captions]


def corpus_of(rows):
    keys, captions, references = zip(*rows, strict=True)
    return Corpus.of([" ".join(c) for c in captions], [[" ".join(r) for r in group] for group in references], keys)


@seeded
@given(images)
def test_bleu_matches_the_plain_version_by_caption_and_pooled(drawn):
    rows = rows_of(drawn)
    _, captions, references = zip(*rows, strict=True)
    counts = bleu.bleu_counts(corpus_of(rows))
    pooled = [plain.bleu(captions, references, order) for order in range(1, 5)]
    np.testing.assert_allclose(bleu.bleu(counts.sum().to_frame().T).iloc[0], pooled)
    each = [[plain.bleu([caption], [group], order) for order in range(1, 5)] for _, caption, group in rows]
    np.testing.assert_allclose(bleu.bleu(counts), each)


@seeded
@given(texts, st.lists(texts, min_size=1, max_size=3))
def test_rouge_matches_the_plain_version(caption, references):
    assert rouge_l(caption, references) == pytest.approx(plain.rouge_l(caption, references))


@seeded
@given(images)
def test_both_ciders_match_the_plain_version(drawn):
    def stems(group):
        return [[STEMS[word] for word in text] for text in group]

    rows, everything = rows_of(drawn), [references for _, references in drawn]
    expected = [plain.cider(caption, group, everything, guarded=True) for _, caption, group in rows]
    np.testing.assert_allclose(cider.cider_d(corpus_of(rows)), expected, atol=1e-12)
    expected = [plain.cider(*stems([c]), stems(group), list(map(stems, everything)), False) for _, c, group in rows]
    np.testing.assert_allclose(cider.cider(corpus_of(rows)), expected, atol=1e-12)


def test_a_tie_in_length_goes_to_the_shorter_reference():
    assert bleu.bleu_counts(Corpus.of(["x x x"], [["x x x x", "x x"]], [0]))["bleu_reference_length"][0] == 2


def test_a_long_run_is_scored_in_pieces_with_the_same_result(monkeypatch):
    corpus = Corpus.of(["a dog", "a cat sits", "a dog runs"], [["a dog sits"], ["the cat", "a cat"], ["a dog"]], "abc")
    whole = bleu.bleu_counts(corpus), cider.cider_d(corpus)
    monkeypatch.setattr("auditor.metrics.corpus._CAPTIONS_AT_ONCE", 2)
    assert bleu.bleu_counts(corpus).equals(whole[0])
    assert cider.cider_d(corpus).tolist() == whole[1].tolist()
