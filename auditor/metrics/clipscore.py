"""CLIPScore and RefCLIPScore (Hessel et al., 2021), from cosines."""

import numpy as np

PREFIX = "A photo depicts "
SCALE = 2.5

Caption = tuple[str, tuple[str, ...]]
"""A text and its sentences."""


def clipscore(cosines: np.ndarray) -> np.ndarray:
    """From the cosine of each image with its prefixed caption."""
    return SCALE * np.maximum(cosines, 0)


def refclipscore(score: float, reference_cosines: np.ndarray) -> float:
    """The harmonic mean of a CLIPScore and the caption's best cosine with a reference."""
    best = max(float(reference_cosines.max()), 0.0)
    return 2 * score * best / (score + best) if score + best else 0.0
