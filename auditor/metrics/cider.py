"""CIDEr and CIDEr-D (Vedantam et al., 2015). An n-gram weighs more, the fewer images' references hold it."""

from itertools import chain

import numpy as np
from scipy import sparse

from auditor.metrics.corpus import Corpus
from auditor.metrics.tokens import stem

SIGMA = 6


def is_defined(corpus: Corpus) -> bool:
    """Where all images have the same references, as one image has, none of their n-grams has any weight."""
    return len({frozenset(group) for group in corpus.references}) > 1


def cider(corpus: Corpus) -> np.ndarray:
    """The first form: stems, and plain cosines."""
    return _consensus(corpus.mapped(stem), guarded=False)


def cider_d(corpus: Corpus) -> np.ndarray:
    """The COCO toolkit's form, which repeating words or padding a caption cannot raise."""
    return 10 * _consensus(corpus, guarded=True)


def _consensus(corpus: Corpus, guarded: bool) -> np.ndarray:
    squared_weights = [weights**2 for weights in _weights(corpus)]
    norms = [np.sqrt(grams.power(2) @ squares) for grams, squares in zip(corpus.grams, squared_weights, strict=True)]
    scores = []
    for pairs in corpus.pairs():
        cosines = np.zeros(len(pairs.captions))
        for grams, squares, norm in zip(corpus.grams, squared_weights, norms, strict=True):
            own, theirs = grams[pairs.captions], grams[pairs.references]
            dots = (own.minimum(theirs) if guarded else own).multiply(theirs) @ squares
            sizes = norm[pairs.captions] * norm[pairs.references]
            cosines += dots / np.where(sizes > 0, sizes, 1) / len(norms)
        if guarded:
            gaps = corpus.lengths[pairs.captions] - corpus.lengths[pairs.references]
            cosines *= np.exp(-(gaps**2) / (2 * SIGMA**2))
        scores.append(np.add.reduceat(cosines, pairs.starts) / pairs.counts)
    return np.concatenate(scores)


def _weights(corpus: Corpus) -> list[np.ndarray]:
    """For each order, the inverse document frequency of each n-gram."""
    images = len(corpus.references)
    owners = np.repeat(np.arange(images), [len(group) for group in corpus.references])
    places = owners, np.fromiter(chain.from_iterable(corpus.references), int)
    holds = sparse.csr_array((np.ones(len(owners)), places), shape=(images, len(corpus.texts)))
    frequencies = (np.bincount((holds @ grams).indices, minlength=grams.shape[1]) for grams in corpus.grams)
    return [np.log(images / np.maximum(frequency, 1)) for frequency in frequencies]
