"""The aligned space: a small fitted map that puts the judge's patches beside MiniLM's word vectors."""

from collections.abc import Mapping
from pathlib import Path

import torch
from safetensors.torch import load_file
from torch import Tensor
from torch.nn.functional import normalize

from auditor.models.device import Device

SIDE = 32


class Aligner:
    """benchmarks/fit_aligner.py makes the weights."""

    def __init__(self, weights: Mapping[str, Tensor], device: Device) -> None:
        self._device = device
        self._weights = {name: device.send(tensor.float()) for name, tensor in weights.items()}

    @classmethod
    def load(cls, path: Path, device: Device) -> "Aligner":
        return cls(load_file(path), device)

    def patches(self, states: Tensor) -> Tensor:
        """[B, 32, 32, D] unit vectors, from the judge's last vision layer."""
        states = states.to(self._device.torch_device).float().reshape(len(states), SIDE, SIDE, -1)
        return normalize(torch.nn.functional.linear(states, self._weights["weight"], self._weights["bias"]), dim=-1)

    def words(self, vectors: Tensor) -> Tensor:
        """[n, D] unit vectors, from MiniLM's."""
        return normalize(self._device.send(vectors) - self._weights["word_mean"], dim=-1)
