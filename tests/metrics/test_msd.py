import numpy as np
import pytest
import torch

from auditor.metrics import msd
from tests.metrics import plain_msd as plain

LENGTHS = [1, 2, 10, 30, 31, 3, 80, 20]
OWNERS = [0, 3, 3, 1, 3, 0, 1, 3]


@pytest.fixture(scope="module")
def batch():
    rng = np.random.default_rng(1)
    centres = plain.unit(rng.normal(size=(6, 48)))
    images = np.stack([plain.clusters(rng, centres, rng.multinomial(64, [1 / 6] * 6)) for _ in range(4)])
    return images, [plain.clusters(rng, centres, rng.multinomial(length, [1 / 6] * 6), 1) for length in LENGTHS]


def run(images, captions, owners, device="cpu"):
    patches, tokens = (torch.tensor(a, dtype=torch.float32).to(device) for a in (images, np.concatenate(captions)))
    arguments = patches, tokens, [len(caption) for caption in captions], owners
    found = msd.divergences(*arguments)
    return found, found.msd(msd.mean_cosines(*arguments))


@pytest.mark.parametrize("tokens_at_once", [16_384, 25])
def test_matches_the_float64_loop(batch, monkeypatch, tokens_at_once):
    monkeypatch.setattr(msd, "_TOKENS_AT_ONCE", tokens_at_once)
    images, captions = batch
    found, scores = run(images, captions, OWNERS)
    expected = [plain.msd(images[owner], caption) for owner, caption in zip(OWNERS, captions, strict=True)]
    np.testing.assert_allclose(scores, [e["msd"] for e in expected], atol=1e-4)
    for name in ("coverage", "support", "patch_terms"):
        np.testing.assert_allclose(getattr(found, name), [e[name] for e in expected], atol=1e-3)
    np.testing.assert_allclose(found.token_terms, np.concatenate([e["token_terms"] for e in expected]), atol=1e-3)


def test_attributions_average_to_the_divergences(batch):
    found, _ = run(*batch, OWNERS)
    np.testing.assert_allclose(found.patch_terms.mean(1), found.coverage, atol=1e-5)
    np.testing.assert_allclose([terms.mean() for terms in found.token_terms.split(LENGTHS)], found.support, atol=1e-5)


def test_row_order_and_batch_mates_change_nothing(batch):
    images, captions = batch
    rng = np.random.default_rng(2)
    alone = [
        run(rng.permutation(images[owner])[None], [rng.permutation(caption)], [0])[1].item()
        for owner, caption in zip(OWNERS, captions, strict=True)
    ]
    np.testing.assert_allclose(alone, run(images, captions, OWNERS)[1], atol=1e-4)


def test_an_omission_raises_coverage_and_an_invention_raises_support():
    rng = np.random.default_rng(3)
    dog, grass, invented = np.eye(64)[:3]
    image = plain.clusters(rng, [dog, grass], [32, 32])
    captions = [plain.clusters(rng, centres, [4, 4]) for centres in ([dog, grass], [dog, dog], [dog, invented])]
    found, _ = run(image[None], captions, [0, 0, 0])
    assert found.coverage[1] > found.coverage[0] + 5
    assert found.patch_terms[1, 32:].min() > found.patch_terms[1, :32].max()
    assert found.support[2] > max(found.support[:2]) + 5
    assert found.token_terms[20:].min() > found.token_terms[16:20].max()


def test_em_stays_in_float32_under_autocast(batch):
    images, captions = batch
    patches, tokens = torch.tensor(images).bfloat16(), torch.tensor(captions[2]).bfloat16()
    with torch.autocast("cpu", torch.bfloat16):
        lowered = msd.divergences(patches, tokens, [10], [1])
    assert torch.equal(lowered.patch_terms, msd.divergences(patches.float(), tokens.float(), [10], [1]).patch_terms)


def test_nothing_is_read_back_from_the_device(batch):
    """A meta tensor has no values, so any wait for one, or a tensor left on the host, raises."""
    found, scores = run(*batch, OWNERS, device="meta")
    assert scores.is_meta and found.token_terms.shape == (sum(LENGTHS),)


def test_pooling_takes_square_blocks():
    grid = torch.eye(4)[torch.tensor([[0, 0, 1, 1], [0, 0, 1, 1], [2, 2, 3, 3], [2, 2, 3, 3]])]
    assert torch.equal(msd.pooled(grid[None], 2)[0], torch.eye(4))
