"""Reads a verb with what it governs: its object, its preposition or its adjectives."""

from auditor.claims.clause import Clause
from auditor.claims.lexicon import gerund, noun_phrase
from auditor.claims.phrases import NounPhrase, VerbPhrase
from auditor.claims.prepositions import (
    nearest,
    read_place,
    read_preposition,
    relate,
    settle_fronted,
    take_targets,
    wording,
)
from auditor.claims.scene import Description, Link, Mention
from auditor.claims.tokens import Word, joined
from auditor.claims.vocabulary import ADJECTIVES, COLORS, MATERIALS, MENTAL, is_thing, noun_is, verb_is
from auditor.claims.wordlists import words

_APART = ("left of", "right of", "above", "below", "under", "near", "next to", "in front of", "behind")
"""Places that are a claim of their own beside the verb's: "sitting" and "next to"."""


def read_verb(clause: Clause, phrase: VerbPhrase) -> None:
    agents = _agents(clause, phrase)
    clause.agents, clause.opened = agents, True
    clause.finite |= phrase.finite
    clause.hedged |= phrase.hedged
    lemma = phrase.verb.lemma
    if phrase.mood or _guesses(clause, phrase):
        _suppose(clause, phrase)
    elif lemma in MENTAL and not (lemma == "prepare" and clause.peek().tag == "NP"):
        _read_mental(clause, phrase)
    elif lemma in ("lack", "miss") and (clause.peek().tag != "NP" or lemma == "lack" or not _alive(agents)):
        _read_lack(clause, phrase)
    elif _presents(clause, phrase):
        _read_presenting(clause, phrase)
    else:
        _read_doing(clause, phrase)


def _alive(mentions: list[Mention]) -> bool:
    return any(mention.noun.animate for mention in mentions)


def _agents(clause: Clause, phrase: VerbPhrase) -> list[Mention]:
    before = clause.peek(-2) if clause.peek(-2).tag != "ADV" else clause.peek(-3)
    last = nearest(clause)
    if before.tag == "REL":
        personal = before.text == "who" and not _alive(last)
        return (clause.hosts if _alive(clause.hosts) else clause.subjects) if personal else last
    if before.tag == "CONJ" and clause.agents:
        return clause.subjects if phrase.finite and not _alive(clause.agents) else clause.agents
    if phrase.finite or before.tag in ("COMMA", "SUB") or not last or not clause.hosts:
        return last if not phrase.finite and before.tag == "NP" else clause.subjects
    doers = clause.hosts if _alive(clause.hosts) or not _alive(clause.subjects) else clause.subjects
    if last[-1].noun.role != "thing" or before.tag != "NP":
        return doers
    if _alive(last):
        return last
    if phrase.passive and phrase.verb.lemma not in ("dress", "seat", "park", "surround"):
        return last
    if _alive(doers):
        has_place = clause.tie == "have" and phrase.verb.lemma in ("hang", "stick", "cover", "fly", "blow", "come")
        return (
            last
            if has_place or phrase.verb.text in words("lettering", "verbs") and clause.peek().tag == "QUOTE"
            else doers
        )
    if clause.tie == "have":
        placed = verb_is(phrase.verb.lemma, "postures") or phrase.verb.lemma == "park"
        inward = getattr(clause.peek(1), "pronoun", None) or any(noun_is(host.noun.subject, "scenes") for host in doers)
        return doers if placed and not inward else last
    return doers if noun_is(last[-1].noun.subject, "scenes") else last


def _guesses(clause: Clause, phrase: VerbPhrase) -> bool:
    lemma, following = phrase.verb.lemma, clause.peek()
    if verb_is(lemma, "guessing"):
        return not (lemma in ("help", "assist") and _alive(clause.agents))
    if not verb_is(lemma, "effecting") or phrase.passive:
        return False
    concrete = isinstance(following, NounPhrase) and is_thing(following.head)
    aside = clause.peek(-2).tag == "COMMA" and not (concrete and lemma in ("make", "serve"))
    return aside or (not _alive(clause.agents) and not (lemma == "reflect" and (concrete or following.tag == "PREP")))


