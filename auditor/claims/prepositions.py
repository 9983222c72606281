"""Reads prepositional phrases and places in the frame, and decides what each is said of."""

from auditor.claims.clause import Clause
from auditor.claims.lexicon import GEOMETRY
from auditor.claims.phrases import NounPhrase, VerbPhrase
from auditor.claims.scene import Description, Link, Mention
from auditor.claims.tokens import Word
from auditor.claims.vocabulary import COLORS, noun_is
from auditor.claims.wordlists import table, words

_WORDINGS: dict[str, str] = table("grammar")["wordings"]
_SUPPORTS = ("dining table", "bed", "couch", "bench")


def wording(preposition: Word) -> str:
    return preposition.text if preposition.form == "literal" else _WORDINGS.get(preposition.lemma, preposition.lemma)


def read_preposition(
    clause: Clause, preposition: Word, sources: list[Mention] | None = None, negated: bool = False
) -> None:
    """`sources` are given after a verb. Elsewhere they are chosen from the nouns before."""
    clause.skip("HEDGE")
    following = clause.peek()
    if not isinstance(following, NounPhrase):
        _without_noun(clause, preposition)
    elif preposition.lemma == "unreal":
        _read_unreal(clause)
    elif preposition.lemma == "of" and sources is None:
        _read_of(clause, preposition)
    elif not clause.opened and sources is None:
        targets = clause.take_nouns([], denied=preposition.lemma == "without")
        clause.fronted.append((preposition, targets))
        clause.last = targets
    else:
        sources = _attach(clause, preposition, following) if sources is None else sources
        targets = take_targets(clause, sources, preposition.lemma, negated != (preposition.lemma == "without"))
        relate(clause, preposition, sources, targets, negated)


def take_targets(clause: Clause, sources: list[Mention], predicate: str, denied: bool) -> list[Mention]:
    """Takes the far end of a relation. "Not on a bed" leaves no bed, but "not on the bed" does."""
    first = clause.peek()
    assert isinstance(first, NounPhrase)
    clause.tie = "have" if predicate in ("have", "without", "wear") else "place" if predicate in GEOMETRY else predicate
    tie, seen = clause.tie, len(clause.scene.mentions)
    targets = clause.take_nouns(sources, denied and (not first.definite or predicate == "without"))
    if sources and all(source.negated for source in sources):
        for target in clause.scene.mentions[seen:]:
            target.imagined |= not target.phrase.definite
    if tie == "have" and not any(source.real for source in sources):
        clause.set_subjects(targets)
    elif any(target.noun.role != "picture" for target in targets) or clause.peek().text == "of":
        clause.last, clause.hosts, clause.tie = targets, sources, tie
    if first.pronoun and first.pronoun.text in ("each other", "eachother", "one another") and len(sources) == 2:
        return sources[1:]
    return targets


def relate(
    clause: Clause, preposition: Word, sources: list[Mention], targets: list[Mention], negated: bool = False
) -> None:
    if preposition.lemma in ("loose", "unreal", "of"):
        return
    for source in sources:
        for target in targets:
            predicate, said = _predicate(preposition, source, target)
            clause.link(Link(source, target, predicate, said, preposition.span, negated))


def _predicate(preposition: Word, source: Mention, target: Mention) -> tuple[str, str]:
    if preposition.lemma == "without":
        return "have", "with"
    if preposition.lemma == "in" and source.noun.animate and noun_is(target.noun.subject, "clothing"):
        return "wear", "wearing"
    if preposition.form == "side" and not (source.noun.label and target.noun.label not in (None, *_SUPPORTS)):
        return f"on {preposition.lemma.split()[0]} side of", preposition.text
    return preposition.lemma, wording(preposition)


def _attach(clause: Clause, preposition: Word, target: NounPhrase) -> list[Mention]:
    """A phrase is said of the noun before it, unless that noun only describes another: "a man in a hat on a bench"."""
    before = clause.peek(-2)
    if before.tag in ("COMMA", "CONJ"):
        if preposition.lemma == "have" and before.tag == "COMMA":
            return []
        return clause.hosts if before.tag == "CONJ" and clause.hosts else clause.agents
    last = nearest(clause)
    if not clause.hosts or target.pronoun:
        return last
    noun = last[-1].noun if last else None
    if noun is None or noun.role != "thing" or before.tag != "NP":
        return clause.hosts
    worn = noun_is(noun.subject, "clothing") or noun_is(noun.subject, "body")
    personal = noun_is(target.head, "clothing") or noun_is(target.head, "body")
    if preposition.lemma in ("have", "without"):
        held = any(host.noun.animate for host in clause.hosts) and not noun.animate
        return (
            clause.hosts
            if held and (personal or noun_is(noun.subject, "scenes") or clause.tie not in ("place", "have", "hold"))
            else last
        )
    if personal and preposition.lemma == "in" and noun_is(target.head, "clothing"):
        return last if noun.animate else clause.hosts
    if personal or (noun.animate and clause.tie == "have"):
        return last
    if worn or (clause.tie == "have" and noun_is(target.head, "scenes") and not _is_scene(clause.hosts)):
        return clause.hosts
    return clause.hosts if clause.tie == "place" and noun_is(noun.subject, "scenes") else last


def _is_scene(mentions: list[Mention]) -> bool:
    return any(noun_is(mention.noun.subject, "scenes") for mention in mentions)


