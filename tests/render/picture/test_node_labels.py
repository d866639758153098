"""The figures and colours on the nodes."""

import re
from dataclasses import replace

import pandas as pd
import pytest

import dtviz
from dtviz import charts
from dtviz.render.palette import class_colour
from dtviz.render.picture.folding import Folding
from dtviz.render.picture.node_labels import NodeLabeler
from tests.made_up import csv_bytes

ORANGE = class_colour(1)


def labels_of(model, language="en"):
    return NodeLabeler("gini", language).labels(Folding.whole(model.tree).visible())


def leavers(yes_first):
    """44 of the 118 who work overtime left, and 6 of the other 282."""
    rows = [(1, "Yes")] * 44 + [(1, "No")] * 74 + [(0, "Yes")] * 6 + [(0, "No")] * 276
    return pd.DataFrame(rows if yes_first else rows[::-1], columns=["overtime", "left"])


@pytest.mark.parametrize("yes_first", [True, False])
def test_a_rare_class_is_shown_by_its_rate_and_always_in_orange(yes_first):
    model = dtviz.fit(leavers(yes_first), "left", preset="textbook")
    _, low, high = labels_of(model)
    assert (high.outcome, high.note, low.outcome) == ("37% Yes", "44 of 118", "2% Yes")
    svg = model.to_svg()
    assert "Rate of left = Yes" in svg
    root, few, many = map(float, re.findall(r'"outcome"[^>]*fill-opacity="([\d.]+)"', svg))
    assert few < root < many
    for figure in (charts.regions(model, "overtime"), charts.gain_curve(model, "overtime")):
        (trace,) = (trace for trace in figure.to_dict()["data"] if trace.get("name") == "Yes")
        assert trace["marker"]["color"] == ORANGE


def test_a_shrunken_estimate_stands_beside_the_counts():
    frame = pd.DataFrame({"x": [0] * 100 + [1] * 10, "y": ["No"] * 100 + ["Yes"] * 10})
    tree = replace(dtviz.fit(frame, "y", preset="textbook").tree, shrinkage=10.0)
    leaf = NodeLabeler("gini", "en").labels(Folding.whole(tree).visible())[-1]
    assert leaf.outcome == "≈55% Yes ▲"  # halfway from 10 in 110 to all
    assert leaf.note == "10 of 10"


@pytest.mark.parametrize(
    ("low", "high"),
    [("$1,200", "$3,400"), ("-$20", "$35"), ("12 kg", "80 kg"), ("5%", "40%"), ("120", "340")],
)
def test_a_numeric_target_is_written_in_its_unit(low, high):
    frame = pd.DataFrame({"x": [0.5, 1.5] * 5, "y": [low, high] * 5})
    table = dtviz.read_table(csv_bytes(frame), target="y", task="regression")
    assert [label.outcome for label in labels_of(dtviz.fit(table))[1:]] == [low, high]


def test_a_branch_for_gaps_is_worded_in_the_readers_language():
    frame = pd.DataFrame({"x": [None] * 40 + list(range(60)), "y": ["a"] * 40 + ["b"] * 60})
    model = dtviz.fit(frame, "y")
    assert "empty" in model.to_svg(direction="right")
    assert "empty" not in model.to_svg("zh")