def _suppose(clause: Clause, phrase: VerbPhrase) -> None:
    """From here to the end of the clause, nothing is said to be happening."""
    if phrase.mood == "intended" and _alive(clause.agents) and not clause.mood:
        clause.remark(clause.agents, "intent", phrase.verb, phrase.verb)
    clause.mood = "intended" if phrase.mood == "intended" and clause.mood != "imagined" else "imagined"
    if clause.peek().tag == "NP":
        take_targets(clause, clause.agents, phrase.verb.lemma, False)


def _read_mental(clause: Clause, phrase: VerbPhrase) -> None:
    verb, following = phrase.verb, clause.peek()
    if verb.lemma in ("name", "call") and isinstance(following, NounPhrase) and following.nouns and phrase.passive:
        clause.take()
        clause.remark(clause.agents, "name", following.nouns[0], following.nouns[-1])
        return
    if not (isinstance(following, VerbPhrase) and following.mood) and _alive(clause.agents):
        clause.remark(
            clause.agents, MENTAL[verb.lemma] if verb.lemma != "call" else "intent", verb, verb, phrase.negated
        )
    if verb.lemma in ("want", "hope", "wish", "await", "think", "wonder", "anticipate", "plan", "discuss", "remember"):
        clause.mood = "imagined"
    elif following.tag == "NP":
        take_targets(clause, clause.agents, verb.lemma, False)
    elif following.tag == "PREP":
        _read_where(clause, clause.agents, False)


def _read_lack(clause: Clause, phrase: VerbPhrase) -> None:
    if clause.peek().tag == "NP":
        sources = clause.agents
        for target in take_targets(clause, sources, "without", not phrase.negated):
            for source in sources:
                clause.link(Link(source, target, "have", "with", phrase.verb.span))
    elif not phrase.negated:
        deny(clause, clause.agents)


def deny(clause: Clause, mentions: list[Mention]) -> None:
    """ "A dog is not visible". Of a thing that was there a sentence ago, or of its part, that only means hidden."""
    for mention in mentions:
        if mention not in clause.scene.mentions[-len(mentions) - 2 :] or clause.peek(-2).text in ("fully", "clearly"):
            continue
        mention.imagined |= (
            mention.phrase.possessive is not None or mention.source is not None or mention.phrase.has("other")
        )
        mention.negated, mention.choice = not mention.negated, None


def _presents(clause: Clause, phrase: VerbPhrase) -> bool:
    lemma, agents = phrase.verb.lemma, clause.agents
    if verb_is(lemma, "presenting"):
        return phrase.passive or not (verb_is(lemma, "also_actions") and _alive(agents))
    if not any(agent.real for agent in agents):
        return lemma in ("have", "contain") or verb_is(lemma, "postures")
    # Only a thing that we know to be lifeless: an unknown noun may be an animal.
    lifeless = all(is_thing(agent.noun.subject) and not agent.noun.animate for agent in agents)
    return verb_is(lemma, "postures") and lifeless


def _read_presenting(clause: Clause, phrase: VerbPhrase) -> None:
    agents = clause.agents
    clause.skip("ADV", "HEDGE")
    if phrase.verb.text.startswith("look") and clause.peek().text == "like" or clause.peek().text == "of":
        clause.take()
    following = clause.peek()
    if isinstance(following, NounPhrase):
        _introduce(clause, phrase, following)
    elif (
        phrase.negated
        and phrase.passive
        and phrase.verb.lemma in ("see", "show", "find", "picture", "depict", "include", "detect", "spot")
    ):
        deny(clause, agents)
    elif following.tag == "ADJ" or following.text in MATERIALS:
        read_adjectives(clause, agents, phrase.negated)
    elif following.text == "by" and phrase.passive and phrase.verb.lemma in ("dominate", "frame"):
        clause.take()
    elif phrase.negated and following.text == "in" and noun_is(getattr(clause.peek(1), "head", ""), "picture"):
        deny(clause, agents)
    else:
        _read_where(clause, agents, phrase.negated)


