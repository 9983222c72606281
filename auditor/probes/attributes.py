"""Another colour, material or pattern, the opposite of an adjective, and two attributes swapped."""

import re
from collections.abc import Iterator
from dataclasses import replace

from auditor.claims import lexicon
from auditor.probes import families
from auditor.probes.foils import PlacedFoil, Target
from auditor.probes.rewriting import Change, substitute
from auditor.records import Claim, Edit

_LIVING = frozenset(
    {"person", "bird", "cat", "dog", "horse", "sheep", "cow", "elephant", "bear", "zebra", "giraffe"},
)


def foils(target: Target) -> Iterator[PlacedFoil]:
    """Swaps come first: a value that the image shows elsewhere is the hardest rival."""
    values = _rival_values(target)
    for partner in _partners(target, values):
        value = str(partner.value)
        changes = [*target.in_place(target.text[partner.start : partner.end].lower())]
        changes.append(Change(partner.start, partner.end, target.words.lower()))
        yield _foil(target, "swap_attributes", value, changes)
    said = {claim.value for claim in target.parsed.claims if claim.kind == "attribute"}
    for value in values:
        if value not in said:
            yield _foil(target, "attribute", value, target.in_place(_as_worded(target, value)))


def _foil(target: Target, edit: Edit, value: str, changes: list[Change]) -> PlacedFoil:
    claim = target.claim
    statement = substitute(claim.statement, [str(claim.value), target.words], value)
    changed = replace(claim, value=value, predicate=lexicon.attribute_predicate(value), statement=statement)
    return target.foil(edit, changed, (str(claim.value), value), changes)


def _rival_values(target: Target) -> list[str]:
    claim = target.claim
    own = _known_parts(claim)
    if not own:
        return []
    said = [part for sibling in [claim, *target.siblings("attribute")] for part in _known_parts(sibling)]
    living = claim.about is not None and target.parsed.claims[claim.about].label in _LIVING
    if living and families.knows("living", own[-1]) and own[-1] != "little":
        return families.rival_words("living", own[-1], said)
    return families.rival_words("attributes", "old" if own[-1] == "elderly" else own[-1], said)


def _known_parts(claim: Claim) -> list[str]:
    """The value if it is listed, or else the colours in it: "dark blue", "red-and-white", "bluish-green"."""
    value = (claim.value or "").lower()
    if families.knows("attributes", value) or families.knows("living", value):
        return [value]
    colours = lexicon.ATTRIBUTES["color"] if claim.predicate == "color" else ()
    return [part for part in re.split(r"[ /-]", value) if part in colours and families.knows("attributes", part)]


def _partners(target: Target, values: list[str]) -> Iterator[Claim]:
    """The attributes of other things that are rivals of this one."""
    claim = target.claim
    for other in target.parsed.claims:
        same_sort = other.kind == "attribute" and other.predicate == claim.predicate and not other.negated
        if same_sort and other.subject != claim.subject and (parts := _known_parts(other)):
            synonyms = (member.words for member in families.members("attributes", (_known_parts(claim) or [""])[-1]))
            if any(parts[-1] in words and words[0] in values for words in synonyms):
                yield other


def _as_worded(target: Target, value: str) -> str:
    """ "Made of wood", not "made of wooden"."""
    after_preposition = re.search(r"\b(of|from)\s+$", target.text[: target.claim.start][-8:], re.IGNORECASE)
    ends_phrase = re.match(r"\s*($|[^\w\s])", target.text[target.claim.end :])
    return "wood" if value == "wooden" and after_preposition and ends_phrase else value
