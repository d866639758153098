"""What the interactive page holds. tests/browser/test_notebook.py clicks through it."""

import base64
import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz.export import page

TENNIS = dtviz.load_sample("tennis")


def unpacked(text):
    return zlib.decompress(base64.b64decode(re.search('data-tree="([^"]*)"', text)[1])).decode()


def cards(text):
    return json.loads(unpacked(text))["cards"]


def test_24_leaves_with_long_names_stay_under_500_kb_and_hold_no_rows():
    rng = np.random.default_rng(0)
    names = [f"the {n}. measurement that was taken in the spring survey" for n in range(4)]
    frame = pd.DataFrame(rng.normal(size=(120, 4)).round(7), columns=names)
    frame["y"] = rng.choice([f"the class numbered {n}" for n in range(30)], 120)
    x, y = frame[names], frame["y"]
    model = dtviz.from_sklearn(DecisionTreeClassifier(max_leaf_nodes=24).fit(x, y), x, y)
    text = model.to_page()
    assert model.n_leaves == 24
    assert len(text.encode()) < 500_000
    assert len(cards(text)) == model.n_nodes
    text += unpacked(text)
    assert not any(str(cell) in text for cell in frame[names].to_numpy().ravel())


def test_a_card_has_the_books_gains():
    root = cards(dtviz.fit(TENNIS, algorithm="id3").to_page())[""]
    assert re.findall(r"0\.\d{3}\b", root)[-4:] == ["0.247", "0.152", "0.048", "0.029"]


def test_it_says_what_it_leaves_out(monkeypatch):
    model = dtviz.fit(TENNIS, algorithm="id3")
    assert "holds no rows" in cards(dtviz.load(model.to_json().encode()).to_page())[""]
    assert "left out" in cards(model.to_page(max_nodes=5))["0"]
    monkeypatch.setattr(page, "_CELLS_SEARCHED", 1)
    shown = cards(model._repr_html_())
    assert ("0.247" in shown[""], "only the top" in shown["0"]) == (True, True)


def test_a_rows_path_is_lit_in_the_picture():
    model, row = dtviz.fit(TENNIS, algorithm="id3"), TENNIS.frame.iloc[0]

    def lit(row):
        return re.findall(r'data-node="([^"]*)" class="lit"', model.to_svg(row=row))

    assert lit(row) == lit(TENNIS.frame[:1]) == ["", "0", "0.0"]
    assert lit({**row, model.node((0,)).feature: None}) == ["", "0", "0.0", "0.1"]
    with pytest.raises(dtviz.DataError, match="one row, not 14"):
        lit(TENNIS)
