"""Captions with their references, as sparse counts of n-grams: what BLEU and CIDEr are computed from."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np
import pandas as pd
from scipy import sparse

from auditor.metrics.tokens import tokenize

ORDERS = (1, 2, 3, 4)
_CAPTIONS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Pairs:
    """Each of a run of captions beside each of its references. A caption's pairs lie together."""

    captions: np.ndarray
    """For each pair, the index of the caption's text."""
    references: np.ndarray
    """For each pair, the index of the reference's text."""
    counts: np.ndarray
    """For each caption, how many pairs it has."""

    @cached_property
    def starts(self) -> np.ndarray:
        return np.cumsum(self.counts) - self.counts


@dataclass(frozen=True)
class Corpus:
    """Each distinct text is tokenized and counted once."""

    texts: list[list[str]]
    captions: np.ndarray
    """For each caption, the index of its text."""
    images: np.ndarray
    """For each caption, the index of its image."""
    references: list[tuple[int, ...]]
    """For each image, the indices of its references' texts."""

    @classmethod
    def of(cls, captions: Sequence[str], references: Sequence[Sequence[str]], images: Iterable[Hashable]) -> "Corpus":
        """Every caption needs a reference. Captions are of one image when its name and its references are the same."""
        texts: dict[str, int] = {}
        known: dict[tuple[Hashable, tuple[str, ...]], int] = {}
        owners = [known.setdefault(key, len(known)) for key in zip(images, map(tuple, references), strict=True)]
        groups = [tuple(texts.setdefault(text, len(texts)) for text in group) for _, group in known]
        candidates = [texts.setdefault(text, len(texts)) for text in captions]
        return cls([tokenize(text) for text in texts], np.array(candidates), np.array(owners), groups)

    def mapped(self, change: Callable[[str], str]) -> "Corpus":
        return replace(self, texts=[[change(word) for word in text] for text in self.texts])

    def __iter__(self) -> Iterator[tuple[list[str], list[list[str]]]]:
        """Each caption's words, with those of its references."""
        for caption, image in zip(self.captions.tolist(), self.images.tolist(), strict=True):
            yield self.texts[caption], [self.texts[text] for text in self.references[image]]

    def pairs(self) -> Iterator[Pairs]:
        for start in range(0, len(self.captions), _CAPTIONS_AT_ONCE):
            rows = slice(start, start + _CAPTIONS_AT_ONCE)
            groups = [self.references[image] for image in self.images[rows]]
            counts = np.array([len(group) for group in groups])
            yield Pairs(np.repeat(self.captions[rows], counts), np.fromiter(chain(*groups), int), counts)

    @cached_property
    def lengths(self) -> np.ndarray:
        return np.array([len(text) for text in self.texts])

    @cached_property
    def grams(self) -> list[sparse.csr_array]:
        """For each order, how often each text holds each n-gram."""
        words, vocabulary = pd.factorize(np.array(list(chain.from_iterable(self.texts)), dtype=object))
        owners = np.repeat(np.arange(len(self.texts)), self.lengths)
        ends = np.cumsum(self.lengths)[owners]
        places, grams, tables = np.arange(len(words)), np.zeros_like(words), []
        for order in ORDERS:
            # An n-gram is numbered by the shorter one that it starts with, and its last word.
            fits = places + order <= ends[places]
            places = places[fits]
            grams, distinct = pd.factorize(grams[fits] * len(vocabulary) + words[places + order - 1])
            shape = len(self.texts), max(len(distinct), 1)
            tables.append(sparse.csr_array((np.ones(len(places)), (owners[places], grams)), shape=shape))
        return tables
