"""Words as the COCO toolkit splits them with Stanford's tokenizer: Penn Treebank rules, lower case, no punctuation."""

import re
from functools import lru_cache

import snowballstemmer

from auditor.metrics.wordlists import LISTS


def _any_of(name: str) -> str:
    return "|".join(LISTS["treebank"][name].split())


_LETTER, _ALNUM = r"[^\W\d_]", r"[^\W_]"
_END = rf"(?!{_ALNUM})"
_CLITIC = rf"(?:n't|'(?:s|m|d|re|ve|ll)){_END}"
_PART = rf"(?:[dol]'(?={_ALNUM}{{2}}))?{_ALNUM}+"
_HYPHENED = rf"(?:-{_PART})"
# The first rule that matches wins, so the longer forms come first.
_RULES = (
    r"https?://[^\s\"<>|()]+[^\s\"<>|.!?(){},-]",
    r"\w[\w.+-]{0,63}@\w[\w-]*(?:\.\w+)+",
    r"</?[a-z][\w:.-]*\s?/?>",
    rf"{_LETTER}+?(?=n't{_END})",
    _CLITIC,
    rf"'n'|'(?:em|till?|cause|[2-9]0s){_END}|y'(?={_LETTER})",
    r"[a-z]+[aeiouy]'[aeiou][a-z]*",
    rf"(?:can(?=not{_END})|(?:gon|wan)(?=na{_END})|got(?=ta{_END})|(?:lem|gim)(?=me{_END}))(?![\w-]*-\w)",
    rf"{_ALNUM}++(?:[.,]++{_ALNUM}*+){{1,8}}+{_HYPHENED}+",
    rf"[a-z](?:\.[a-z])+\.(?!{_LETTER})",
    rf"(?:{_any_of('abbreviations')})\.(?!{_LETTER})",
    rf"(?:{_any_of('before_numbers')})\.(?=\s?\d)",
    rf"[a-z]\.(?=[,;:]|\s+(?!(?-i:{_any_of('sentence_starts')})(?!\S))\S)",
    r"(?-i:[A-Z]+(?:[&+][A-Z]+)+)",
    rf"{_LETTER}{_ALNUM}*(?:[.!?]{_LETTER}{_ALNUM}*)+",
    r"[-+]?\d*(?:[.:,]\d+)+|[-+]\d+",
    rf"{_PART}(?:[-_/]{_PART})*",
    rf"[#@]{_LETTER}\w*",
    r"[?!]+|\*+|#+|_+|-+|\.{3,}|\S",
)
_TOKEN = re.compile("|".join(_RULES), re.IGNORECASE)
_PLAIN = re.compile(r"(?:[A-Za-z]+,? +)*+(?:([A-Za-z]+)(\.?) *)?")
_FUSED = frozenset({"cannot", "gonna", "wanna", "gotta", "lemme", "gimme"})
_ABBREVIATIONS = frozenset(LISTS["treebank"]["abbreviations"].split())
_TYPOGRAPHY = str.maketrans({"’": "'", "‘": "`", "“": '"', "”": '"', "–": " -- ", "—": " -- ", "…": "..."})
# The toolkit means to drop round and curly brackets, but looks for their names in capitals, so they stay.
_RENAMED = {"(": "-lrb-", ")": "-rrb-", "[": "-lsb-", "]": "-rsb-", "{": "-lcb-", "}": "-rcb-", "£": "#", "€": "$"}
_DROPPED = re.compile(r"""['"`?!,:;]|\.+|-{1,4}|[^\w\x21-\uffff]""")
_PORTER = snowballstemmer.stemmer("porter")


def tokenize(text: str) -> list[str]:
    # Most captions are plain words with a full stop, and need none of the rules.
    if plain := _PLAIN.fullmatch(text):
        words = text.lower().replace(",", "").replace(".", "").split()
        if _FUSED.isdisjoint(words) and not (plain[2] and words[-1] in _ABBREVIATIONS):
            return words
    found = _TOKEN.findall(text.translate(_TYPOGRAPHY))
    return [_RENAMED.get(token) or token.lower() for token in found if not _DROPPED.fullmatch(token)]


@lru_cache(maxsize=200_000)
def stem(word: str) -> str:
    """Porter's stem."""
    return _PORTER.stemWord(word) or word
