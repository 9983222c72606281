"""Settles nouns whose class depends on the rest of the caption: a mouse by a keyboard, or one with cheese."""

from auditor.claims.lexicon import singular
from auditor.claims.scene import Scene
from auditor.claims.tokens import Word
from auditor.claims.wordlists import entries, table


def settle_senses(scene: Scene, sentences: list[list[Word]]) -> None:
    said = {singular(part) for sentence in sentences for word in sentence for part in word.text.split()}
    for mention in scene.mentions:
        sense = table("senses").get(mention.noun.subject)
        if sense and said & set(entries(sense["with"])) and not said & set(entries(sense.get("unless", ""))):
            mention.noun.label = sense.get("label")
            mention.noun.narrower = mention.noun.label is not None
