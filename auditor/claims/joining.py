"""Joins runs of words that act as one: set phrases, fixed names, numbers and places in the frame."""

import re
from collections.abc import Callable

from auditor.claims.lexicon import COCO_NOUNS, NUMBERS, singular
from auditor.claims.tokens import Word, at, joined
from auditor.claims.vocabulary import PREPOSITIONS, ROLES, TAGS, TRAITS, is_thing, noun_is
from auditor.claims.wordlists import entries, groups, table, words

Match = tuple[Word, int] | None
"""The joined word, and how many words it stands for."""

_NOUNS = COCO_NOUNS | words("nouns", "fixed") | frozenset(ROLES)
_BOUNDS = groups(table("grammar")["bounds"])
_PARTS = frozenset(entries(table("grammar")["places"]["parts"]))
_PLACE_PREPOSITIONS = frozenset(entries(table("grammar")["places"]["prepositions"]))
_POSITIONS = groups(table("grammar")["places"]["positions"])
_MULTIPLES = {"dozen": 12, "hundred": 100, "thousand": 1000}
_LONGEST = 5


def join(sentence: list[Word]) -> list[Word]:
    for rule in (_number, _set_phrase, _place):
        sentence = _apply(rule, sentence)
    return sentence


def _apply(rule: Callable[[list[Word], int], Match], sentence: list[Word]) -> list[Word]:
    result, index = [], 0
    while index < len(sentence):
        word, length = rule(sentence, index) or (sentence[index], 1)
        result.append(word)
        index += length
    return result


def _set_phrase(sentence: list[Word], index: int) -> Match:
    for length in range(min(_LONGEST, len(sentence) - index), 1, -1):
        run = sentence[index : index + length]
        text = " ".join(word.text for word in run)
        if any(word.tag == "QUOTE" for word in run):
            continue
        if text in PREPOSITIONS and not _is_literal(sentence, index, length):
            return joined(run, "PREP", PREPOSITIONS[text]), length
        if text in TAGS and not (TAGS[text] == "ADV" and _is_literal(sentence, index, length)):
            return joined(run, TAGS[text]), length
        if text in _NOUNS or singular(text) in _NOUNS:
            return joined(run, "NOUN"), length
        if text in TRAITS:
            return joined(run, "ADJ"), length
        if text in words("context", "places"):
            return joined(run, "NAME", "place"), length
    return None


def _is_literal(sentence: list[Word], index: int, length: int) -> bool:
    """Whether the words of a set phrase belong to their neighbours: "in a row of seats", "to the left of"."""
    first, after = sentence[index], at(sentence, index + length)
    if first.text in ("left", "right"):
        return at(sentence, index - 1).text in ("the", "far", "top", "bottom", "upper", "lower")
    ends_in_noun = sentence[index + length - 1].tag == "NOUN" and first.tag == "PREP"
    return ends_in_noun and (after.text == "of" or is_thing(after.text))


def _number(sentence: list[Word], index: int) -> Match:
    """A number with its bound: "at least twenty one", "half a dozen", "two or three"."""
    bound, start = _bound(sentence, index)
    value, end = _value(sentence, start)
    if value is None:
        return None
    if at(sentence, end).text in ("or", "to") and (
        at(sentence, end + 1).text == "more" or _value(sentence, end + 1)[0]
    ):
        bound, end = "at least", max(_value(sentence, end + 1)[1], end + 2)
    if _is_measure(sentence, end):
        end += 1 + (at(sentence, end + 1).text in ("old", "tall", "long", "high", "wide"))
        return joined(sentence[index:end], "ADV"), end - index
    value, bound = {"more": (value + 1, "at least"), "fewer": (value - 1, "at most")}.get(bound, (value, bound))
    return joined(sentence[start:end], "NUM", str(value), bound), end - index


def _bound(sentence: list[Word], index: int) -> tuple[str, int]:
    for length in (3, 2, 1):
        text = " ".join(at(sentence, index + offset).text for offset in range(length))
        # "Sitting around two tables" is a place.
        if text in _BOUNDS and not (text in ("around", "up to") and at(sentence, index - 1).tag in ("VERB", "NOUN")):
            return _BOUNDS[text], index + length
    return "exactly", index


