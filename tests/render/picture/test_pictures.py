import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pygraphviz
import pytest

import dtviz
from dtviz.dataset.schema import Column
from dtviz.tree.conditions import threshold_text
from tests.made_up import AWKWARD_NAMES, awkward, customers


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


def test_users_text_stays_text_in_svg_dot_and_the_report():
    frame = awkward().assign(**{"50%": lambda f: f["50%"] + "\x01\\"})
    model = dtviz.fit(frame, "http://y -> z", algorithm="id3")
    assert AWKWARD_NAMES[4] in _words(ElementTree.fromstring(model.to_svg()))
    drawn = pygraphviz.AGraph(string=model.to_dot()).draw(format="svg", prog="dot")
    assert {AWKWARD_NAMES[3], " 50% \\ ".strip()} <= {
        w.strip() for w in _words(ElementTree.fromstring(drawn))
    }
    assert "<b>x" not in model.to_html()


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
    assert re.fullmatch("Very sat.*…, ?Neither.*", texts)
