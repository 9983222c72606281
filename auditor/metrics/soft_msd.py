"""Soft-MSD: the divergence counts only as far as the cosine leaves the choice among an image's captions in doubt."""

import numpy as np
import pandas as pd

TEMPERATURE = 0.2


def soft_msd(images: pd.Series, cosine: pd.Series, msd: pd.Series) -> pd.Series:
    """Each caption's score among the scored captions of its image. Null where `msd` is."""
    keys = pd.factorize(images)[0]
    cosines, scores = (column.to_numpy(float, na_value=np.nan) for column in (cosine, msd))
    scored = np.isfinite(cosines) & np.isfinite(scores) & (keys >= 0)
    odds = pd.Series(np.exp(cosines[scored] / TEMPERATURE)).groupby(keys[scored])
    count, top = odds.transform("size").to_numpy(), (odds.transform("max") / odds.transform("sum")).to_numpy()
    doubt = np.where(count > 1, np.clip(count / np.maximum(count - 1, 1) * (1 - top), 0, 1), 1)
    soft = np.full(len(keys), np.nan)
    soft[scored] = cosines[scored] - doubt * (cosines - scores)[scored]
    return pd.Series(soft, index=msd.index)
