"""A figure is the same wherever it stands, and a sentence agrees with the numbers beside it."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.analysis.evaluating.evaluation import cross_validate
from dtviz.analysis.evaluating.pruning_curve import (
    confidence_curve,
    cost_complexity_curve,
    without_pruning,
)
from dtviz.analysis.explaining.answers import mark
from dtviz.tree.numbers import score, told_apart
from tests.driving import ROOT

CASES = ROOT / "tests" / "table" / "cases"


def test_the_training_error_is_the_share_of_rows_predicted_wrongly():
    table = dtviz.read_table(CASES / "churn.csv")
    model = dtviz.fit(table, algorithm="c45")
    wrong = np.mean(model.predict(table.frame) != table.frame[table.target])
    steps = confidence_curve(without_pruning(model.fitted, None)).steps.set_index("value")
    assert steps["training"][0.25] == pytest.approx(wrong)
    assert dtviz.compare(table).scores["training_accuracy"]["c45"] == pytest.approx(1 - wrong)


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_the_curve_knows_the_error_that_each_of_its_trees_has_once_in_use(algorithm):
    table = dtviz.load_sample("watermelon-3.0")
    curve = cost_complexity_curve(
        without_pruning(dtviz.fit(table, algorithm=algorithm).fitted, None)
    )
    for step, error in enumerate(curve.steps["in_use"]):
        used = dtviz.fit(table, algorithm=algorithm, **curve.options_at(step))
        assert cross_validate(used.fitted).loss == pytest.approx(error)


def test_a_cut_bears_the_penalty_whether_it_is_found_or_picked():
    model = dtviz.fit(dtviz.load_sample("penguins"), algorithm="c45")
    why, root = model.explain(), model.root
    picked = why.split_table(root.feature, root.threshold)
    assert picked.penalty > 0
    assert (
        round(picked.gain_ratio, 3) == round(why.split_table(root.feature).gain_ratio, 3) == 0.789
    )


def test_a_gain_below_the_average_is_named_with_its_penalty():
    differences = dtviz.compare(dtviz.read_table(CASES / "churn.csv")).differences
    sentences = " ".join(str(difference.sentence) for difference in differences.values())
    gain, average = sentences.split("leaves a gain of ")[1].split(", below the average of ")[:2]
    assert float(gain) < float(average[:5])


def test_a_lead_on_few_rows_is_stated_with_the_reason_for_doubt():
    rows = pd.DataFrame({"x": np.arange(90.0), "y": np.repeat(list("abc"), 30)})
    contenders = {"deep": {}, "stump": {"max_depth": 1}}
    verdict = str(dtviz.compare(rows, "y", contenders=contenders, test=rows[1::3]).verdict)
    assert "deep leads by 33.3 points: its held-out accuracy is 100.0%, against 66.7%" in verdict
    assert "only 30 rows" in verdict


def test_small_numbers_get_enough_digits():
    assert [score(0.00123), score(0.00071), score(0.381)] == ["0.0012", "0.00071", "0.381"]
    assert told_apart([0.0401, 0.0404, 0.2]) == ["0.0401", "0.0404", "0.200"]
    rows = pd.DataFrame({"x": np.arange(40.0), "y": np.repeat([0.00068, 0.00074], 20)})
    text = dtviz.fit(rows, "y", task="regression").to_text()
    assert "0.00068" in text
    assert "0.00074" in text


@pytest.mark.parametrize(("typed", "right"), [("0.0", False), ("0", False), ("0.03", True)])
def test_zero_is_not_a_rounding_of_a_small_gain(typed, right):
    why = dtviz.fit(dtviz.load_sample("tennis"), algorithm="id3").explain()
    assert mark(typed, "gain", why, "temperature")[0].right == right  # Mitchell has 0.029
