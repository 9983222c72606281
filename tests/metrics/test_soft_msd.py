import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax

from auditor.metrics.soft_msd import soft_msd


def plain(cosines, divergences):
    count = len(cosines)
    doubt = 1 if count == 1 else np.clip(count / (count - 1) * (1 - softmax(cosines / 0.2).max()), 0, 1)
    return cosines - 0.1 * doubt * divergences


def test_matches_the_definition_for_each_image():
    rng = np.random.default_rng(0)
    images, cosines, divergences = rng.integers(0, 25, 60), rng.uniform(-1, 1, 60), rng.uniform(0, 15, 60)
    columns = (pd.Series(values, index=range(100, 160)) for values in (images, cosines, cosines - 0.1 * divergences))
    found = soft_msd(*columns)
    assert list(found.index) == list(range(100, 160))
    for image in set(images):
        np.testing.assert_allclose(
            found[images == image], plain(cosines[images == image], divergences[images == image])
        )


def test_an_unscored_caption_is_no_candidate():
    found = soft_msd(pd.Series(["a", "a", None]), pd.Series([0.5, None, None]), pd.Series([0.1, None, None]))
    assert found[0] == pytest.approx(0.1)
    assert found[1:].isna().all()


def test_a_run_without_msd_has_no_soft_msd():
    assert soft_msd(pd.Series(["a"]), pd.Series([None]), pd.Series([None])).isna().all()
