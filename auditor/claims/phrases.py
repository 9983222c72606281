"""Groups a sentence's words into noun phrases and verb phrases."""

from dataclasses import dataclass, field

from auditor.claims.lexicon import singular
from auditor.claims.tokens import Word, at, joined
from auditor.claims.vocabulary import COLORS, MATERIALS, NO_CLAIM, ROLES, is_person, is_thing, noun_is, verb_is
from auditor.claims.wordlists import words

_DEFINITE = frozenset({"the", "this", "these", "those", "that", "both", "each"})


@dataclass(slots=True)
class NounPhrase:
    """With no `nouns`, it is a pronoun, or stands for an earlier noun: "the other two"."""

    determiners: list[Word] = field(default_factory=list)
    number: Word | None = None
    modifiers: list[Word] = field(default_factory=list)
    """With the conjunctions and adverbs between them."""
    nouns: list[Word] = field(default_factory=list)
    pronoun: Word | None = None
    owner: "NounPhrase | None" = None
    possessive: Word | None = None
    """The "'s" after the owner, or "his"."""
    unit: Word | None = None
    """The "slices" of "two slices of pizza"."""
    partial: bool = False
    """Whether it picks some out of more: "two of the dogs"."""
    several: bool = False
    total: bool = False
    denied: bool = False
    tag: str = "NP"
    text: str = ""

    def has(self, *determiners: str) -> bool:
        return any(word.text in determiners for word in self.determiners)

    @property
    def head(self) -> str:
        return self.nouns[-1].text if self.nouns else ""

    @property
    def definite(self) -> bool:
        return self.has(*_DEFINITE) or self.possessive is not None or self.pronoun is not None


@dataclass(slots=True)
class VerbPhrase:
    verb: Word
    finite: bool
    passive: bool = False
    negated: bool = False
    hedged: bool = False
    mood: str = ""
    """ "imagined" after a modal, "intended" after "to"."""
    tag: str = "VP"
    text: str = ""


Item = Word | NounPhrase | VerbPhrase


def chunk(sentence: list[Word]) -> list[Item]:
    items: list[Item] = []
    index = 0
    while index < len(sentence):
        item, index = _noun_phrase(sentence, index) or _verb_phrase(sentence, index) or (sentence[index], index + 1)
        if isinstance(item, Word) and item.tag == "TO":
            item.tag, item.lemma = "PREP", "to"
        items.append(item)
    return items


def _noun_phrase(sentence: list[Word], index: int) -> tuple[NounPhrase, int] | None:
    found = _simple_phrase(sentence, index)
    for _ in range(4):
        if found is None:
            break
        phrase, end = found
        link = at(sentence, end)
        inner = _simple_phrase(sentence, end + 1) if link.tag == "POSS" or link.text == "of" else None
        if inner is None:
            break
        if link.tag == "POSS":
            inner[0].owner, inner[0].possessive = phrase, link
        elif not _absorb(phrase, inner[0]):
            break
        found = inner
    return found


def _simple_phrase(sentence: list[Word], index: int) -> tuple[NounPhrase, int] | None:
    if at(sentence, index).tag == "PRON":
        return NounPhrase(pronoun=sentence[index]), index + 1
    phrase, start = _determiners(sentence, index)
    end = start
    while end < start + 12 and _continues(sentence, end, start):
        end += 1
    body = sentence[start:end]
    while body and not _can_be_head(body, bool(start > index), at(sentence, index - 1)):
        body.pop()
    split = len(body) - 1
    while split > 0 and body[split - 1].tag == "NOUN":
        split -= 1
    phrase.modifiers, phrase.nouns = body[: max(split, 0)], body[max(split, 0) :]
    if body:
        return phrase, start + len(body)
    # "The third", "the other two".
    while at(sentence, start).tag == "ADJ" and start > index and phrase.has("the", "a"):
        start += 1
    return (phrase, start) if start > index else None


