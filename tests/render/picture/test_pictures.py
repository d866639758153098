import itertools
import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pygraphviz
import pytest

import dtviz
from dtviz.dataset.schema import Column
from dtviz.render.picture.folding import Folding, cards
from dtviz.tree.conditions import threshold_text
from tests.made_up import AWKWARD_NAMES, awkward, customers, mixed


def _nodes(svg):
    return {
        g.get("data-node"): g for g in ElementTree.fromstring(svg).iter() if "data-node" in g.attrib
    }


def _words(element):
    return [text.text for text in element.findall(".//{*}text")]


def test_nodes_carry_their_paths_and_edges_their_answers():
    svg = dtviz.fit(dtviz.load_sample("watermelon-3.0"), algorithm="id3").to_svg()
    nodes = _nodes(svg)
    assert sorted(nodes) == ["", "0", "0.0", "0.1", "1", "1.0", "1.1", "2"]
    assert {"是", "100%, 7 of 7"} <= set(_words(nodes["0.1"]))
    assert {"清晰", "≤ 0.3815", "> 0.3815"} <= set(_words(ElementTree.fromstring(svg)))


@pytest.mark.parametrize("seed", range(4))
def test_boxes_never_overlap_and_siblings_keep_their_order(seed):
    boxes = []
    for path, node in _nodes(dtviz.fit(mixed(seed), "y", algorithm="id3").to_svg()).items():
        x, y = map(float, re.findall(r"[\d.]+", node.get("transform")))
        half = float(node.find("{*}rect").get("width")) / 2
        boxes.append((y, [int(step) for step in path.split(".") if step], x - half, x + half))
    assert len(boxes) > 20
    for one, other in itertools.pairwise(sorted(boxes)):
        assert one[0] < other[0] or one[3] < other[2]


def test_users_text_stays_text_in_svg_dot_and_the_report():
    frame = awkward().assign(**{"50%": lambda f: f["50%"] + "\x01\\"})
    model = dtviz.fit(frame, "http://y -> z", algorithm="id3")
    assert AWKWARD_NAMES[4] in _words(ElementTree.fromstring(model.to_svg()))
    drawn = pygraphviz.AGraph(string=model.to_dot()).draw(format="svg", prog="dot")
    assert {AWKWARD_NAMES[3], " 50% \\ ".strip()} <= {
        w.strip() for w in _words(ElementTree.fromstring(drawn))
    }
    assert "<b>x" not in model.to_html()


def test_a_large_tree_and_a_wide_category_open_folded():
    frame = pd.DataFrame({"id": [f"k{n}" for n in range(500)], "y": ["a", "b"] * 250})
    tree = dtviz.fit(frame, "y", algorithm="id3").tree
    assert [card.more for card in cards(tree, Folding())] == [0] * 9 + [492]
    assert cards(tree, Folding().with_more_branches(()))[-1].more == 484
    assert (321,) in [card.path for card in cards(tree, Folding(), reveal=(321,))]

    model = dtviz.fit(mixed(0, 300), "y", preset="textbook")
    ends = [card for card in cards(model.tree, Folding()) if card.folded or card.node.is_leaf]
    assert len(ends) <= 10
    assert sum(model.tree.leaves_below[card.node.index] for card in ends) == model.n_leaves
    assert len(_nodes(model._repr_svg_())) == 2 * len(ends) - 1


@pytest.mark.parametrize("strict", [False, True])
def test_a_printed_threshold_parts_the_same_rows(strict):
    rng, column = np.random.default_rng(0), Column("x", "numeric")
    for _ in range(300):
        below = rng.normal() * 10.0 ** rng.integers(-12, 12)
        above = below + abs(below) * 10.0 ** rng.uniform(-13, 1)
        printed = float(threshold_text(column, below / 2 + above / 2, below, above, strict))
        assert below < printed <= above if strict else below <= printed < above
    assert threshold_text(column, 0.29400000000000004, 0.245, 0.343, strict) == "0.294"
    assert threshold_text(column, 26.26875, 26.25, 26.2875, strict) == "26.27"


def test_the_report_stands_alone_and_holds_no_rows():
    table = dtviz.read_table(customers(400).to_csv(index=False).encode())
    page = dtviz.fit(table, max_leaves=6).to_html()
    assert "Held-out accuracy" in page
    assert "Contract is monthly" in page
    assert not re.search(r"Person|<script|src=|url\(|href=\"(?!data:)", page)


def test_a_long_category_hides_none_of_the_others_on_its_edge():
    answers = ["Very satisfied with nearly nothing at all", "Neither one nor the other", "Content"]
    frame = pd.DataFrame({"x": answers * 4, "y": list("aab") * 4})
    texts = "".join(
        ElementTree.fromstring(dtviz.fit(frame, "y").to_svg())
        .find(".//*[@data-edge='0']")
        .itertext()
    )
    assert re.fullmatch("Very sat.*…,Neither one.*", texts)
