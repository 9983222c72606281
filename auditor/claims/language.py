"""Tells English from other languages. Captions are often a few words with no grammar, so doubt counts as English."""

import unicodedata

from auditor.claims.tokens import Word
from auditor.claims.vocabulary import PREPOSITIONS, TAGS, Dictionary
from auditor.claims.wordlists import words


def is_english(sentences: list[list[Word]], dictionary: Dictionary) -> bool:
    found = [word for sentence in sentences for word in sentence if word.tag != "QUOTE" and word.text[0].isalpha()]
    letters = [letter for word in found for letter in word.text if letter.isalpha()]
    if 2 * sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters) > len(letters):
        return False
    foreign = sum(word.text in words("grammar", "foreign") for word in found)
    grammar = sum(_is_function_word(word.text) for word in found if len(word.text) > 1)
    if foreign >= 2 and foreign > grammar + 1:
        return False
    # A name is in no dictionary, and says nothing of the language.
    plain = [word.text for word in found if not word.typed.istitle()]
    judged = [word.text for word in found] if foreign or not grammar and len(plain) > 1 else plain
    known = sum(_is_known(word, dictionary) for word in judged)
    return 2 * known > len(judged) or (not foreign and (len(judged) < 3 or 2 * known == len(judged)))


def _is_function_word(word: str) -> bool:
    return word in TAGS or word in PREPOSITIONS


def _is_known(word: str, dictionary: Dictionary) -> bool:
    if word in words("grammar", "foreign"):
        return False
    return _is_function_word(word) or dictionary.has(word) or dictionary.has(word.rpartition("-")[2])