def _value(sentence: list[Word], index: int) -> tuple[int | None, int]:
    first, second, third = (at(sentence, index + offset).text for offset in range(3))
    if at(sentence, index).tag == "QUOTE" or (first, second) == ("one", "another"):
        return None, index
    if {first, second} == {"half", "a"} and third == "dozen":
        return 6, index + 3
    value = _simple_value(first)
    if second in _MULTIPLES and (value or first == "a"):
        return (value or 1) * _MULTIPLES[second], index + 2
    if first in NUMBERS and NUMBERS[first] >= 20 and 0 < NUMBERS.get(second, 0) < 10:
        return NUMBERS[first] + NUMBERS[second], index + 2
    return value, index + 1


def _simple_value(text: str) -> int | None:
    if re.fullmatch(r"[0-9]{1,6}|[0-9]{1,3},[0-9]{3}", text):
        return int(text.replace(",", ""))
    tens, _, ones = text.partition("-")
    if ones:
        return NUMBERS[tens] + NUMBERS[ones] if NUMBERS.get(tens, 0) >= 20 and ones in NUMBERS else None
    return NUMBERS.get(text)


def _is_measure(sentence: list[Word], index: int) -> bool:
    unit, after = at(sentence, index).text, at(sentence, index + 1)
    if unit in ("door", "wheel", "piece", "layer", "lane", "way"):
        return after.tag in ("NOUN", "ADJ") and after.text != "sign"
    if unit in ("foot", "feet"):
        return after.text in ("tall", "long", "high", "wide", "away", "from", "apart", "above")
    return unit in words("grammar", "measures")


def _place(sentence: list[Word], index: int) -> Match:
    """ "On the left of the image" is a place, and "on the left of the dog" a preposition."""
    if sentence[index].text not in _PLACE_PREPOSITIONS:
        return None
    opener = at(sentence, index + 1)
    start = end = index + 1 + (opener.tag in ("DET", "OWNER") or opener.text == "one")
    while _is_part(sentence, end) and end < start + 4:
        end += 1
    parts = [part for word in sentence[start:end] for part in word.text.split("-")]
    after = at(sentence, end)
    if not parts or parts[-1] in ("far", "very", "other", "opposite") or after.tag == "NOUN" and _is_noun(after):
        return None
    if after.text == "of" and not (framed := _picture_after(sentence, end + 1)):
        return _part_of_a_thing(sentence[index : end + 1], sentence[start:end], parts), end + 1 - index
    if opener.tag == "OWNER" and not {"left", "right"} & set(parts):
        return None
    length = end - index + (framed + 1 if after.text == "of" else 0)
    place = joined(sentence[start:end], "PLACE", " ".join(_positions(sentence[index], parts, after.text == "of")))
    place.form = opener.text if opener.tag == "OWNER" else sentence[index].text
    return place, length


def _is_noun(word: Word) -> bool:
    return is_thing(word.text) or not word.text.endswith(("ing", "s"))


def _is_part(sentence: list[Word], index: int) -> bool:
    text = at(sentence, index).text
    if text == "hand":
        return at(sentence, index + 1).text in ("side", "corner")
    return all(part in _PARTS or part == "hand" for part in text.split("-"))


def _picture_after(sentence: list[Word], index: int) -> int:
    """The length of "the image" at a place, or 0."""
    length = 1 + (at(sentence, index).tag == "DET")
    return length if noun_is(at(sentence, index + length - 1).text, "picture") else 0


def _positions(preposition: Word, parts: list[str], framed: bool) -> list[str]:
    found = list(dict.fromkeys(_POSITIONS[part] for part in parts if part in _POSITIONS))
    if preposition.text in ("from", "into", "closer to", "across") or ("center" in found and len(found) > 1):
        return []
    # "On top" and "in the middle" may be of anything, unless the picture is named.
    return found if framed or {"left", "right"} & set(found) else []


def _part_of_a_thing(run: list[Word], named: list[Word], parts: list[str]) -> Word:
    first = run[0].text
    side = next((part for part in parts if part in ("left", "right")), None)
    if side and not {"corner", "edge", "part", "half", "portion", "end"} & set(parts):
        # "On the left side of" may be on the thing or beside it. The two nouns decide.
        word = joined(run, "PREP", f"{side} of", "" if first.startswith("to") or parts[-1] == side else "side")
    elif parts[-1] == "top" and first == "on":
        word = joined(run, "PREP", "on")
    elif parts[-1] in ("middle", "center", "centre", "background", "foreground") and first in ("in", "on", "at"):
        word = joined(run, "PREP", "on" if first == "on" else "in")
    else:
        word = joined(run, "PREP", f"{first} {parts[-1]} of", "literal")
    if len(run) > 4:
        word.start, word.end = named[0].start, named[-1].end
    return word
