"""The words that stand for a node."""

import pandas as pd

import dtviz


def test_a_shrunken_estimate_is_marked_and_stands_beside_the_rows_own_mean():
    frame = pd.DataFrame({"x": ["a"] * 30 + ["b"] * 30, "y": [100.0] * 30 + [200.0] * 30})
    options = {"task": "regression", "leaves": 2}
    # With as much shrinkage as rows, each leaf moves half way from 150.
    shrunken, plain = (dtviz.fit(frame, "y", shrinkage=s, **options).to_text() for s in (30, 0))
    assert shrunken.startswith("x = a: ≈125 (30 rows, mean 100)")
    assert plain.startswith("x = a: 100 (30 rows)")
