"""Both layouts and the folding, measured on the SVG that they give."""

import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.render.picture import search
from dtviz.render.picture.arrangement import Room, fold_to_fit, lay_out
from dtviz.render.picture.folding import Folding
from dtviz.render.picture.left_to_right import LeftToRight, Squeeze
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.node_labels import NodeLabeler
from dtviz.render.picture.svg import to_svg
from dtviz.render.text_layout import wrap
from dtviz.tree.arrays import parse_path
from dtviz.tree.node import Node
from tests.made_up import mixed

LABELER = ("gini", "en")


def groups(svg, kind="data-node"):
    found = (g for g in ElementTree.fromstring(svg).iter() if kind in g.attrib)
    return {parse_path(g.get(kind)): g for g in found}


def outline(group):
    x, y = map(float, re.findall(r"[-\d.]+", group.get("transform")))
    left, top, wide, high = (
        float(group.find(".//{*}rect").get(k)) for k in ("x", "y", "width", "height")
    )
    return x + left, y + top, x + left + wide, y + top + high


def words(group):
    return ["".join(text.itertext()) for text in group.findall(".//{*}text")]


def svg_of(layout):
    return to_svg(layout, Legend.of(layout.view[0].node.tree), interactive=True)


@pytest.mark.parametrize(("seed", "algorithm"), [(0, "id3"), (1, "c45"), (2, "cart")])
def test_boxes_never_overlap_and_siblings_keep_their_order(seed, algorithm):
    model = dtviz.fit(mixed(seed), "y", algorithm=algorithm, preset="textbook")
    view, labeler = Folding.of(model.tree, 20).visible(), NodeLabeler(*LABELER)
    layouts = [LeftToRight(view, labeler, (500, 500), squeeze) for squeeze in Squeeze]
    for layout in [*layouts, lay_out(view, labeler, Room(500, 500), "down")]:
        boxes = {path: outline(group) for path, group in groups(svg_of(layout)).items()}
        assert len(boxes) > 15
        for (path, a), (other, b) in itertools.combinations(sorted(boxes.items()), 2):
            assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]
            assert -0.1 <= b[0] < b[2] <= layout.width + 4
            if path and path[:-1] == other[:-1]:
                side = layout.direction == "right"
                assert a[side] < b[side]


@pytest.mark.parametrize("seed", range(4))
def test_reading_yes_and_no_leads_each_row_to_its_prediction(seed):
    frame = mixed(seed, 80, gaps=0)
    model = dtviz.fit(frame, "y", preset="textbook", max_leaves=12)
    view = Folding.whole(model.tree).visible()
    svg = svg_of(LeftToRight(view, NodeLabeler(*LABELER), (900, 900), Squeeze.YES_NO))
    nodes, edges = groups(svg), groups(svg, "data-edge")
    for row, predicted in zip(frame.to_dict("records"), model.predict(frame), strict=True):
        path = ()
        while (*path, 0) in nodes:
            name, sign, value = words(nodes[path])[0].split(" ", 2)
            cell = row[name]
            if sign == "=":
                holds = str(cell).lower() in value.lower().split(", ")
            else:
                holds = {"<": cell < float(value), "≤": cell <= float(value)}[sign]
            path = (*path, int(words(edges[*path, 1]) == ["yes" if holds else "no"]))
        assert words(nodes[path])[0].removeprefix("y = ") == str(predicted)


def test_a_chain_of_24_leaves_with_long_names_fits_a_laptop():
    names = [f"YearsSinceLastPromotion{n}" for n in range(23)]
    frame = pd.DataFrame(np.repeat(np.eye(24, 23), 3, axis=0) + 0.5, columns=names)
    tree = dtviz.fit(
        frame.assign(y=np.repeat(3.0 ** np.arange(24) / 1e9, 3)), "y", preset="textbook", min_gain=0
    ).tree
    assert tree.depth > 14
    room, labeler = Room(700, 660), NodeLabeler("variance", "en")
    layout = lay_out(fold_to_fit(tree, labeler, room).visible(), labeler, room)
    svg = svg_of(layout)
    assert len(groups(svg)) == len(tree)
    assert "…" not in svg
    size = ElementTree.fromstring(svg)
    assert 12 * min(700 / float(size.get("width")), 660 / float(size.get("height"))) >= 11


