"""Count claims. A number is the count of all such things in the image only if the caption names no more of them."""

from collections import Counter
from collections.abc import Iterator
from typing import Literal

from auditor.claims.drafts import Draft, Firsts
from auditor.claims.lexicon import is_mass, number_word, plural, singular
from auditor.claims.scene import Mention, Scene
from auditor.claims.tokens import Word, joined
from auditor.claims.vocabulary import noun_is
from auditor.records import Claim

Bound = Literal["exactly", "at least", "at most", "about"]
_BOUNDS: dict[str, Bound] = {"exactly": "exactly", "at least": "at least", "at most": "at most", "about": "about"}


def count_claims(scene: Scene, firsts: Firsts) -> Iterator[Draft]:
    introduced = [mention for mention in firsts if _adds_more(mention)]
    by_thing = Counter(firsts[mention] for mention in introduced)
    by_label = Counter(mention.noun.label for mention in introduced)
    owned = {
        link.target
        for link in scene.links
        if link.predicate == "have" and link.source.real and not noun_is(link.source.noun.subject, "scenes")
    }
    for mention, first in firsts.items():
        number = _number(mention)
        if number is None or mention.imagined:
            continue
        noun = mention.noun
        named = by_label[noun.label] if noun.label and not noun.narrower else by_thing[first]
        more = named > _adds_more(mention) and not _is_total(mention, first)
        bound = _BOUNDS[number.form]
        if more or _is_some(mention) or (mention in owned and noun_is(noun.subject, "body")):
            bound = "at least"
        if bound != "at least" or (int(number.lemma) > 1 and number.form in ("exactly", "at least", "about")):
            yield _draft(mention, first, number, bound)


def _number(mention: Mention) -> Word | None:
    phrase = mention.phrase
    if phrase.number is None or not phrase.number.lemma:
        both = [word for word in phrase.determiners if word.text == "both"]
        return joined(both, "NUM", "2", "exactly") if both and phrase.nouns and mention.noun.plural else None
    # "A 747 jet" and "a 1950 car" have no count.
    agrees = phrase.number.lemma == "1" or not phrase.has("a", "an") or mention.noun.word.text != mention.noun.subject
    return phrase.number if agrees and int(phrase.number.lemma) < 1000 else None


def _adds_more(mention: Mention) -> bool:
    """Whether a mention brings in things of its own, and does not point back."""
    phrase = mention.phrase
    return mention.source is None and (not phrase.definite or phrase.has("other")) and not mention.imagined


def _is_total(mention: Mention, first: Mention) -> bool:
    return mention.phrase.total or (mention is first and mention.phrase.definite)


def _is_some(mention: Mention) -> bool:
    phrase = mention.phrase
    some = phrase.partial or phrase.has("other", "another", "more", "additional") or phrase.unit is not None
    return some or mention.noun.topic is not None


def _draft(mention: Mention, first: Mention, number: Word, bound: Bound) -> Draft:
    subject, value, unit = first.noun.subject, int(number.lemma), mention.phrase.unit
    if unit is not None:
        things = f"{plural(singular(unit.text))} of {subject}"
    else:
        things = (
            subject
            if value == 1
            else f"{subject}s"
            if is_mass(subject) and subject != mention.noun.word.text
            else plural(subject)
        )
    claim = Claim(
        "count", subject, "count", str(value), False, mention.hedged, *number.span,
        plural=value > 1, bound=bound, statement=f"{number_word(value)} {things}",
    )  # fmt: skip
    return Draft(claim, first)
