"""The Segments and Stability pages, and scores where they are looked for."""

import io
import json

import numpy as np
import pandas as pd

import dtviz
from dtviz.table.formats import FileOptions
from dtviz.table.upload import Upload
from dtviz.ui.screens import segments
from tests.made_up import csv_bytes


def _calls(rows=120):
    calls = np.arange(rows) % 6
    left = np.where((calls > 3) | (np.arange(rows) % 11 == 0), "Yes", "No")
    return pd.DataFrame({"id": [f"C{n:04}" for n in range(rows)], "calls": calls, "left": left})


def _table(app):
    shown = (json.loads(one.proto.json) for one in app.test.get("bidi_component"))
    return next(data["table"] for data in shown if "table" in data)


def test_the_chosen_segments_download_with_their_identifiers(start, monkeypatch):
    files = {}
    monkeypatch.setattr(
        segments, "download_rows", lambda _, rows, *more, **looks: files.update(rows=rows)
    )
    app, frame = start(), _calls()
    app.work.open(dtviz.read_table(csv_bytes(frame)), "cart")
    app.work.set_test_file(Upload.of(io.BytesIO(csv_bytes(_calls(60))), FileOptions()))
    assert "The top segment holds 33% of the rows and 85% of the “Yes”" in app.go("segments").text
    assert "calls is 4 or more" in _table(app)
    assert '<td class="test_rows">20</td>' in _table(app)
    assert list(files["rows"]()["id"]) == list(frame["id"][frame["calls"] > 3])
    app.set("slider", "depth", 2)
    assert len(files["rows"]()) == 120


def test_a_textbook_table_meets_no_lift(start):
    app = start().go("segments")
    assert "lift" not in (app.text + _table(app)).lower()
    assert not app.test.get("plotly_chart")


def test_thresholds_shades_the_band_of_stability(start):
    app = start(sample="iris")
    app.go("stability").press("See it on the gain curve").go("thresholds")
    shapes = json.loads(app.test.get("plotly_chart")[0].proto.spec)["layout"]["shapes"]
    expected = app.work.fitted().model.stability().loc[app.work.view["feature"]]
    assert (shapes[-1]["x0"], shapes[-1]["x1"]) == (expected["low"], expected["high"])


def test_regression_speaks_in_shares_and_in_its_unit(start):
    pay = 1000 * (np.arange(40) % 2 * 60 + np.arange(40) // 2 + 100)
    frame = pd.DataFrame({"grade": ["a", "b"] * 20, "noise": np.arange(40) // 2 % 2})
    app = start()
    app.work.open(dtviz.read_table(csv_bytes(frame.assign(pay=[f"${p:,}" for p in pay]))), "cart")
    app.work.configure(app.work.settings.with_options(max_depth=1))
    assert f"grade explains {30_000**2 / pay.var():.1%} of the variance" in app.go("gains").text
    assert "from $104,750 to $114,250, and all from $100,000 to $119,000" in app.go("predict").text


def test_a_single_leaf_has_no_ranking_and_no_look_alikes(start):
    frame = pd.DataFrame({"side": ["left", "right"] * 100, "won": ["yes"] * 20 + ["no"] * 180})
    app = start()
    app.work.open(dtviz.read_table(csv_bytes(frame)), "cart")
    assert "single leaf" in app.go("tree").text
    assert "AUC" not in app.text
    app.go("stability", **{"stability.tab": "tree"})
    assert "bagging" in app.text
    assert "Resample 1" not in app.text
