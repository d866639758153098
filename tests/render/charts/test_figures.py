import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest

import dtviz
from dtviz import charts


def test_a_long_curve_is_thinned_and_keeps_its_peak():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.lognormal(size=100_000)})
    frame["y"] = rng.random(100_000) < np.where(frame["x"] > 1.2, 0.52, 0.48)
    model = dtviz.fit(frame, "y", preset="textbook", max_depth=1)
    line = charts.gain_curve(model, "x").data[0]
    assert len(line["x"]) < 600
    assert line["x"][np.argmax(line["y"])] == model.root.threshold


@pytest.mark.parametrize(
    ("sample", "algorithm"),
    [("penguins", "c45"), ("watermelon-3.0", "id3"), ("fuel-economy", "cart")],
)
def test_every_figure_is_valid_plotly(sample, algorithm):
    table = dtviz.load_sample(sample)
    model, comparison = dtviz.fit(table, algorithm=algorithm), dtviz.compare(table, max_depth=2)
    numbers = [name for name in table.features if table.columns[name].kind == "numeric"]
    figures = [
        charts.gain_bars(model, measure="gain" if model.classes else None, language="zh"),
        charts.gain_curve(model, numbers[0]),
        charts.error_curve(model),
        charts.mistakes(comparison, "cart"),
        charts.importance_bars(comparison),
        charts.regions(model, *numbers[:2]),
    ]
    assert all(go.Figure(figure.to_dict()).data for figure in figures)
    assert max(figures[0].data[0]["x"]) == model.explain().features["gain"].max()


def test_a_tuned_trees_error_curve_marks_the_tree_itself():
    model = dtviz.fit(dtviz.load_sample("iris"))
    assert model.preset == "tuned"
    assert list(charts.error_curve(model).data[-1]["x"]) == [model.n_leaves]
