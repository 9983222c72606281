"""What heatmaps say of a claim. A map is a grid of each patch's cosine with a phrase."""

import numpy as np
from scipy.special import softmax

TEMPERATURE = 0.05
"""Turns a map into chances. The aligner is fitted at it, so a change needs a new aligner."""
_AXES = {"left of": (0, 1), "right of": (0, -1), "above": (1, 1), "below": (1, -1)}
"""The axis of a grid to sum away, and whether the first thing comes first along the other."""


def gain(statement: np.ndarray, noun: np.ndarray) -> float:
    """Where a thing is, how much more it looks like all that is said of it than like its bare noun."""
    return float((_place(noun) * (statement - noun)).sum())


def lean(first: np.ndarray, second: np.ndarray, direction: str) -> float:
    """The chance that the first thing lies in a direction from the second, less that of the opposite: -1 to 1."""
    axis, sign = _AXES[direction]
    a, b = _place(first).sum(axis), _place(second).sum(axis)
    steps = np.arange(len(a))
    return sign * float(a @ np.sign(steps - steps[:, None]) @ b)


def _place(grid: np.ndarray) -> np.ndarray:
    """The chance of each patch that the thing is there."""
    return softmax(grid.astype(float) / TEMPERATURE)
