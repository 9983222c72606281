"""Finds proper names. Capitals mean nothing in a heading, or in a caption that is all capitals."""

from collections.abc import Mapping

from auditor.claims.tokens import Word, at, joined
from auditor.claims.vocabulary import PREPOSITIONS, TAGS, TRAITS, is_listed, is_thing
from auditor.claims.wordlists import words

_TOPICS = {"PERSON": "person", "GPE": "place", "LOC": "place", "FAC": "place", "DATE": "time", "EVENT": "event"}


def capitals_matter(sentence: list[Word]) -> bool:
    plain = [word for word in sentence if word.tag != "QUOTE" and word.text[0].isalpha()]
    if all(word.typed.isupper() for word in plain):
        return False
    capitalised = [word for word in plain if word.typed[0].isupper()]
    small = [word for word in plain if word.typed[0].islower() and word.text not in TAGS | PREPOSITIONS]
    return bool(small) or 2 * sum(is_listed(word.text) for word in capitalised) < len(capitalised)


def may_be_a_name(word: Word) -> bool:
    common = word.text in words("context", "common") or word.text.removesuffix("s") in words("context", "common")
    function = word.text in TAGS or word.text in PREPOSITIONS
    return word.typed.istitle() and not common and not function and word.tag != "QUOTE" or _is_mixed(word.typed)


def _is_mixed(typed: str) -> bool:
    return typed.startswith("Mc") and typed[2:].istitle()


def join_names(sentence: list[Word], entities: Mapping[int, str], capitals: bool) -> list[Word]:
    """`entities` has the recogniser's label for each word that has one, by the word's start."""
    result, index = [], 0
    while index < len(sentence):
        end = index
        while capitals and end < len(sentence) and may_be_a_name(sentence[end]) and sentence[end].tag != "NUM":
            end += 1
        if end > index and _is_name(sentence, index, end, entities):
            result.append(joined(sentence[index:end], "NAME", _topic(sentence[index:end], entities)))
            index = end
            continue
        word = sentence[index]
        known = word.text in words("context", "places") and word.tag != "QUOTE"
        result.append(joined([word], "NAME", "place") if known else word)
        index += 1
    return result


def _is_name(sentence: list[Word], start: int, end: int, entities: Mapping[int, str]) -> bool:
    run = sentence[start:end]
    if is_thing(" ".join(word.text for word in run)) or run[0].text in TRAITS:
        return False
    if at(sentence, start - 1).text in ("named", "called"):
        return True
    recognised = entities.get(run[-1].start) in (*_TOPICS, "ORG")
    opens = at(sentence, start - 1).tag in ("EDGE", "BREAK")
    if all(is_listed(word.text) for word in run):
        return len(run) > 1 and recognised and not opens
    if not opens:
        return True
    return at(sentence, end).text != ":" and run[0].penn.startswith("NNP") and (recognised or len(run) > 1)


def _topic(run: list[Word], entities: Mapping[int, str]) -> str:
    if run[0].text in words("context", "titles"):
        return "person"
    if " ".join(word.text for word in run) in words("context", "places"):
        return "place"
    return _TOPICS.get(entities.get(run[-1].start, ""), "name")