def _determiners(sentence: list[Word], index: int) -> tuple[NounPhrase, int]:
    phrase = NounPhrase()
    while (word := at(sentence, index)).tag in ("DET", "OWNER", "NUM") or word.text == "single":
        if word.tag == "OWNER":
            phrase.possessive = word
        elif word.tag == "DET":
            if (
                word.text in ("a", "an", "the")
                and (phrase.number or phrase.determiners)
                and not phrase.has("all", "both", "neither", "either")
            ):
                break
            phrase.determiners.append(word)
        else:
            phrase.number = word if word.tag == "NUM" else joined([word], "NUM", "1", "exactly")
        index += 1
    return phrase, index


def _continues(sentence: list[Word], index: int, start: int) -> bool:
    before, word, after = at(sentence, index - 1), at(sentence, index), at(sentence, index + 1)
    after_noun = index > start and before.tag == "NOUN"
    if word.tag in ("NOUN", "NAME"):
        # A plural ends its phrase: "gives the dogs water".
        many = after_noun and singular(before.text) != before.text and is_thing(before.text)
        return not many and not (after_noun and word.tag == "NAME")
    if word.tag == "QUOTE":
        return not after_noun and after.tag == "NOUN"
    if word.tag == "ADJ":
        return (
            not after_noun
            or (before.text in MATERIALS and after.tag == "NOUN")
            or is_thing(word.text)
            and word.text not in COLORS
        )
    if word.tag in ("ADV", "HEDGE"):
        opened = index > start or before.tag in ("DET", "OWNER", "NUM", "POSS")
        return not after_noun and (after.tag in ("ADJ", "ADV") or (opened and word.text == "nearby"))
    if word.tag in ("CONJ", "COMMA") and index > start:
        if before.text in MATERIALS and after.text in MATERIALS:
            return at(sentence, index + 2).tag == "NOUN"
        listed = before.tag == "ADJ" or (before.tag == "COMMA" and word.tag == "CONJ")
        fruit = before.text == "orange" and after.tag != "ADJ" and after.text not in MATERIALS
        return listed and not fruit and (after.tag in ("ADJ", "ADV", "CONJ") or after.text in MATERIALS)
    return False


def _can_be_head(body: list[Word], opened: bool, before: Word) -> bool:
    """An adjective is the head where it is also a noun: "an orange", "a baby"."""
    last = body[-1]
    if last.tag != "ADJ":
        return last.tag in ("NOUN", "NAME") and (
            opened or before.tag != "AUX" or last.text not in MATERIALS or len(body) > 1
        )
    if not is_thing(last.text) or any(word.text in words("grammar", "shades") for word in body[-2:-1]):
        return False
    if last.text in COLORS:
        return (
            last.text == "orange"
            and (opened or before.text in ("of", ",") or before.tag == "EDGE")
            and not any(w.text in COLORS for w in body[:-1])
        )
    return opened or before.tag != "AUX"


def _absorb(outer: NounPhrase, inner: NounPhrase) -> bool:
    """Makes one phrase of "a group of dogs" or "two of them", and says whether it did."""
    head = singular(outer.head)
    denied = outer.denied or outer.has("no", "neither") or (outer.pronoun is not None and outer.pronoun.text == "none")
    if not outer.nouns:
        inner.partial, inner.number = not outer.has("both", "all"), outer.number
        inner.determiners += outer.determiners
    elif head in words("nouns", "absences") or (head in words("nouns", "traces") and (denied or outer.has("any"))):
        denied = denied != (head in words("nouns", "absences"))
    elif head in words("nouns", "units"):
        inner.unit, inner.number = outer.nouns[-1], outer.number
    elif head in words("nouns", "containers"):
        _count_container(outer, inner)
    else:
        return False
    inner.denied = denied
    inner.determiners += [word for word in outer.determiners if word.text in ("other", "another")]
    # "A large group of people" are not large, but "a red pair of shoes" are red.
    inner.modifiers[:0] = [
        word for word in outer.modifiers if word.text in COLORS or inner.unit and word.text not in NO_CLAIM
    ]
    return True