def _introduce(clause: Clause, phrase: VerbPhrase, following: NounPhrase) -> None:
    agents = [agent for agent in clause.agents if agent.real]
    if agents and phrase.verb.lemma == "be" and following.head in MATERIALS and not following.determiners:
        clause.take()
        clause.scene.descriptions += [
            Description(a, following.modifiers + following.nouns, phrase.negated, clause.hedged) for a in agents
        ]
        return
    mentions = clause.take_nouns([], phrase.negated and (not following.definite or not agents))
    for mention in mentions:
        # "The dog is not a poodle" does not say that there is no poodle anywhere.
        mention.imagined |= phrase.negated and bool(agents) and phrase.verb.lemma == "be"
    if any(mention.real for mention in mentions) or not agents:
        clause.set_subjects(mentions)
        settle_fronted(clause)
    else:
        clause.last, clause.hosts = mentions, agents


def _read_where(clause: Clause, sources: list[Mention], negated: bool) -> None:
    word = clause.peek()
    if isinstance(word, Word) and word.tag in ("PREP", "PLACE"):
        clause.take()
        (read_preposition if word.tag == "PREP" else read_place)(clause, word, sources, negated)


def read_adjectives(clause: Clause, mentions: list[Mention], negated: bool = False) -> None:
    run: list[Word] = []
    while isinstance(word := clause.peek(), Word) and _is_in_run(clause, word):
        run.append(word)
        clause.take()
    before = clause.peek(-len(run) - 1)
    if isinstance(before, Word) and before.tag == "ADV":
        run.insert(0, before)
    texts = {word.text for word in run}
    if texts & words("adjectives", "seen") and negated and not texts & {"fully", "clearly", "entirely", "completely"}:
        deny(clause, mentions)
    elif texts & words("adjectives", "absent"):
        deny(clause, [] if negated else mentions)
    else:
        imagined = bool(clause.mood)
        clause.scene.descriptions += [Description(found, run, negated, clause.hedged, imagined) for found in mentions]
        _read_where(clause, mentions, False)


def _is_in_run(clause: Clause, word: Word) -> bool:
    if word.tag in ("CONJ", "COMMA", "ADV"):
        after = clause.peek(1)
        return word.text != "but" and (
            after.tag == "ADJ" or (after.tag in ("CONJ", "ADV") and clause.peek(2).tag == "ADJ")
        )
    return word.tag == "ADJ" or (word.text in MATERIALS and word.tag == "NOUN")


def _read_doing(clause: Clause, phrase: VerbPhrase) -> None:
    verb = _with_particle(clause, phrase.verb)
    clause.skip("ADV")
    following = clause.peek()
    if following.tag == "QUOTE" or (verb.text in words("lettering", "verbs") and clause.peek(1).tag == "QUOTE"):
        return
    if isinstance(following, NounPhrase):
        _read_object(clause, phrase, verb)
    elif isinstance(following, Word) and following.tag == "PREP" and clause.peek(1).tag == "NP":
        _read_oblique(clause, phrase, verb, following)
    elif following.text in COLORS and verb.lemma == "wear":
        read_preposition(clause, Word("in", *verb.span, "PREP", lemma="in"))
    elif following.tag == "ADJ" and (phrase.passive or following.text in ADJECTIVES):
        read_adjectives(clause, clause.agents, phrase.negated)
    else:
        _act(clause, phrase, verb)
        if following.tag == "PLACE" and not (
            verb_is(verb.lemma, "postures") or phrase.passive or getattr(following, "form", "") in ("in", "on", "at")
        ):
            clause.take()
        _read_where(clause, clause.agents, False)


def _with_particle(clause: Clause, verb: Word) -> Word:
    """ "Picking up a ball" and "lying down on a bed", but not "walking down a street"."""
    word = clause.peek()
    if not isinstance(word, Word) or not verb_is(word.text, "particles"):
        return verb
    if clause.peek(1).tag == "NP" and not (
        word.penn == "RP" and verb_is(verb.lemma, "transitive") or verb.lemma == "pick"
    ):
        return verb
    clause.take()
    if clause.peek().tag == "PREP" and verb.lemma not in ("hang", "line", "take"):
        return verb
    return joined([verb, word], "VERB", f"{verb.lemma} {word.text}", verb.form)


def _said(phrase: VerbPhrase, verb: Word) -> str:
    return verb.text if phrase.passive else gerund(verb.lemma)


def _is_vague(verb: Word) -> bool:
    return verb_is(verb.lemma, "vague") or verb_is(verb.lemma.partition(" ")[0], "vague")


