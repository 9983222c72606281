"""An image as the models see it: named by its content, and decoded only if some model needs its pixels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from PIL import Image

from auditor.models import pixels
from auditor.records import Box


@dataclass(eq=False)
class Picture:
    key: str
    load: Callable[[], Image.Image] = field(repr=False)
    prepared: dict[str, np.ndarray] = field(default_factory=dict, repr=False)
    """Model inputs that a worker process has already made."""

    @cached_property
    def image(self) -> Image.Image:
        return self.load()

    def tile(self) -> np.ndarray:
        return self.prepared["tile"] if "tile" in self.prepared else pixels.judge_tile(self.image)

    def detector_input(self, side: int) -> np.ndarray:
        return self.prepared["detector"] if "detector" in self.prepared else pixels.detector_input(self.image, side)

    def crop(self, box: Box) -> "Picture":
        def load() -> Image.Image:
            x0, y0, x1, y1 = (round(edge * side) for edge, side in zip(box, self.image.size * 2, strict=True))
            return self.image.crop((x0, y0, max(x1, x0 + 1), max(y1, y0 + 1)))

        return Picture(f"{self.key}:{','.join(f'{edge:.2f}' for edge in box)}", load)


BLANK = Picture("blank", lambda: Image.new("RGB", (pixels.TILE, pixels.TILE), (128, 128, 128)))
"""What the judge says of this image is its bias, whatever the picture."""
