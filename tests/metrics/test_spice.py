import math

import pytest

from auditor.metrics.spice import facts, spice
from auditor.records import Claim


def claim(kind, subject, predicate=None, value=None, negated=False):
    return Claim(kind, subject, predicate, value, negated, False, 0, 1)


def test_f1_overall_and_by_kind():
    caption = {("dog",), ("ball",), ("dog", "red"), ("dog", "near", "ball")}
    references = {("dog",), ("ball",), ("lawn",), ("dog", "brown"), ("dog", "near", "ball"), ("dog", "on", "lawn")}
    precision, recall = 3 / 4, 3 / 6
    assert spice(caption, references) == pytest.approx((2 * precision * recall / (precision + recall), 4 / 5, 0, 2 / 3))


def test_a_kind_that_neither_side_has_is_not_a_zero():
    assert spice({("dog",)}, {("dog",)}) == pytest.approx((1, 1, math.nan, math.nan), nan_ok=True)


def test_tuples():
    claims = [
        claim("object", "sofa"),
        claim("object", "woman"),
        claim("object", "dog", negated=True),
        claim("count", "sofa", "count", "2"),
        claim("relation", "woman", "on", "sofa"),
        claim("context", "woman", "is", "happy"),
    ]
    assert facts(claims) == {("couch",), ("woman",), ("not dog",), ("couch", "2"), ("woman", "on", "couch")}
