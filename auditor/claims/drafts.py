"""Claims before they have their place in a caption's list, and the step that gives it to them."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace

from auditor.claims.scene import Mention
from auditor.records import KINDS, Claim

Firsts = dict[Mention, Mention]
"""For each mention of a thing that is claimed to be there, the first mention of that thing."""


@dataclass(frozen=True, slots=True)
class Draft:
    claim: Claim
    about: Mention | None = None
    """The first mention of the subject. For an object claim, its own."""
    other: Mention | None = None
    choice: Hashable = None
    """Shared by the alternatives of one "or"."""


def number(drafts: Iterable[Draft]) -> tuple[Claim, ...]:
    """Orders the claims by their spans, keeps the first of each fact, and turns references into indices."""
    facts: dict[Hashable, Draft] = {}
    for draft in sorted(drafts, key=lambda draft: (draft.claim.start, draft.claim.end, KINDS.index(draft.claim.kind))):
        facts.setdefault(_fact(draft), draft)
    kept = list(facts.values())
    objects = {draft.about: index for index, draft in enumerate(kept) if draft.claim.kind == "object"}
    choices: dict[Hashable, list[int]] = {}
    for index, draft in enumerate(kept):
        choices.setdefault(draft.choice, []).append(index)
    return tuple(
        replace(
            draft.claim,
            about=objects.get(draft.about) if draft.claim.kind != "object" else None,
            other=objects.get(draft.other),
            either=choices[draft.choice][0] if draft.choice is not None and len(choices[draft.choice]) > 1 else None,
        )
        for draft in kept
    )


def _fact(draft: Draft) -> Hashable:
    claim = draft.claim
    if claim.kind == "object":
        return claim.statement if claim.negated else draft.about
    # "Playing tennis" and "playing golf" have one verb.
    detail = claim.statement.rpartition(" ")[2] if claim.kind == "action" else ""
    return claim.kind, claim.subject, claim.predicate, (claim.value or "").lower(), claim.negated, detail
