import numpy as np
import pytest

from auditor.models.cache import EvidenceCache
from auditor.models.device import Device
from auditor.models.words import Words


@pytest.fixture(scope="module")
def words():
    return Words(Device())


def test_near_synonyms_are_near_and_case_plays_no_part(words):
    sofa, shouted, couch, giraffe = words.vectors(["sofa", "SOFA", "couch", "giraffe"])
    assert sofa @ shouted == pytest.approx(1, abs=1e-6)
    assert sofa @ couch > sofa @ giraffe + 0.3


def test_any_text_has_a_vector(words):
    assert np.linalg.norm(words.vectors(["", "\ud83d", "x" * 5000]), axis=1) == pytest.approx([1, 1, 1], abs=1e-5)
    assert words.vectors([]).shape == (0, 384)


def test_batch_mates_change_nothing_and_a_cached_phrase_loads_no_model(words, tmp_path, monkeypatch):
    first = Words(Device(), EvidenceCache(tmp_path)).vectors(["a man riding a brown horse", "dog"])
    np.testing.assert_allclose(first[1], words.vectors(["dog"])[0], atol=1e-5)
    monkeypatch.setattr("auditor.models.hub.locate", None)
    assert (Words(Device(), EvidenceCache(tmp_path)).vectors(["dog"])[0] == first[1]).all()
