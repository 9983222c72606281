"""BLEU (Papineni et al., 2002), as counts that add up over any set of captions."""

import numpy as np
import pandas as pd
from scipy import sparse

from auditor.metrics.corpus import ORDERS, Corpus, Pairs

MATCHES = tuple(f"bleu_match_{order}" for order in ORDERS)
TOTALS = tuple(f"bleu_total_{order}" for order in ORDERS)
COUNTS = (*MATCHES, *TOTALS, "bleu_length", "bleu_reference_length")
SCORES = tuple(f"bleu_{order}" for order in ORDERS)


def bleu_counts(corpus: Corpus) -> pd.DataFrame:
    """The columns in COUNTS, for each caption."""
    return pd.DataFrame(np.concatenate([_counts(corpus, pairs) for pairs in corpus.pairs()]), columns=list(COUNTS))


def bleu(counts: pd.DataFrame) -> pd.DataFrame:
    """The columns in SCORES, with no smoothing, for each row of counts: one caption's, or the sums of many."""
    precisions = counts[list(MATCHES)].to_numpy(float) / np.maximum(counts[list(TOTALS)].to_numpy(float), 1)
    ratio = counts["bleu_reference_length"].to_numpy(float) / np.maximum(counts["bleu_length"].to_numpy(float), 1)
    scores = np.exp(np.minimum(1 - ratio, 0))[:, None] * np.cumprod(precisions, axis=1) ** (1 / np.array(ORDERS))
    return pd.DataFrame(scores, index=counts.index, columns=list(SCORES))


def _counts(corpus: Corpus, pairs: Pairs) -> np.ndarray:
    lengths = corpus.lengths[pairs.captions[pairs.starts]]
    matches = [_clipped_matches(grams, pairs) for grams in corpus.grams]
    totals = [np.maximum(lengths - order + 1, 0) for order in ORDERS]
    return np.column_stack([*matches, *totals, lengths, _closest_lengths(corpus.lengths, pairs)]).astype(np.int64)


def _clipped_matches(grams: sparse.csr_array, pairs: Pairs) -> np.ndarray:
    """An n-gram counts at most as often as the one reference that has it most."""
    shared = grams[pairs.captions].minimum(grams[pairs.references]).tocoo()
    owners = np.repeat(np.arange(len(pairs.counts)), pairs.counts)[shared.row]
    places, keys = pd.factorize(owners * grams.shape[1] + shared.col)
    best = np.zeros(len(keys))
    np.maximum.at(best, places, shared.data)
    return np.bincount(keys // grams.shape[1], best, len(pairs.counts))


def _closest_lengths(lengths: np.ndarray, pairs: Pairs) -> np.ndarray:
    """The length of the reference nearest in length, and of the shorter one in a tie."""
    own, theirs, base = lengths[pairs.captions], lengths[pairs.references], lengths.max() + 1
    return np.minimum.reduceat(np.abs(theirs - own) * base + theirs, pairs.starts) % base
