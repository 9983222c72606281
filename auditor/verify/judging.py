"""The judge's evidence, which every kind of claim draws on."""

from dataclasses import replace

from auditor.models.picture import BLANK
from auditor.probes import rivals
from auditor.verify import maps, questions
from auditor.verify.case import Asking, Case, Finding, Margin

DOUBT = 1.0
"""The judge's log-odds below which a claim is in doubt, and worth more questions."""
CLEAR_WIN = 0.5
"""By how much a rival must beat a claim to be named as the likelier one."""


def impression(case: Case) -> Asking[dict[str, float]]:
    """The judge's log-odds for the claim, and how much the image raises the likelihood of the claim's words."""
    picture, asks = case.scene.picture, [(case.scene.picture, questions.holds(case.claim))]
    if case.effort.likelihood:
        words = questions.says(case.parsed, case.claim)
        asks += [(picture, words), (BLANK, words)]
    judge, *likelihoods = yield asks
    features = {"judge": judge}
    if likelihoods:
        # Only the difference is evidence. The likelihood alone mostly says how fluent the caption is.
        features["lift"] = clip(likelihoods[0] - likelihoods[1], -4, 6)
    if case.effort.second_look:
        [again] = (yield [(picture, questions.holds(case.claim, "holds_again"))]) if judge < DOUBT else [judge]
        features["reworded"] = again - judge
    return features


def contested(case: Case, finding: Finding, doubt: float = DOUBT) -> Asking[Finding]:
    """The finding with the claim set against its rivals, if the judge doubts it. `margin` is 0 unless one wins."""
    if not case.effort.rivals:
        return finding
    own, seen = finding.features["judge"], case.scene.detections.seen - {case.claim.label}
    foils = rivals(case.parsed, case.index, seen, 0, case.effort.rivals) if own < doubt else []
    answers = (yield [(case.scene.picture, questions.holds(foil.claim)) for foil in foils]) if foils else []
    margins = tuple(
        Margin(foil.edit, foil.original, foil.replacement, "judge", own - answer)
        for foil, answer in zip(foils, answers, strict=True)
    )
    least = min((margin.margin for margin in margins), default=0.0)
    # A rival that the judge does not believe in either is no correction.
    winner = next((m.foil for m in margins if m.margin == least < -CLEAR_WIN and own - least > 0), None)
    features = {**finding.features, "margin": clip(least, -4, 0)}
    return replace(
        finding, features=features, margins=finding.margins + margins, alternative=finding.alternative or winner
    )


def judged(case: Case, scorer: str, **more: float) -> Asking[Finding]:
    """A claim that rests on the judge, on its heatmap, and on whatever `more` adds."""
    thing = case.claim.about
    gain = 0.0 if thing is None else maps.gain(case.maps[case.index], case.maps[thing])
    features = (yield from impression(case)) | {"gain": gain} | more
    return (yield from contested(case, Finding(scorer, features, box=case.region())))


def clip(value: float, low: float, high: float) -> float:
    """Bounds a feature, so that no one number can outvote the rest. NaN stays NaN."""
    return low if value < low else high if value > high else value