def test_leaves_give_up_their_rows_before_a_narrow_column_loses_its_root():
    rng = np.random.default_rng(0)
    terms = ["Month-to-month", "One year only", "Two years or more"]
    frame = pd.DataFrame(rng.choice(terms, (4000, 5)), columns=[f"contract_{n}" for n in "abcde"])
    tree = dtviz.fit(frame.assign(y=rng.choice(["No", "Yes"], 4000)), "y", algorithm="id3").tree
    room, labeler = Room(300, 680), NodeLabeler(*LABELER)
    opened = fold_to_fit(tree, labeler, room).revealing(tree.nearest((1, 0))).visible()
    assert not LeftToRight(opened, labeler, room, Squeeze.SHORT_NAMES).fits(*room.inside)
    assert lay_out(opened, labeler, room).fits(*room.inside)


def test_the_legend_marks_estimates_and_a_scale_that_is_cut_short():
    frame = pd.DataFrame({"x": range(400), "y": [1.5] * 200 + [2.5] * 198 + [50.5] * 2})
    exact = Legend.of(dtviz.fit(frame, "y", task="regression", preset="textbook").tree)
    assert [text.startswith("≥") for text, _ in exact.entries] == [False, True]
    assert exact.notes("en") == []
    shrunken = dtviz.fit(frame, "y", task="regression", preset="tuned", leaves=2, shrinkage=20)
    assert Legend.of(shrunken.tree).notes("en") == ["≈ estimated"]


def hidden_class():
    """Two noisy classes, and a third in one small corner."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((900, 4)).round(3), columns=list("abcd"))
    y = np.where(frame["a"] + rng.normal(0, 0.2, 900) > 0.5, "left", "right")
    y[(frame["b"] > 0.85) & (frame["c"] > 0.9)] = "rare"
    return dtviz.fit(frame.assign(y=y), "y", preset="textbook").tree


@pytest.mark.parametrize("most", [12, 16, 24])
def test_folding_keeps_the_largest_leaf_of_the_rare_class(most):
    tree = hidden_class()
    leaves = [Node(tree, int(leaf)) for leaf in np.flatnonzero(tree.is_leaf)]
    largest = max((n for n in leaves if n.prediction == "rare"), key=lambda n: n.weight)
    tips = [box for box in Folding.of(tree, most).visible() if box.is_tip]
    assert len(tips) == most < tree.n_leaves / 4
    assert largest in [box.node for box in tips]
    assert sum(tree.leaves_below[box.node.index] for box in tips) == tree.n_leaves


def test_a_category_with_many_branches_shows_a_few_at_a_time():
    frame = pd.DataFrame({"id": [f"k{n}" for n in range(500)], "y": ["a", "b"] * 250})
    tree = dtviz.fit(frame, "y", algorithm="id3").tree
    folding = Folding.of(tree, 9)
    assert [box.more for box in folding.visible()] == [0] * 9 + [492]
    assert folding.opened(0).visible()[-1].more == 484
    assert (321,) in [box.path for box in folding.revealing(322).visible()]
    assert [box.folded for box in folding.closed(0).visible()] == [True]


def test_the_search_finds_leaves_by_class_and_by_feature():
    tree = dtviz.fit(dtviz.load_sample("tennis"), algorithm="id3").tree
    menu = search.menu(Folding.whole(tree).visible(), "en")
    found = {name: paths for group in menu for _, name, paths in group["entries"]}
    # Quinlan's tree: sunny splits on humidity, overcast is yes, and rain splits on wind.
    assert found["wind"] == ["2.0", "2.1"]
    assert (len(found["outlook"]), len(found["yes"]), len(found["no"])) == (5, 3, 2)
    assert "1" in found["yes"]
    assert search.nodes_to_open(tree, "class:7") == search.nodes_to_open(tree, "feature:x") == []


def test_a_name_breaks_only_between_words():
    assert wrap("YearsSinceLastPromotion", 14, 76, 3) == ["YearsSinceLastPromotion"]
    assert wrap("total_il_high credit", 14, 56, 3) == ["total_il_", "high", "credit"]
    assert wrap("累计参加工作年限", 14, 60) == ["累计参加", "工作年限"]
