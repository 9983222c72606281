"""How a claim of each kind is taken out of its caption."""

from collections.abc import Callable
from dataclasses import dataclass

from auditor.claims.lexicon import singular
from auditor.export import coordination
from auditor.export.pruning import cut, drop
from auditor.export.reviewed import Row
from auditor.export.syntax import SUBJECTS, Word, listed, standing, strike, top, within

_NOUNS = ("NOUN", "PROPN")
_MODIFIERS = ("amod", "compound", "nmod")


@dataclass(frozen=True)
class Draft:
    """A caption under repair."""

    words: list[Word]
    claims: list[Row]

    def words_of(self, span: Row) -> list[Word]:
        return within(self.words, span["start"], span["end"])

    def nouns_of(self, index: int | None) -> list[Word]:
        """The head word of each mention of an object claim."""
        if index is None:
            return []
        phrases = (self.words_of(span) for span in self.claims[index]["mentions"] or [self.claims[index]])
        return [top(phrase) for phrase in phrases if phrase]

    def repeats(self, claim: Row) -> list[list[Word]]:
        """A claim's own words, then the same words wherever they modify its thing again."""
        own, nouns = self.words_of(claim), self.nouns_of(claim["about"])
        typed, found = [word.lower for word in own], [own]
        for place, word in enumerate(self.words):
            again = self.words[place : place + len(own)]
            if own and word.start > claim["start"] and [other.lower for other in again] == typed:
                head = coordination.members(top(again))[0].head
                if head in nouns or (head is not None and set(head.children(*SUBJECTS)) & set(nouns)):
                    found.append(again)
        return [phrase for phrase in found if standing(phrase)]


def remove_object(draft: Draft, claim: Row, reason: str) -> None:
    nouns = draft.nouns_of(claim["claim"])
    for noun in nouns + ([] if claim["negated"] else _unclaimed_namesakes(draft, claim)):
        drop(_hyphenated(noun), reason)
    # What is said of it through a pronoun stands in another sentence.
    for other in draft.claims:
        words = standing(draft.words_of(other)) if claim["claim"] in (other["about"], other["other"]) else []
        if other["kind"] != "object" and words and not any(noun.sentence is words[0].sentence for noun in nouns):
            drop(top(words), reason)


def _unclaimed_namesakes(draft: Draft, claim: Row) -> list[Word]:
    """The same noun where it made no claim, as in "to assist people". The "bus" of "bus stop" is another thing."""
    claimed = [span for other in draft.claims if other["kind"] == "object" for span in other["mentions"] or [other]]
    return [
        word
        for word in draft.words
        if word.pos == "NOUN" and word.dep != "compound" and singular(word.lower) == claim["subject"]
        if not any(span["start"] <= word.start < span["end"] for span in claimed)
    ]


def _hyphenated(word: Word) -> Word:
    """The whole of "book-reading"."""
    after = word.after()
    joined = after is not None and after.text == "-" and after.start == word.end
    return word.head if joined and word.head is not None and word.head.start == after.end else word  # type: ignore


def remove_attribute(draft: Draft, claim: Row, reason: str) -> None:
    for phrase in draft.repeats(claim):
        word = top(standing(phrase))
        first = coordination.members(word)[0]
        if first.dep in _MODIFIERS and word is first and not word.children("conj"):
            cut(word, reason)
        else:
            drop(word, reason)
        strike(phrase, reason)


def remove_count(draft: Draft, claim: Row, reason: str) -> None:
    for phrase in draft.repeats(claim):
        numeral = top(standing(phrase))
        noun = next((noun for noun in draft.nouns_of(claim["about"]) if _is_counted_by(noun, numeral)), None)
        if noun is None:
            drop(numeral.head if numeral.dep == "nummod" and numeral.head else numeral, reason)
        elif numeral.head is noun:
            _uncount(noun, numeral, phrase, reason)
        else:
            _promote(noun, numeral, reason)


