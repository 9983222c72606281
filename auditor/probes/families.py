"""Families of words that exclude each other, read from the files in data/."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, lru_cache
from importlib.resources import files


@dataclass(frozen=True, slots=True)
class Member:
    words: tuple[str, ...]
    offered: bool


Family = tuple[Member, ...]


def read(name: str) -> str:
    return (files("auditor.probes") / "data" / name).read_text(encoding="utf-8")


def lines(name: str) -> list[str]:
    return [line for line in read(f"{name}.txt").splitlines() if line and not line.startswith("#")]


@cache
def _families_by_word(name: str) -> dict[str, list[Family]]:
    index: dict[str, list[Family]] = {}
    for line in lines(name):
        source, arrow, listed = line.rpartition(" -> ")
        parts = [f"[{source}]"] * bool(arrow) + listed.split(", ")
        family = tuple(Member(tuple(part.strip("[]").split("/")), part[0] != "[") for part in parts)
        for word in {word for member in family[: 1 if arrow else None] for word in member.words}:
            index.setdefault(word, []).append(family)
    return index


def knows(name: str, word: str) -> bool:
    return word in _families_by_word(name)


def _members(name: str, word: str, closest_first: bool = False) -> list[Member]:
    """The other members of a word's families that are offered as rivals."""
    found: list[Member] = []
    for family in _families_by_word(name).get(word, ()):
        home = next(place for place, member in enumerate(family) if word in member.words)
        places = sorted(range(len(family)), key=lambda place: abs(place - home) if closest_first else place)
        found += [family[place] for place in places if family[place].offered and word not in family[place].words]
    return found


def synonyms(name: str, word: str) -> set[str]:
    families = _families_by_word(name).get(word, ())
    return {word}.union(*(member.words for family in families for member in family if word in member.words))


@lru_cache(maxsize=4096)
def compatible(name: str, word: str) -> frozenset[str]:
    """The words that may be true wherever this one is: itself, its synonyms and those that are near it."""
    same = synonyms(name, word)
    return frozenset(same.union(*(line for line in _near() if line & same)))


def rival_words(name: str, word: str, said: Iterable[str], closest_first: bool = False) -> list[str]:
    """The rivals of a word, without those that go with it or with anything else that is said."""
    barred = compatible(name, word).union(*(compatible(name, other) for other in said))
    offered = (member.words[0] for member in _members(name, word, closest_first))
    return [rival for rival in dict.fromkeys(offered) if rival not in barred]


@cache
def _near() -> tuple[frozenset[str], ...]:
    return tuple(frozenset(line.split(", ")) for line in lines("near"))
