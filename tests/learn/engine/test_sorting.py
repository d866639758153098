"""The radix sort against Python's own, on the values that are hardest for it."""

import numpy as np
import pytest

from dtviz.learn.engine.sorting import MISSING, RANK, ROW, sort_features

HARD = [0.0, -0.0, np.inf, -np.inf, np.nan, 5e-324, -5e-324, 1.7e308, -1.7e308, 1.0, 1 + 2e-16]


@pytest.mark.parametrize("mode", ["always", "never"])
@pytest.mark.parametrize("seed", range(8))
def test_rows_come_in_order_of_value_and_equal_values_share_a_rank(seed, mode, monkeypatch):
    monkeypatch.setenv("DTVIZ_COMPILE", mode)
    random = np.random.default_rng(seed)
    size = int(random.choice([1, 2, 40, 700]))
    noise = random.normal(size=size)
    x = np.array(
        [
            noise,
            noise.round(1),
            1.7e9 + noise.round(),
            np.where(noise > 1, -1e300, 1 + noise * 1e-13),  # too close for the keys to tell apart
            random.choice(HARD, size),
            np.full(size, np.nan),
            np.where(noise > 0, np.nan, 3.0),
        ]
    )
    sort_features(x, lists := np.empty(x.shape, np.int64))
    for cells, words in zip(x.tolist(), lists, strict=True):
        values = sorted({cell for cell in cells if cell == cell})
        ranks = [values.index(cell) if cell == cell else MISSING for cell in cells]
        assert list(zip(words >> RANK, words & ROW, strict=True)) == sorted(
            (rank, row) for row, rank in enumerate(ranks)
        )