def _is_counted_by(noun: Word, numeral: Word) -> bool:
    """ "Two dogs" and "a pair of dogs", but not "two of the dogs"."""
    in_group = noun.head is not None and noun.head.lower == "of" and noun.head.head is numeral
    return bool(noun.shown) and (numeral.head is noun or (in_group and not noun.children("det", "poss")))


def _uncount(noun: Word, numeral: Word, phrase: list[Word], reason: str) -> None:
    articles = [word for word in noun.children("det") if word.lower in ("a", "an")]
    strike([*numeral.subtree(), *phrase, *(articles if noun.is_plural else [])], reason)
    if not noun.is_plural and not noun.children("det", "poss"):
        numeral.reword("a", reason)
    elif noun.head and noun.head.lower == "of" and noun.head.head and noun.head.head.lower in listed("labels"):
        _promote(noun, noun.head.head, reason)


def _promote(noun: Word, group: Word, reason: str) -> None:
    """ "A pair of dogs" becomes "dogs"."""
    strike((word for word in group.subtree() if word.start < noun.subtree()[0].start), reason)
    for child in group.children():
        child.head = noun
    noun.head, noun.dep = group.head, group.dep
    coordination.agree([noun], reason)


def remove_action(draft: Draft, claim: Row, reason: str) -> None:
    for phrase in draft.repeats(claim):
        verb = top(standing(phrase))
        if _only_links_a_place(verb):
            strike([verb, *(word for word in verb.children("advmod") if word.lower.endswith("ly"))], reason)
        else:
            drop(verb, reason)


def _only_links_a_place(verb: Word) -> bool:
    """Whether the phrase holds without its verb: "a man (sitting) on a bench"."""
    after = verb.after()
    placed = after is not None and after.head is verb and after.lower in listed("place_prepositions")
    carried = verb.dep == "acl" or [word.lemma for word in verb.children("aux")] == ["be"]
    return placed and carried and verb.tag == "VBG" and not verb.children("dobj", "conj", "neg")


def remove_relation(draft: Draft, claim: Row, reason: str) -> None:
    ends = set(draft.nouns_of(claim["other"]))
    for phrase in draft.repeats(claim):
        link = top(standing(phrase))
        # Of "sitting on a bench", the sitting is a claim of its own.
        places = [word for word in link.children("prep", "agent") if ends & set(word.subtree())]
        drop(places[0] if link.is_verb and places else link, reason)


def remove_text(draft: Draft, claim: Row, reason: str) -> None:
    phrase = standing(draft.words_of(claim))
    if not phrase:
        return
    word = top(phrase)
    if word.head is not None and word.head.lower in listed("labels"):
        word = word.head
    drop(word, reason)
    strike(phrase, reason)


def remove_identity(draft: Draft, claim: Row, reason: str) -> None:
    """A name, job or kinship becomes "a person". A word that only modifies another is dropped."""
    phrase = standing(draft.words_of(claim))
    if not phrase:
        return
    word = top(phrase)
    person = claim["about"] is not None and draft.claims[claim["about"]]["label"] == "person"
    if person and word.pos in _NOUNS and word.dep not in (*_MODIFIERS, "attr", "appos", "oprd"):
        _anonymise(word, phrase, reason)
    else:
        drop(word, reason)


def _anonymise(noun: Word, phrase: list[Word], reason: str) -> None:
    owners = [word for owner in noun.children("poss", "compound") for word in owner.subtree()]
    strike([word for word in (*phrase, *owners) if word is not noun], reason)
    noun.reword("people" if noun.is_plural else "person", reason)
    if not noun.is_plural and not noun.children("det", "nummod"):
        first = noun.subtree()[0]
        first.reword(f"a {first.shown}", reason)


REMOVALS: dict[str, Callable[[Draft, Row, str], None]] = {
    "object": remove_object,
    "context": remove_identity,
    "text": remove_text,
    "count": remove_count,
    "attribute": remove_attribute,
    "relation": remove_relation,
    "action": remove_action,
}
"""In the order in which they are made: what goes with an object needs no removal of its own."""
