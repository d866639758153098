from dataclasses import replace

import numpy as np
import pytest

import dtviz
from dtviz.analysis.evaluating.evaluation import cross_validate, folds_of
from dtviz.analysis.evaluating.pruning_curve import (
    confidence_curve,
    cost_complexity_curve,
    without_pruning,
)
from tests.made_up import mixed


def _frame(n_classes):
    frame = mixed(7, 90, n_classes).dropna(how="all", subset=["size", "count", "colour", "place"])
    return frame.astype(dict.fromkeys(["colour", "place", *["y"] * bool(n_classes)], "category"))


@pytest.mark.parametrize("n_classes", [0, 3])
def test_the_curve_equals_fitting_each_fold_at_each_price(n_classes):
    frame, limits = _frame(n_classes), {"preset": "textbook", "max_depth": 3}
    model = dtviz.fit(frame, "y", **limits)
    curve, folds = cost_complexity_curve(model.fitted), folds_of(model.fitted.source).numbers

    def loss(tree, rows):
        predicted, actual = tree.predict(rows), rows["y"].to_numpy()
        return (predicted != actual) * 1.0 if n_classes else (predicted - actual) ** 2

    def root_cost(rows):
        return loss(dtviz.fit(rows, "y", preset="textbook", max_depth=0), rows).sum()

    trees = [dtviz.fit(frame, "y", **limits, **curve.options_at(s)) for s in curve.steps.index]
    assert curve.steps["leaves"].tolist() == [tree.n_leaves for tree in trees]
    costs = curve.steps["training"].to_numpy() * len(frame)
    alphas = np.append(-np.diff(costs) / np.diff(curve.steps["leaves"]), 0)
    for step, alpha in enumerate([10 * alphas[0], *np.sqrt(alphas[1:] * alphas[:-1])]):
        losses = []
        for fold in range(5):
            training = frame[folds != fold]
            cp = alpha * len(training) / len(frame) / root_cost(training)
            losses += loss(dtviz.fit(training, "y", cp=cp, **limits), frame[folds == fold]).tolist()
        assert curve.steps["held_out"][step] == pytest.approx(np.mean(losses))
        assert curve.steps["standard_error"][step] == pytest.approx(
            np.std(losses) / len(frame) ** 0.5
        )
        assert dtviz.Model.of(curve.fit_at(step)).to_dict() == trees[step].to_dict()


def test_the_confidence_curve_equals_cross_validating_each_value():
    frame = _frame(3)
    curve = confidence_curve(without_pruning(dtviz.fit(frame, "y", algorithm="c45").fitted))
    assert len(curve.steps) > 1
    for _, step in curve.steps.iterrows():
        model = dtviz.fit(frame, "y", algorithm="c45", confidence=step["value"])
        assert model.n_leaves == step["leaves"]
        assert step["held_out"] == pytest.approx(
            1 - cross_validate(model.fitted).scores["accuracy"]
        )


def test_the_one_standard_error_rule():
    curve = cost_complexity_curve(dtviz.fit(dtviz.load_sample("iris"), preset="textbook").fitted)
    steps = curve.steps[:4].assign(
        held_out=[0.6, 0.24, 0.21, 0.2], standard_error=[0.5, 0.1, 0.1, 0.03]
    )
    assert replace(curve, steps=steps).choice == 2
