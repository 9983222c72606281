"""What a caption has said so far: the things that it mentions, and what it says of them."""

from dataclasses import dataclass, field, replace

from auditor.claims.nouns import Noun, read_noun
from auditor.claims.phrases import NounPhrase
from auditor.claims.tokens import Word
from auditor.claims.vocabulary import noun_is
from auditor.records import Span

_REACH = 40
"""How many mentions back a pronoun can point."""


@dataclass(slots=True, eq=False)
class Mention:
    noun: Noun
    phrase: NounPhrase
    negated: bool = False
    hedged: bool = False
    imagined: bool = False
    choice: int | None = None
    """Shared by the alternatives of one "or"."""
    source: "Mention | None" = None
    """For "one of them" or "another": the mention that has the noun."""
    topical: bool = False
    """Whether it was the subject of a clause."""

    @property
    def real(self) -> bool:
        return self.noun.role == "thing" and not self.imagined and not (self.source and not self.source.real)


@dataclass(slots=True)
class Link:
    """A relation or, with no target, an action."""

    source: Mention
    target: Mention | None
    predicate: str
    wording: str
    span: Span
    negated: bool = False
    hedged: bool = False
    choice: int | None = None


@dataclass(slots=True)
class Description:
    """Adjectives, or a place in the frame, said of a mention after its noun."""

    mention: Mention
    words: list[Word]
    negated: bool = False
    hedged: bool = False
    imagined: bool = False


@dataclass(slots=True)
class Remark:
    """Quoted text, with the topic "reads", or something that pixels cannot establish."""

    mention: Mention | None
    topic: str
    span: Span
    negated: bool = False
    hedged: bool = False


@dataclass(slots=True)
class Scene:
    mentions: list[Mention] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    descriptions: list[Description] = field(default_factory=list)
    remarks: list[Remark] = field(default_factory=list)
    pair: list[Mention] = field(default_factory=list)
    """The latest subject, where it was "a man and a woman"."""

    def mention(self, phrase: NounPhrase, avoid: list[Mention]) -> list[Mention]:
        """What a phrase refers to. A pronoun does not point at `avoid`, the other end of its own relation."""
        if phrase.nouns:
            self.mentions.append(Mention(read_noun(phrase), phrase))
            return self.mentions[-1:]
        if phrase.pronoun and phrase.pronoun.text != "others" and not phrase.partial:
            return self.antecedents(phrase.pronoun, avoid) or self._unnamed_person(phrase, phrase.pronoun)
        if phrase.has("no") and phrase.number:
            return self._add_person(phrase, phrase.number)
        if phrase.has("this", "that", "neither", "either") or phrase.possessive:
            return []
        return self._some_of(phrase)

    def antecedents(self, pronoun: Word, avoid: list[Mention]) -> list[Mention]:
        if pronoun.text in ("they", "them", "their") and self.pair and not set(self.pair) & set(avoid):
            return self.pair
        fitting = [found for found in self._recent() if found not in avoid and _agrees(pronoun.text, found)]
        return ([found for found in fitting[:4] if found.topical] or fitting)[:1]

    def _recent(self) -> list[Mention]:
        return [found for found in self.mentions[: -_REACH - 1 : -1] if found.real and not found.negated]

    def _unnamed_person(self, phrase: NounPhrase, pronoun: Word) -> list[Mention]:
        return self._add_person(phrase, pronoun) if pronoun.text in ("he", "she") else []

    def _add_person(self, phrase: NounPhrase, word: Word) -> list[Mention]:
        self.mentions.append(Mention(Noun("person", word, label="person"), phrase))
        return self.mentions[-1:]

    def _some_of(self, phrase: NounPhrase) -> list[Mention]:
        recent = [found for found in self._recent() if found.source is None]
        several = [found for found in recent if found.noun.plural or found.phrase.number]
        source = next(iter([found for found in several[:3] if found.topical] or several), None)
        if source is None and phrase.has("another", "other"):
            source = next((found for found in recent if found.topical), None)
        if source is None:
            return []
        many = phrase.number.lemma != "1" if phrase.number else not phrase.has("another", "the", "a", "each")
        phrase.partial = True
        noun = replace(source.noun, plural=many, modifiers=phrase.modifiers, topic=None)
        self.mentions.append(Mention(noun, phrase, source=source))
        return self.mentions[-1:]


def _agrees(pronoun: str, mention: Mention) -> bool:
    noun = mention.noun
    if pronoun in ("they", "them", "their"):
        return noun.plural or (noun.person and pronoun != "them") or noun.subject in ("couple", "crowd")
    if pronoun in ("it", "its"):
        return not noun.plural and not noun.person
    other = {"he": "female", "him": "female", "his": "female", "she": "male", "her": "male"}.get(pronoun)
    return other is not None and noun.animate and not noun.plural and not noun_is(noun.word.text, other)
