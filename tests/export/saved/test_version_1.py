"""What version 1 saved gives the trees and predictions that it gave.

files/cases-1.json was written by that version, with its own trees and predictions.
"""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pandas as pd
import pytest

import dtviz
from dtviz.export import link, project

CASES = Path(__file__).parents[2] / "table" / "cases"
SAVED = json.loads((Path(__file__).parent / "files" / "cases-1.json").read_text("utf-8"))


def refitted(opened):
    return dtviz.fit(
        opened.table, algorithm=opened.algorithm, preset=opened.preset, **opened.options
    )


@pytest.mark.parametrize(
    ("name", "form"), [(n, f) for n in SAVED for f in ("model", "project", "link") if f in SAVED[n]]
)
def test_the_tree_and_its_predictions_are_as_they_were(name, form):
    saved = SAVED[name]
    if form == "model":
        models = [model := dtviz.load(json.dumps(saved[form]).encode())]
        models.append(dtviz.load(model.to_json().encode()))
    else:
        if form == "link":
            opened = link.from_query(dict(parse_qsl(saved[form])))
        else:
            opened = project.from_json(json.dumps(saved[form]).encode())
        models = [refitted(opened), refitted(project.from_json(project.to_json(opened).encode()))]
    for model in models:
        assert model.to_text() == saved["tree"]
        for file, expected in saved["predictions"].items():
            assert model.predict(CASES / file).tolist() == expected


def test_a_tree_of_a_32_bit_frame_predicts_that_frame_as_it_did():
    saved = SAVED["float32 frame"]
    model = dtviz.load(json.dumps(saved["model"]).encode())
    frame = pd.read_parquet(CASES / "float32.parquet")
    assert model.predict(frame).tolist() == saved["predictions"]["float32.parquet"]


def test_a_link_to_a_sample_keeps_its_classes_as_text():
    roles = {"sample": "penguins", "target": "year", "task": "classification"}
    old, new = (link.from_query(roles | {"v": version}) for version in "12")
    assert (refitted(old).classes[0], refitted(new).classes[0]) == ("2007", 2007)
    assert not link.holds_data(old)
    assert refitted(link.from_query(link.to_query(old))).classes == refitted(old).classes


@pytest.mark.parametrize("unit", [" kg", "万"])
def test_a_unit_that_it_did_not_save_is_still_dropped(unit):
    model = dtviz.load(json.dumps(SAVED["float32 frame"]["model"]).encode())
    frame = pd.read_parquet(CASES / "float32.parquet").astype(str)
    assert model.predict(frame + unit).tolist() == model.predict(frame).tolist()
