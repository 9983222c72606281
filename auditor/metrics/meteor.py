"""METEOR as Banerjee and Lavie defined it in 2005. The COCO toolkit's METEOR 1.5 gives other numbers."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import islice

from auditor.metrics.tokens import stem

Senses = Callable[[str], Iterable[str]]
Link = tuple[int, int]
_MOST_PARTNERS = 64


def meteor(caption: Sequence[str], references: Sequence[Sequence[str]], senses: Senses) -> float:
    """The score against the best reference. `senses` gives a word's synonym sets."""
    return max(_score(align(caption, reference, senses), len(caption), len(reference)) for reference in references)


def align(caption: Sequence[str], reference: Sequence[str], senses: Senses) -> set[Link]:
    """Links words one to one: the same word first, then the same stem, then synonyms."""
    links: set[Link] = set()
    stages: tuple[Senses, ...] = (lambda word: (word,), lambda word: (stem(word),), senses)
    ours, theirs = dict(enumerate(caption)), dict(enumerate(reference))
    for keys in stages:
        # The bound on a word's partners is for a caption stuck in a loop. Rounds go on until no link is left to make.
        while candidates := _candidates(ours, theirs, keys):
            _link_runs(candidates, links, ours, theirs)
    return links


def _candidates(ours: dict[int, str], theirs: dict[int, str], keys: Senses) -> set[Link]:
    places = defaultdict(list)
    for j, word in theirs.items():
        for key in keys(word):
            places[key].append(j)
    return {
        (i, j) for i, word in ours.items() for key in keys(word) for j in islice(places.get(key, ()), _MOST_PARTNERS)
    }


def _link_runs(candidates: set[Link], links: set[Link], ours: dict[int, str], theirs: dict[int, str]) -> None:
    """Takes first the runs of candidates that make the longest chunks, and removes their words from the free ones."""
    queue = _runs(candidates, links)
    heapq.heapify(queue)
    while queue:
        *_, run = heapq.heappop(queue)
        free = {(i, j) for i, j in run if i in ours and j in theirs}
        if len(free) < len(run):
            for rest in _runs(free, links):
                heapq.heappush(queue, rest)
            continue
        links |= free
        for i, j in run:
            del ours[i], theirs[j]


def _runs(candidates: set[Link], links: set[Link]) -> list[tuple[int, int, list[Link]]]:
    """Each unbroken diagonal of candidates, after its rank: by length with the links it joins, then displacement."""
    runs = []
    for i, j in candidates:
        if (i - 1, j - 1) not in candidates:
            length = 1
            while (i + length, j + length) in candidates:
                length += 1
            joined = ((i - 1, j - 1) in links) + ((i + length, j + length) in links)
            runs.append((-length - joined, abs(i - j), [(i + step, j + step) for step in range(length)]))
    return runs


def _score(links: set[Link], caption_length: int, reference_length: int) -> float:
    if not links:
        return 0.0
    precision, recall = len(links) / caption_length, len(links) / reference_length
    chunks = sum((i - 1, j - 1) not in links for i, j in links)
    return 10 * precision * recall / (recall + 9 * precision) * (1 - 0.5 * (chunks / len(links)) ** 3)
