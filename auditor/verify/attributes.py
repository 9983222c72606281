"""Is the thing like that? Colours and places in the frame have evidence of their own; the judge answers the rest."""

from auditor.verify import colors, geometry
from auditor.verify.case import Asking, Case, Finding
from auditor.verify.judging import judged


def verify(case: Case) -> Asking[Finding]:
    if case.claim.predicate == "position":
        return _placed(case)
    if case.claim.predicate == "color" and colors.basic(case.claim.value):
        return (yield from colors.verify(case))
    return (yield from judged(case, "attribute"))


def _placed(case: Case) -> Finding:
    claim = case.claim
    found = case.candidates(claim.about)
    fits = [(fit, i.box) for i in found if (fit := geometry.in_frame(i.box, claim.value or "")) is not None]
    if not fits:
        reason = f"The detector has no box for the {claim.subject}, so its place is not known."
        return Finding("direction", {"fit": 0.0}, reason, inconclusive=True)
    fit, box = max(fits)
    reason = f"{'The' if fit > 0 else 'No'} {claim.subject} is found at the {claim.value} of the image."
    return Finding("direction", {"fit": fit}, reason, box)
