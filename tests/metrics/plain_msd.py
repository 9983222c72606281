"""MSD as its definition reads: float64, one pair at a time."""

import numpy as np
from scipy.special import logsumexp, softmax


def unit(vectors):
    vectors = np.asarray(vectors, dtype=np.float64)
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def fit(points, components):
    chosen = [int(np.argmax(points @ points.mean(0)))]
    while len(chosen) < min(components, len(points)):
        chosen.append(int(np.argmax([min(np.linalg.norm(p - points[c]) for c in chosen) for p in points])))
    means, weights = points[chosen], np.full(len(chosen), 1 / len(chosen))
    for _ in range(20):
        shares = softmax(np.log(weights) + 20 * points @ means.T, axis=1)
        means, weights = unit(shares.T @ points), shares.mean(0)
    return means, weights


def log_density(mixture, points):
    means, weights = mixture
    return logsumexp(np.log(weights) + 20 * points @ means.T, axis=1)


def msd(patches, tokens, cosine=None):
    patches, tokens = unit(patches), unit(tokens)
    image_components, text_components = (3, 2) if len(tokens) <= 30 else (5, 3)
    image, text = fit(patches, image_components), fit(tokens, text_components)
    patch_terms = log_density(image, patches) - log_density(text, patches)
    token_terms = log_density(text, tokens) - log_density(image, tokens)
    beta = 1 / (1 + np.exp((len(tokens) - 20) / 3))
    cosine = unit(patches.mean(0)) @ unit(tokens.mean(0)) if cosine is None else cosine
    return {
        "msd": cosine - 0.1 * (beta * patch_terms.mean() + (1 - beta) * token_terms.mean()),
        "cosine": cosine,
        "coverage": patch_terms.mean(),
        "support": token_terms.mean(),
        "patch_terms": patch_terms,
        "token_terms": token_terms,
    }


def clusters(rng, centres, sizes, spread=0.5):
    """Unit vectors around the given centres."""
    points = np.repeat(centres, sizes, axis=0)
    return unit(points + rng.normal(size=points.shape) * spread / np.sqrt(points.shape[1]))