def _act(clause: Clause, phrase: VerbPhrase, verb: Word) -> None:
    if _is_vague(verb) or verb_is(verb.lemma, "transitive") or verb.text in words("lettering", "cues"):
        return
    for agent in clause.agents:
        if phrase.passive:
            clause.scene.descriptions.append(
                Description(agent, [joined([verb], "ADJ")], phrase.negated, clause.hedged, bool(clause.mood))
            )
        else:
            clause.link(Link(agent, None, verb.lemma, gerund(verb.lemma), verb.span, phrase.negated))


def _read_object(clause: Clause, phrase: VerbPhrase, verb: Word) -> None:
    agents = clause.agents
    targets = take_targets(clause, agents, verb.lemma if verb.lemma != "contain" else "have", phrase.negated)
    said = "with" if verb.lemma == "have" else gerund(verb.lemma)
    for agent in agents:
        for target in targets:
            noun = target.noun
            if noun.role == "activity" or (noun.subject in ("picture", "photo") and verb.lemma == "take"):
                what = (
                    noun.subject
                    if not target.phrase.determiners and not noun.plural
                    else noun_phrase(noun.subject, noun.plural)
                )
                clause.link(
                    Link(
                        agent,
                        None,
                        verb.lemma,
                        f"{gerund(verb.lemma)} {what}",
                        (verb.start, noun.word.end),
                        phrase.negated,
                    )
                )
            elif verb.lemma == "contain" and not target.negated:
                clause.link(Link(target, agent, "in", "in", verb.span, phrase.negated))
            elif not _is_vague(verb):
                clause.link(Link(agent, target, verb.lemma, said, verb.span, phrase.negated))


def _read_oblique(clause: Clause, phrase: VerbPhrase, verb: Word, preposition: Word) -> None:
    agents, following = clause.agents, clause.peek(1)
    assert isinstance(following, NounPhrase)
    if (
        verb.lemma in ("make", "build", "construct")
        and preposition.lemma in ("of", "from", "out of")
        and following.head in MATERIALS
    ):
        clause.place += 2
        clause.scene.descriptions += [
            Description(agent, following.modifiers + following.nouns, phrase.negated, clause.hedged, bool(clause.mood))
            for agent in agents
        ]
        return
    by_agent = phrase.passive and preposition.text == "by" and verb.lemma not in ("park", "seat")
    if not by_agent and _stands_apart(verb, preposition, following):
        _act(clause, phrase, verb)
        _read_where(clause, agents, phrase.negated)
        return
    clause.take()
    targets = take_targets(
        clause, agents, "have" if phrase.passive and preposition.lemma == "have" else preposition.lemma, phrase.negated
    )
    if _is_vague(verb):
        relate(clause, preposition, [] if by_agent else agents, targets, phrase.negated)
        return
    if not any(target.real for target in targets):
        _act(clause, phrase, verb)
    span = (verb.start, preposition.end) if len(f"{verb.text} {preposition.text}".split()) <= 4 else verb.span
    name = "with" if preposition.lemma == "have" else preposition.lemma
    said = preposition.text if preposition.text == "over" else wording(preposition)
    for agent in agents:
        for target in targets:
            if by_agent:
                clause.link(Link(target, agent, verb.lemma, gerund(verb.lemma), verb.span, phrase.negated))
            elif verb.lemma == "dress":
                clause.link(Link(agent, target, "wear", "wearing", span, phrase.negated))
            else:
                predicate = f"{verb.lemma} {said if said == 'over' else name}"
                clause.link(Link(agent, target, predicate, f"{_said(phrase, verb)} {said}", span, phrase.negated))


def _stands_apart(verb: Word, preposition: Word, target: NounPhrase) -> bool:
    if (
        preposition.lemma in ("loose", "unreal", "without")
        or noun_is(target.head, "picture")
        and preposition.lemma == "in"
    ):
        return True
    if preposition.text == "over" or verb.lemma == "hang":
        return preposition.lemma in ("left of", "right of")
    return preposition.lemma in _APART or (
        verb_is(verb.lemma, "motions") and preposition.lemma in ("in", "on") and noun_is(target.head, "scenes")
    )
