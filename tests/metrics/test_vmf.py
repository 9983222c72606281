import numpy as np
import pytest
import torch

from auditor.metrics.vmf import fit_mixture
from tests.metrics import plain_msd as plain


def fitted(points, components):
    return fit_mixture(torch.tensor(points, dtype=torch.float32)[None], components)[0]


@pytest.mark.parametrize("dimensions", [16, 256], ids=["more points than dimensions", "fewer"])
def test_planted_components_are_found(dimensions):
    rng = np.random.default_rng(0)
    centres = np.eye(dimensions)[:3]
    mixture = fitted(rng.permutation(plain.clusters(rng, centres, [100, 60, 40])), 3)
    order = mixture.log_weights[0].argsort(descending=True)
    assert mixture.log_weights[0, order].exp().tolist() == pytest.approx([0.5, 0.3, 0.2], abs=0.01)
    assert ((mixture.means[0, order].numpy() * centres).sum(1) > 0.99).all()


@pytest.mark.parametrize(("size", "dimensions", "components"), [(49, 64, 3), (200, 24, 5), (2, 8, 3), (1, 8, 2)])
def test_density_matches_the_float64_loop(size, dimensions, components):
    rng = np.random.default_rng(size)
    points, others = plain.unit(rng.normal(size=(size, dimensions)) + 1), plain.unit(rng.normal(size=(9, dimensions)))
    found = fitted(points, components).log_density(torch.tensor(others, dtype=torch.float32)[None])
    np.testing.assert_allclose(found[0], plain.log_density(plain.fit(points, components), others), atol=1e-3)


def test_a_small_set_has_no_more_components_than_points():
    weights = fitted(np.eye(4)[:2], 5).log_weights.exp()
    assert weights[0].tolist() == pytest.approx([0.5, 0.5, 0, 0, 0])


@pytest.mark.parametrize("points", [[[1, 0]] * 5, [[1, 0], [-1, 0], [1, 0], [-1, 0]]], ids=["same", "opposite"])
def test_degenerate_points_keep_their_density(points):
    found = fitted(points, 3).log_density(torch.tensor([[[1.0, 0.0]]]))
    assert found.item() == pytest.approx(20 + np.log(np.mean(np.array(points)[:, 0] == 1)), abs=1e-4)
