"""The aligned space: two small fitted maps that put the judge's patches and MiniLM's word vectors side by side."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import normalize

from auditor.models.device import Device

SIDE = 32
_BLUR_CELLS = 1.0


class Aligner:
    """benchmarks/fit_aligner.py makes the weights. Everything here is float32."""

    def __init__(self, weights: Mapping[str, Tensor], device: Device) -> None:
        self._device = device
        self._weights = {name: device.send(tensor.float()) for name, tensor in weights.items()}

    @classmethod
    def load(cls, path: Path, device: Device) -> "Aligner":
        return cls(load_file(path), device)

    def patches(self, states: Tensor) -> Tensor:
        """[B, 32, 32, D] unit vectors, from the judge's last vision layer."""
        states = states.to(self._device.torch_device).reshape(len(states), SIDE, SIDE, -1)
        mapped = directions(states, self._weights["rest"]) @ self._weights["patch_map"] + self._weights["patch_bias"]
        # Neighbours that agree keep their direction, and a lone stray patch loses its own.
        return normalize(blurred(mapped, _BLUR_CELLS), dim=-1)

    def words(self, vectors: Tensor) -> Tensor:
        """[n, D] unit vectors, from MiniLM's."""
        centred = self._device.send(vectors) - self._weights["word_mean"]
        return normalize(centred @ self._weights["word_map"], dim=-1)


def directions(states: Tensor, rest: Tensor) -> Tensor:
    """Most patches lie close to one resting state and a few very far from it, so only the direction is comparable."""
    return normalize(states.float() - rest, dim=-1)


def blurred(grid: Tensor, cells: float) -> Tensor:
    """A grid [B, G, G, D] under a Gaussian of that many cells."""
    places = torch.arange(grid.shape[1], device=grid.device)
    kernel = (-((places[:, None] - places) ** 2) / (2 * cells**2)).softmax(1)
    # The far tails are denormal numbers, which a CPU multiplies very slowly.
    kernel = kernel * (kernel > 1e-6)
    return kernel @ (kernel @ grid.flatten(2)).reshape(grid.shape)
