import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz import charts
from dtviz.analysis.evaluating.regions import decision_regions
from dtviz.tree.node import Node
from tests.made_up import mixed


def predictions_at(regions, x, y):
    """Of every region that holds the point."""
    return [
        Node(regions.tree, end).prediction
        for end in regions.ends
        if all(
            any(a <= at < b for a, b in spans)
            for at, spans in zip((x, y), regions.areas[end], strict=True)
        )
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_regions_fill_the_plane_as_scikit_learn_predicts(seed):
    trees = pytest.importorskip("sklearn.tree")
    frame = mixed(seed, 200, 0, gaps=0)[["size", "count", "y"]]
    peer = trees.DecisionTreeRegressor(max_depth=3, min_samples_leaf=8).fit(
        frame[["size", "count"]].to_numpy(), frame["y"]
    )
    model = dtviz.fit(frame, "y", preset="textbook", max_depth=3, min_samples_leaf=8)
    regions = decision_regions(model.fitted, "size", "count")
    points = np.random.default_rng(seed).uniform(frame.min()[:2], frame.max()[:2], (200, 2))
    for point, expected in zip(points, peer.predict(points), strict=True):
        assert predictions_at(regions, *point) == [pytest.approx(expected)]
    assert regions.other_features == []


def test_a_split_on_another_feature_follows_the_selected_node():
    model = dtviz.fit(dtviz.load_sample("tennis"), algorithm="id3")
    outlook, humidity = (model.tree.schema.features[n].categories for n in (0, 2))
    for branch in model.root.children[2].children:  # rain, and then each wind
        regions = decision_regions(model.fitted, "outlook", "humidity", selected=branch.index)
        assert regions.other_features == ["wind"]
        at = outlook.index("rain"), humidity.index("high")
        assert predictions_at(regions, *at) == [
            {"weak": "yes", "strong": "no"}[branch.condition.labels[0]]
        ]
        # Nine days are sunny or overcast. Of the rainy ones, three have weak wind and two strong.
        assert regions.inside.sum() == {"yes": 12, "no": 11}[branch.prediction]
    assert "wind = weak" in charts.regions(model, "outlook", "humidity").layout.title.text


def test_cuts_are_labelled_and_come_one_step_at_a_time():
    model = dtviz.fit(dtviz.load_sample("iris"), preset="textbook", max_depth=2)
    axes = "petal length", "petal width"
    assert [note["text"] for note in charts.regions(model, *axes).layout.annotations] == [
        "2.45",
        "1.75",
    ]
    first = decision_regions(model.fitted, *axes, is_split={0}.__contains__)
    assert ([cut.text for cut in first.cuts], len(first.ends)) == (["2.45"], 2)


def test_one_feature_and_a_numeric_target_give_a_step_function():
    frame = pd.DataFrame({"x": [1, 2, 3, 4, 5, 6], "y": [1.5, 2.5, 2.0, 7.5, 8.5, 8.0]})
    figure = charts.regions(dtviz.fit(frame, "y", max_depth=1), "x")
    (line,) = (trace for trace in figure.data if trace["mode"] == "lines")
    assert list(line["y"]) == [2, 2, 8, 8]
    assert list(line["x"][1:3]) == [3.5, 3.5]
