"""Stability against a plain bootstrap: repeat the drawn rows, and fit them from the start."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import dtviz
from dtviz.analysis.stability import bootstrap
from dtviz.analysis.stability.splits import SplitStability
from dtviz.analysis.stability.trees import Bagging, ResampledTrees
from dtviz.analysis.stability.verdict import NearCopies, verdict
from dtviz.errors import DataError

STUMP = {"preset": "textbook", "max_depth": 1}


def table(rows=120, numeric=False, second=1.0):
    random = np.random.default_rng(3)
    frame = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["a", "b", "c"])
    y = frame["a"] + second * frame["b"] + random.normal(size=rows) / 2
    return frame.assign(y=y if numeric else np.where(y > 0.3, "Yes", "No"))


def drawn(number, rows):
    return np.sort(
        [int(bits >> 32) * rows // 2**32 for bits in np.random.PCG64(number).random_raw(rows)]
    )


def said(frame, path=(), **options):
    model = dtviz.fit(frame, "y", **STUMP, **options)
    return str(verdict(model.stability(path, 100)["wins"], NearCopies(model.explain(path))))


@pytest.mark.parametrize(
    ("options", "numeric"),
    [
        ({}, False),
        ({}, True),
        ({"algorithm": "c45"}, False),
        ({"weight": "w"}, False),
        ({"count": "w"}, False),
        ({"costs": {"Yes": 4}}, False),
    ],
)
@pytest.mark.parametrize("path", [(), (0,)])
def test_wins_and_thresholds_equal_a_plain_bootstrap(options, numeric, path):
    frame = table(numeric=numeric)
    if "w" in options.values():
        frame["w"] = 1 + np.arange(120) % 3
    model = dtviz.fit(frame, "y", **STUMP, **options)
    found = model.stability(path, resamples=21)
    if path:
        frame = frame[frame[model.root.feature] < model.root.threshold]
    if "count" in options:
        frame, options = frame.loc[frame.index.repeat(frame["w"])].drop(columns="w"), {}
    again = [
        dtviz.fit(frame.iloc[drawn(number, len(frame))], "y", **STUMP, **options)
        for number in range(21)
    ]
    winners = pd.Series([one.root.feature for one in again]).value_counts() / 21
    cuts = pd.DataFrame([one.explain().features["threshold"] for one in again])[found.index]
    np.testing.assert_allclose(found["wins"], winners.reindex(found.index, fill_value=0))
    ends = cuts.quantile([0.025, 0.975], interpolation="nearest").T
    np.testing.assert_allclose(found[["low", "high"]], ends)


def test_one_feature_alone_has_the_same_band():
    model = dtviz.fit(table(), "y", **STUMP)
    alone = SplitStability(model.explain(), 30, "b").finish().band("b")
    assert alone == tuple(model.stability(resamples=30).loc["b", ["low", "high"]])


def test_firm_toss_up_and_near_copies():
    assert said(table(second=0)) == "This split is firm: a wins 100% of the resamples."
    mirrored = pd.concat([table(), table().rename(columns={"a": "b", "b": "a"})])
    assert "toss-up: a wins" in (sentence := said(mirrored))
    assert sentence.endswith("for b.")
    frame = table(second=0)
    for copy in (frame["a"] * 2.54, -frame["a"] + frame["c"] / 20):
        sentence = said(frame.assign(d=copy))
        assert sentence.startswith("This split is firm")
        assert "nearly a copy" in sentence
    assert "chosen by hand" in said(frame, overrides={(): "c"})
    assert "is a leaf" in said(table(), (0,))


@pytest.mark.parametrize("resamples", [0, 2.5, "many", True])
def test_a_bad_number_of_resamples_is_refused(resamples):
    with pytest.raises(DataError, match="resamples"):
        dtviz.fit(table(20), "y").stability(resamples=resamples)


@pytest.mark.parametrize("role", [None, "count", "weight"])
@pytest.mark.parametrize("numeric", [False, True])
def test_the_out_of_bag_score_equals_a_plain_loop(role, numeric):
    frame, how = table(60, numeric), {role: "w"} if role else {}
    frame = frame.assign(w=1 + np.arange(60) % 7 // 6) if role else frame
    model = dtviz.fit(frame, "y", **how, **STUMP)
    found = Bagging(model.fitted, 7).finish().scores[7]
    if role == "count":
        frame, how = frame.loc[frame.index.repeat(frame["w"])].drop(columns="w"), {}
    votes = np.full((7, len(frame)), np.nan)
    for number in range(7):
        rows = drawn(number, len(frame))
        tree = dtviz.fit(frame.iloc[rows], "y", preset="textbook", **how)
        votes[number] = tree.predict(frame) if numeric else tree.predict_proba(frame)["Yes"]
        votes[number, rows] = np.nan
    scored = frame.assign(vote=pd.DataFrame(votes).mean().to_numpy()).dropna()
    score = metrics.root_mean_squared_error if numeric else metrics.roc_auc_score
    actual = scored["y"] if numeric else scored["y"] == "Yes"
    expected = score(actual, scored["vote"], sample_weight=scored.get("w"))
    assert found["rmse" if numeric else "auc"] == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("path", [(), (0,)])
def test_copies_make_no_split_look_firmer(path):
    once, copied = (dtviz.fit(pd.concat([table()] * n), "y", **STUMP) for n in (1, 8))
    pd.testing.assert_frame_equal(copied.stability(path, 30), once.stability(path, 30))
    used = [ResampledTrees(model.fitted, 10).finish().used for model in (once, copied)]
    pd.testing.assert_series_equal(*used)


def test_copies_do_not_raise_the_out_of_bag_score():
    frame = table(100).assign(y=["Yes", "No"] * 50)
    model = dtviz.fit(pd.concat([frame] * 4), "y", **STUMP)
    assert Bagging(model.fitted, 15).finish().scores[15]["accuracy"] < 0.65


def test_very_large_counts_are_drawn_without_listing_them():
    frame = pd.DataFrame({"x": list("aabb"), "y": list("pqpq"), "n": [9e8, 1e8, 2e8, 8e8]})
    fit = dtviz.fit(frame, "y", count="n", **STUMP).fitted
    counts, left_out = bootstrap.Bootstrap(fit.source).draw(0)
    assert counts.sum() == 2e9
    np.testing.assert_allclose(counts, frame["n"], rtol=1e-3)
    assert left_out.mean() == pytest.approx(np.exp(-1), abs=0.01)
    assert Bagging(fit, 3).finish().scores[3]["accuracy"] == pytest.approx(0.85, abs=0.01)


def test_use_of_features_equals_a_plain_loop_even_if_interrupted(monkeypatch):
    frame, options = table(second=0.3), {"preset": "textbook", "max_depth": 2}
    monkeypatch.setattr(bootstrap, "_FIRST_ANSWER", -1)
    trees = ResampledTrees(dtviz.fit(frame, "y", **options).fitted, 10)
    next(trees.steps())
    assert trees.done == 1
    again = [dtviz.fit(frame.iloc[drawn(n, 120)], "y", **options) for n in range(10)]
    asked = [{node.feature for node in (one.root, *one.root.children)} for one in again]
    expected = {name: sum(name in names for names in asked) / 10 for name in "abc"}
    assert trees.finish().used.to_dict() == expected


def test_a_feature_that_wins_by_its_many_values_is_not_called_firm():
    random, sentences = np.random.default_rng(0), []
    frame = pd.DataFrame(
        {"state": random.integers(50, size=600).astype(str), "x": np.arange(600) % 3}
    )
    for _ in range(10):
        sentences.append(said(frame.assign(y=random.choice(["a", "b"], 600))))
    assert sum("may be chance" in sentence for sentence in sentences) >= 8
    is_high = random.random(600) < np.where(frame["state"].astype(int) < 20, 0.7, 0.3)
    assert said(frame.assign(y=is_high)).startswith("This split is firm: state")