def _count_container(outer: NounPhrase, inner: NounPhrase) -> None:
    container = outer.nouns[-1]
    one_thing = (
        noun_is(inner.head, "paired")
        or singular(inner.head) == inner.head
        and not is_person(inner.head)
        and inner.head != "sheep"
    )
    size = {"pair": "2", "couple": "2", "trio": "3"}.get(container.text)
    inner.several = container.text in ("group", "herd", "flock", "crowd", "couple", "pair")
    inner.total = container.text == "total"
    if size and inner.number is None and not one_thing:
        inner.number = joined([container], "NUM", size, "about" if container.text == "couple" else "exactly")
    if singular(container.text) in ROLES and not inner.nouns and inner.number:
        inner.nouns = [container]


def _verb_phrase(sentence: list[Word], index: int) -> tuple[VerbPhrase, int] | None:
    """Auxiliaries and a verb. A form of "be", "have" or "seem" with no verb after it is the verb itself."""
    run: list[Word] = []
    end = index
    for place in range(index, min(index + 10, len(sentence))):
        word = sentence[place]
        floats = word.text in ("all", "both", "each") and place > index
        if word.tag not in ("AUX", "MODAL", "NEG", "ADV", "HEDGE", "TO", "VERB") and not floats:
            break
        if word.tag == "TO" and run and not any(map(_seems, run)) or (place == index and word.tag == "ADV"):
            break
        run.append(word)
        if word.tag in ("AUX", "VERB", "MODAL") or (word.tag in ("NEG", "HEDGE") and end > index):
            end = place + 1
        if word.tag == "VERB" and not _seems(word):
            break
    run = run[: end - index]
    verbs = [word for word in run if word.tag in ("AUX", "VERB")]
    return (_read_verbs(run, verbs, at(sentence, end)), end) if verbs else None


def _seems(word: Word) -> bool:
    return word.lemma in ("seem", "appear")


def _read_verbs(run: list[Word], verbs: list[Word], after: Word) -> VerbPhrase:
    verb, helpers = verbs[-1], {word.text for word in verbs[:-1]}
    if verb.tag == "AUX":
        verb.lemma = "have" if verb.text in ("has", "have", "had", "'ve") else "do" if verb.text[0] == "d" else "be"
    modal = next((word.text for word in run if word.tag == "MODAL"), None)
    seeming = any(map(_seems, verbs[:-1])) or (_seems(verb) and after.tag in ("ADJ", "SUB", "IF"))
    if verb.lemma == "look" and (after.tag == "ADJ" or after.text == "like") or _seems(verb):
        seeming, verb.lemma = seeming or verb.lemma != "appear", "be"
    perfect = bool(helpers & {"has", "have", "had"}) and "been" not in helpers
    takes_object = not helpers and after.tag in ("DET", "OWNER", "NUM", "PRON")
    phrase = VerbPhrase(
        verb,
        finite=run[0].tag != "TO"
        and (modal is not None or verbs[0].tag == "AUX" and verbs[0].text != "being" or verbs[0].form in ("s", "base")),
    )
    phrase.passive = verb.form == "ed" and not perfect and not takes_object and not verb_is(verb.lemma, "postures")
    phrase.negated = any(word.tag == "NEG" for word in run)
    phrase.hedged = seeming or modal not in (None, "can", "ca") or any(word.tag == "HEDGE" for word in run)
    stative = verb.lemma in ("have", "contain") or verb_is(verb.lemma, "presenting") or verb.form == "ing"
    if modal in ("will", "wo", "'ll", "would", "should") or (modal and not stative):
        phrase.mood = "imagined"
    elif run[0].tag == "TO":
        phrase.mood = "intended"
    return phrase