def nearest(clause: Clause) -> list[Mention]:
    """After a list, a phrase is sure to be said only of its last member. "A cat and a dog on a bed" are both there."""
    pair = len(clause.last) == 2 and clause.last is clause.subjects
    alike = pair and (not clause.finite or all(mention.noun.animate for mention in clause.last))
    either = bool(clause.last) and clause.last[-1].choice is not None
    return clause.last if alike or either else clause.last[-1:]


def _read_of(clause: Clause, preposition: Word) -> None:
    wholes, hosts, tie = clause.last[-1:], clause.hosts, clause.tie
    outer = wholes[0] if wholes else None
    if outer is None or outer.noun.role != "thing":
        _read_of_nothing(clause, outer)
        return
    first = clause.peek()
    inner = (
        clause.take_nouns(wholes, denied=False)
        if clause.peek(1).tag != "CONJ" or not _has_article(clause.peek(2))
        else _take_one(clause)
    )
    for mention in inner:
        mention.imagined |= outer.imagined or (outer.negated and not mention.phrase.definite)
        if noun_is(outer.noun.subject, "imitations") or noun_is(outer.noun.subject, "hung"):
            mention.noun.label, mention.noun.narrower = None, False
            clause.link(Link(outer, mention, "show", "of", preposition.span))
        elif _has_article(first) or noun_is(outer.noun.subject, "body"):
            clause.link(Link(mention, outer, "have", "with", preposition.span))
        else:
            clause.link(Link(outer, mention, "have", "with", preposition.span))
    clause.hosts, clause.tie = hosts, tie


def _has_article(item: object) -> bool:
    return isinstance(item, NounPhrase) and (item.definite or item.has("a", "an"))


def _take_one(clause: Clause) -> list[Mention]:
    """In "a cup of tea and a book", the book is not in the cup."""
    rest = clause.items[clause.place + 1 :]
    del clause.items[clause.place + 1 :]
    found = clause.take_nouns([])
    clause.items += rest
    return found


def _read_of_nothing(clause: Clause, outer: Mention | None) -> None:
    """After "a photo of" or "the top of", the next noun takes the place of the first."""
    was_subject = clause.last is clause.subjects or not clause.opened
    inner = clause.take_nouns([], denied=outer is not None and outer.negated)
    for mention in inner:
        mention.imagined |= outer is not None and outer.imagined
    if outer is not None and outer.noun.role == "abstract" and noun_is(outer.noun.subject, "parts"):
        for link in clause.scene.links[-4:]:
            link.target = inner[0] if link.target is outer and inner else link.target
    if was_subject and clause.opened:
        clause.set_subjects(inner)
    else:
        clause.last = inner


def _read_unreal(clause: Clause) -> None:
    """ "Food for the birds" and "shaped like a heart" do not put birds or a heart in the image."""
    mood, clause.mood = clause.mood, "imagined"
    clause.last, clause.hosts = clause.take_nouns([]), clause.agents
    if clause.peek().tag != "REL" and clause.peek().text != "of":
        clause.mood = mood


def _without_noun(clause: Clause, preposition: Word) -> None:
    following = clause.peek()
    if isinstance(following, VerbPhrase):
        following.negated |= preposition.lemma == "without"
        following.mood = "imagined" if preposition.lemma in ("unreal", "of") else following.mood
    elif isinstance(following, Word) and following.text in COLORS and preposition.lemma == "in":
        # "A man in black" is about his clothes, and "a photo in black and white" about no thing.
        people = [mention for mention in clause.last[-1:] if mention.noun.person]
        while clause.peek().text in COLORS or (clause.peek().tag == "CONJ" and clause.peek(1).text in COLORS):
            word = clause.take()
            if isinstance(word, Word) and word.tag == "ADJ" and people:
                clause.link(Link(people[0], None, "wear", f"wearing {word.text}", word.span))


def read_place(clause: Clause, place: Word, sources: list[Mention] | None = None, negated: bool = False) -> None:
    if not clause.opened and sources is None:
        clause.fronted.append((place, []))
        return
    if sources is None:
        last = nearest(clause)
        own = clause.tie == "have" and not any(noun_is(mention.noun.subject, "clothing") for mention in last)
        sources = (
            clause.agents
            if clause.peek(-2).tag in ("COMMA", "CONJ")
            else last
            if own or not clause.hosts
            else clause.hosts
        )
        if own and not _is_scene(clause.hosts) and place.form not in words("grammar", "owners"):
            return
    if place.form in words("grammar", "owners"):
        _beside_owner(clause, place, sources, negated)
    elif place.lemma and not clause.mood:
        clause.scene.descriptions += [Description(source, [place], negated, clause.hedged) for source in sources]


def _beside_owner(clause: Clause, place: Word, sources: list[Mention], negated: bool) -> None:
    """ "To its left" is as the viewer sees it, but "to her left" may be as she does."""
    for owner in clause.scene.antecedents(Word(place.form, *place.span), sources):
        side = "next to" if owner.noun.person or not place.lemma else f"{place.lemma.split()[-1]} of"
        if side in GEOMETRY:
            relate(clause, Word(place.typed, *place.span, "PREP", lemma=side), sources, [owner], negated)


def settle_fronted(clause: Clause) -> None:
    """Says the places that opened a sentence of its subject, once that has come."""
    fronted, clause.fronted = clause.fronted[:1], []
    for word, targets in fronted:
        if word.tag == "PLACE":
            read_place(clause, word, clause.subjects[:1])
        elif word.lemma in GEOMETRY:
            relate(clause, word, clause.subjects, targets)
