"""Is the thing doing that? The judge answers, against rival verbs."""

from auditor.verify.case import Asking, Case, Finding
from auditor.verify.judging import judged


def verify(case: Case) -> Asking[Finding]:
    return (yield from judged(case, "action"))
