"""How well two boxes fit a spatial relation, from -1 (the opposite holds) to 1."""

import math
from collections.abc import Callable

from auditor.records import Box
from auditor.verify.detections import area, intersection

_LOOSENESS = 0.08
"""People say "on the left" of a thing that is a little past the middle, too."""


def _centre(box: Box, axis: int) -> float:
    return (box[axis] + box[axis + 2]) / 2


def _size(box: Box, axis: int) -> float:
    return max(box[axis + 2] - box[axis], 1e-3)


def _before(a: Box, b: Box, axis: int) -> float:
    """The distance between the centres, in units of the boxes' size: clear once they stop overlapping."""
    return math.tanh(4 * (_centre(b, axis) - _centre(a, axis)) / (_size(a, axis) + _size(b, axis)))


def _gap(a: Box, b: Box) -> float:
    """The space between the boxes, in units of the larger one's size."""
    gaps = [max(0.0, a[axis] - b[axis + 2], b[axis] - a[axis + 2]) for axis in (0, 1)]
    return math.hypot(*gaps) / math.sqrt(max(area(a), area(b), 1e-4))


def near(a: Box, b: Box) -> float:
    return 2 * math.exp(-_gap(a, b)) - 1


def touching(a: Box, b: Box) -> float:
    return 2 * math.exp(-8 * _gap(a, b)) - 1


def _on(a: Box, b: Box) -> float:
    """Touching, and not reaching lower than what bears it."""
    return min(touching(a, b), math.tanh(6 * (b[3] - a[3]) / _size(a, 1) + 1))


def _inside(a: Box, b: Box) -> float:
    return 2 * intersection(a, b) / max(area(a), 1e-6) - 1


def _in_front(a: Box, b: Box) -> float:
    """Of two things on the ground, the nearer reaches lower in the image."""
    return math.tanh(8 * (a[3] - b[3]))


Fit = Callable[[Box, Box], float]

DIRECTIONS: dict[str, Fit] = {
    "left of": lambda a, b: _before(a, b, 0),
    "right of": lambda a, b: _before(b, a, 0),
    "above": lambda a, b: _before(a, b, 1),
    "below": lambda a, b: _before(b, a, 1),
}
"""Relations that boxes alone can settle."""

CONTACTS: dict[str, Fit] = {
    "on": _on,
    "ride": _on,
    "under": lambda a, b: min(near(a, b), _before(b, a, 1)),
    "in": _inside,
    "near": near,
    "next to": near,
    "in front of": _in_front,
    "behind": lambda a, b: _in_front(b, a),
    "hold": touching,
    "wear": touching,
    "carry": touching,
    "touch": touching,
}
"""Relations that boxes speak for or against, beside the judge."""


def contact(predicate: str) -> Fit | None:
    """The test for a predicate. A verb with a preposition, "sit on", goes by the preposition."""
    return CONTACTS.get(predicate) or CONTACTS.get(predicate.partition(" ")[2])


def direction(predicate: str) -> str | None:
    """The key of DIRECTIONS that a predicate is or ends in: "hang above"."""
    return next((name for name in (predicate, predicate.partition(" ")[2]) if name in DIRECTIONS), None)


def in_frame(box: Box, place: str) -> float | None:
    """How well a box fits a part of the image: left, right, top, bottom or center. None for any other place."""
    x, y = _centre(box, 0) - 0.5, _centre(box, 1) - 0.5
    leans = {"left": -x, "right": x, "top": -y, "bottom": y, "center": 0.25 - max(abs(x), abs(y))}
    return math.tanh(6 * (leans[place] + _LOOSENESS)) if place in leans else None
