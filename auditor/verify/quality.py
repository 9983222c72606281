"""What `quality` is made of: how true a caption's claims are, and how much of the image it covers."""

import math
from collections.abc import Sequence

from auditor.records import Claim


def features(supports: Sequence[tuple[str, float]], named: int, salient: int, cosine: float | None) -> dict[str, float]:
    """From the kind and support of each checked claim, the large objects named of those found, and MSD's cosine."""
    every = [support for _, support in supports]
    objects = [support for kind, support in supports if kind == "object"] or every
    return {
        "truth": math.prod(every),
        "mean_support": sum(every) / len(every),
        "object_support": sum(objects) / len(objects),
        "coverage": (named + 0.5) / (salient + 1),
        "cosine": cosine or 0.0,
    }


def named(claims: Sequence[Claim]) -> set[str]:
    """The COCO classes that a caption says are there."""
    return {claim.label for claim in claims if claim.kind == "object" and claim.label and not claim.negated}
