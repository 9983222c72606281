"""Mixtures of von Mises-Fisher distributions with one fixed concentration, fitted by EM to many point sets at once."""

from dataclasses import dataclass

import torch
from torch import Tensor

KAPPA = 20.0
STEPS = 20
_TINY = 1e-30


@dataclass(frozen=True)
class Mixture:
    """One mixture for each of B point sets. A component that a small set cannot fill has no weight."""

    means: Tensor
    """[B, K, D], unit vectors."""
    log_weights: Tensor
    """[B, K]."""

    def __getitem__(self, sets: Tensor) -> "Mixture":
        return Mixture(self.means[sets], self.log_weights[sets])

    def log_density(self, points: Tensor) -> Tensor:
        """[B, N] for points [B, N, D]. The normaliser is left out, since it is the same for every mixture."""
        return self.log_density_at(self.means @ points.mT)

    def log_density_at(self, cosines: Tensor) -> Tensor:
        """The same, from the points' cosines with the means, [B, K, N]."""
        # No cosine is past ±1, so these exponentials stay well inside float32 without logsumexp's extra passes.
        return torch.add(self.log_weights[..., None], cosines, alpha=KAPPA).exp_().sum(1).log_()


def fit_mixture(points: Tensor, components: int, real: Tensor | None = None) -> tuple[Mixture, Tensor]:
    """The mixtures of unit vectors [B, N, D], and their log density at those points. `real` is false at padding."""
    real = torch.ones_like(points[..., 0]) if real is None else real.to(points.dtype)
    sizes, space = real.sum(1)[:, None, None], _Space(points)
    logits = KAPPA * _starting_cosines(space, real, components)
    weights = (torch.arange(components, device=points.device)[:, None] < sizes).to(points.dtype)
    for _ in range(STEPS):
        shares = logits.exp_().mul_(weights)
        shares *= real[:, None] / shares.sum(1, keepdim=True)
        weights = shares.sum(2, keepdim=True)
        # Scaled to sum to 1, so that the mean of a starved component does not underflow.
        shares /= weights + _TINY
        dots = space.dots(shares)
        to_unit = (dots * shares).sum(2, keepdim=True).clamp_(min=_TINY).rsqrt_()
        logits = dots.mul_(KAPPA * to_unit)
    mixture = Mixture((shares * to_unit) @ points, (weights / sizes).log()[..., 0])
    return mixture, mixture.log_density_at(logits / KAPPA)


class _Space:
    """Dot products among the points. A mean is a blend of points, so few points need only their Gram matrix."""

    def __init__(self, points: Tensor) -> None:
        self._points = points
        self._gram = points @ points.mT if points.shape[1] < points.shape[2] else None

    def dots(self, blends: Tensor) -> Tensor:
        """[B, K, N]: each point's dot product with K weighted sums of the points."""
        if self._gram is None:
            return torch.bmm(torch.bmm(blends, self._points), self._points.mT)
        return torch.bmm(blends, self._gram)


def _starting_cosines(space: _Space, real: Tensor, components: int) -> Tensor:
    """Cosines with the point nearest the mean, then with the farthest point each time: row order plays no part."""
    places = torch.arange(real.shape[1], device=real.device)
    padding = real == 0
    choice = space.dots(real[:, None])[:, 0].masked_fill(padding, -torch.inf).argmax(1, keepdim=True)
    cosines = space.dots((places == choice).to(real.dtype)[:, None])
    for _ in range(components - 1):
        choice = cosines.amax(1).masked_fill(padding, torch.inf).argmin(1, keepdim=True)
        cosines = torch.cat([cosines, space.dots((places == choice).to(real.dtype)[:, None])], dim=1)
    return cosines
