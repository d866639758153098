"""A split made by hand is drafted, refused and explained as itself."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.analysis.evaluating.evaluation import fold_fits, folds_of
from dtviz.analysis.explaining.drafts import Draft, categories_at, round_cuts
from dtviz.analysis.explaining.measures import MEASURES
from dtviz.analysis.explaining.reasons import under_other_measure, verdict, weighting_note
from dtviz.render.arithmetic.working import Writer
from dtviz.tree.node import Node


@pytest.fixture(scope="module")
def staff():
    return dtviz.fit(dtviz.load_sample("staff"), costs={"Yes": 5}).explain()


def test_every_measure_describes_the_cut_made_by_hand():
    iris = dtviz.load_sample("iris")
    length, width = iris.features[2:]
    why = dtviz.fit(iris, preset="practical", overrides={(): (length, 4.45)}).explain()
    for criterion in ("gini", "entropy"):
        scores = why.scores(criterion)
        assert (scores[length].cut, scores[length].reason) == ("4.45", "by_hand")
        assert not scores[width].tied
    assert str(verdict(why)) == (
        f"**{length} at 4.45** was chosen by hand. Its Gini decrease is 0.225; "
        f"the algorithm would take {length} at 2.45, with 0.333."
    )
    other = str(under_other_measure(why, MEASURES["gain"]))
    assert f"{length} at 2.45** would lead, with 0.918" in other


def test_a_cut_beside_the_best_bears_the_same_penalty():
    penguins = dtviz.load_sample("penguins")
    usual = dtviz.fit(penguins, algorithm="c45").explain()
    feature = usual.node.feature
    curve, best = usual.curve(feature), usual.scores()[feature]
    beside = curve.iloc[curve["best"].argmax() - 1]
    model = dtviz.fit(penguins, algorithm="c45", overrides={(): (feature, beside["threshold"])})
    own = model.explain().scores()[feature]
    assert best.penalty > 0
    assert own.penalty == pytest.approx(best.penalty)
    assert own.gain == pytest.approx(beside["gain"] - best.penalty)
    assert own.gain < best.gain


@pytest.mark.parametrize("algorithm", ["c45", "cart"])
def test_every_fold_stops_the_same_node(algorithm):
    table, options = dtviz.load_sample("penguins"), {"algorithm": algorithm, "preset": "textbook"}
    root = dtviz.fit(table, **options).root
    stop = next(n for child in root.children for n in child.children if not n.is_leaf)
    fit = dtviz.fit(table, overrides={stop.path: None}, **options).fitted
    for _, fold in fold_fits(fit, folds_of(fit.source), None):
        node = Node(fold.tree, fold.tree.find(stop.path))
        assert node.stop == "by_hand"
        assert (node.parent.split, node.parent.parent.split) == (stop.parent.split, root.split)


@pytest.mark.parametrize(
    ("choice", "message"),
    [
        (("Age", [50, 30]), "thresholds of Age must rise, but 30 comes after 50"),
        (("Age", [30, 30]), "thresholds of Age must rise"),
        (("Age", [30], 2), "missing values of Age must be a number from 0 to 1"),
        (("Age", ["young"]), "gives Age a threshold"),
        (("Department", [["Support"], ["Finance", "Support"]]), "Support of Department is in two"),
        (("Department", [["Support"], ["Moon"]]), "Department has no value Moon"),
        (("Department", ["Support", "Finance"]), "must give Department groups"),
        (("Height", 3), "names Height, which is not a feature"),
    ],
)
def test_a_choice_is_refused_by_name(choice, message):
    with pytest.raises(dtviz.DataError, match=message):
        dtviz.fit(dtviz.load_sample("staff"), overrides={(): choice})


@pytest.mark.parametrize(
    ("typed", "cuts"),
    [
        ("4,500", 4500),
        ("4500.5", 4500.5),
        ("4,000; 6,000", (4000, 6000)),
        ("4e3，5000", (4e3, 5e3)),
    ],
)
def test_typed_cuts(staff, typed, cuts):
    assert Draft("Monthly salary", typed).choice(staff) == ("Monthly salary", cuts)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "Type a"),
        ("old", "“old” is not a number"),
        ("50, 30", "must rise"),
        ("5", "one branch"),
    ],
)
def test_a_draft_that_cannot_split_says_why(staff, typed, message):
    with pytest.raises(dtviz.DataError, match=message):
        Draft("Age", typed).tried(staff)


def test_round_values_lie_near_the_best():
    days = pd.date_range("2024-01-01", periods=300)
    frame = pd.DataFrame({"pay": np.arange(300) * 13 + 7, "day": days, "y": np.arange(300) > 113})
    why = dtviz.fit(frame, "y").explain()  # the best cuts are 1482.5 and 23 April
    assert round_cuts(why, "pay") == ["1000", "1400", "1500"]
    assert round_cuts(why, "day") == ["2024-04-01", "2024-05-01"]
    assert Draft("day", "2024-02-01").tried(why).branches[0].weight == 31


def test_categories_show_their_real_rows_and_rates_under_costs(staff):
    frame = dtviz.load_sample("staff").frame
    left = (frame["Left"] == "Yes").groupby(frame["Department"], observed=True)
    found = categories_at(staff, "Department")
    assert {c.name: c.rows for c in found} == pytest.approx(left.size().to_dict())
    assert {c.name: c.rate for c in found} == pytest.approx(left.mean().to_dict())
    split = Draft.of(staff, "Department").with_category(found[0].code, 2).tried(staff)
    assert split.conditions[-1].labels == [found[0].name]
    assert split.counted(split.branches[-1]).weight == pytest.approx(found[0].rows)
    assert Writer("en").split(split).startswith("The costs weight these counts")


def test_an_ordered_branch_with_one_category_left_names_it():
    sizes = pd.Categorical(["S", "M", "L"] * 2, ["S", "M", "L"], ordered=True)
    model = dtviz.fit(pd.DataFrame({"size": sizes, "y": list("pqr") * 2}), "y")
    inner = next(child for child in model.root.children if not child.is_leaf)
    assert "M" in [child.condition.answer() for child in inner.children]
    assert "M" in [branch.answer() for branch in inner.branches]


def test_weighted_figures_say_so():
    frame = pd.DataFrame({"x": np.arange(60), "w": [1, 3] * 30, "y": np.arange(60) > 25})
    why = dtviz.fit(frame, "y", weight="w").explain()
    assert "by their weight in w" in str(weighting_note(why.fit))
    working = Writer("en").split(why.split_table("x"))
    assert "effective number of rows" in working
    assert "}{48}" in working  # 120² / 300
