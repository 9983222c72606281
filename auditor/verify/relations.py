"""Are the two things so related? Their boxes settle left, right, above and below, and inform the judge on the rest."""

from itertools import product

from auditor.records import Box
from auditor.verify import geometry
from auditor.verify.case import Asking, Case, Finding, Margin
from auditor.verify.detections import Instance, union
from auditor.verify.judging import judged

_OPPOSITES = {"left of": "right of", "right of": "left of", "above": "below", "below": "above"}


def verify(case: Case) -> Asking[Finding]:
    claim = case.claim
    if direction := geometry.direction(claim.predicate or ""):
        return (yield from _directed(case, direction))
    test = geometry.contact(claim.predicate or "")
    best = test and _best_pair(test, case.found(claim.about), case.found(claim.other))
    return (yield from judged(case, "relation", fit=best[0] if best else 0.0))


def _directed(case: Case, direction: str) -> Asking[Finding]:
    claim, opposite = case.claim, _OPPOSITES[direction]
    ends = case.candidates(claim.about), case.candidates(claim.other)
    best, rival = (_best_pair(geometry.DIRECTIONS[name], *ends) for name in (direction, opposite))
    if best is None or rival is None:
        if direction in ("above", "below"):
            return (yield from judged(case, "relation", fit=0.0))
        # The judge cannot tell left from right.
        reason = f"Left and right need a box for both the {claim.subject} and the {claim.value}."
        return Finding("direction", {"fit": 0.0}, reason, case.region(), inconclusive=True)
    fit, box = best
    reason = f"The {claim.subject} is found {direction if fit > 0 else opposite} the {claim.value}."
    margin = Margin("relation", direction, opposite, "detector", fit - rival[0])
    return Finding("direction", {"fit": fit}, reason, box, (margin,), opposite if fit < 0 else None)


def _best_pair(test: geometry.Fit, first: list[Instance], second: list[Instance]) -> tuple[float, Box] | None:
    """With several of a thing, the relation holds if it does for any pair."""
    return max(
        ((test(a.box, b.box), union(a.box, b.box)) for a, b in product(first, second) if a is not b), default=None
    )
