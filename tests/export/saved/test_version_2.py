"""What version 2 saved gives the trees and predictions that it gave.

files/cases-2.json was written by that version, and must never be written again.
"""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

import dtviz
from dtviz.export import link, project
from tests.export.saved.test_version_1 import refitted

SAVED = json.loads((Path(__file__).parent / "files" / "cases-2.json").read_text("utf-8"))


@pytest.mark.parametrize("name", SAVED)
def test_the_tree_and_its_predictions_are_as_they_were(name):
    saved = SAVED[name]
    opened = project.from_json(json.dumps(saved["project"]).encode())
    linked = link.from_query(dict(parse_qsl(saved["link"])))
    loaded = dtviz.load(json.dumps(saved["model"]).encode())
    for model in (refitted(opened), refitted(linked), loaded):
        assert model.to_text() == saved["tree"]
        assert model.predict(opened.table).tolist() == saved["predictions"]
