"""Presets fill options in; what is unknown, out of range or out of place is refused by name."""

import json
import math
import re

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.cli import main
from dtviz.learn.options import OPTION_NAMES
from tests.driving import ROOT
from tests.random_tables import random_table

FRAME = pd.DataFrame({"x": [1, 2, 3, 4], "kind": list("ppqq"), "y": list("aabb")})


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("algorithm", {"algorithm": "c50"}),
        ("preset", {"preset": "fast"}),
        ("task", {"task": "ranking"}),
        ("depth", {"depth": 3}),
        ("max_depth", {"max_depth": -1}),
        ("max_depth", {"max_depth": 2.5}),
        ("max_depth", {"max_depth": True}),
        ("max_leaves", {"max_leaves": 0}),
        ("min_samples_split", {"min_samples_split": 1}),
        ("min_samples_leaf", {"min_samples_leaf": "2"}),
        ("min_gain", {"min_gain": math.nan}),
        ("min_gain", {"min_gain": -0.1}),
        ("min_gain", {"min_gain": 10**400}),
        ("threads", {"threads": 0}),
        ("criterion", {"criterion": "variance"}),
        ("criterion", {"algorithm": "id3", "criterion": "gini"}),
        ("max_surrogates", {"algorithm": "c45", "max_surrogates": 2}),
        ("average_gain", {"average_gain": True}),
        ("collapse", {"algorithm": "c45", "collapse": "yes"}),
        ("prune", {"prune": "error"}),
        ("prune", {"prune": ["holdout"]}),
        ("confidence", {"confidence": 0.1}),
        ("confidence", {"algorithm": "c45", "confidence": 0.6}),
        ("confidence", {"algorithm": "c45", "confidence": 0}),
        ("confidence", {"algorithm": "c45", "prune": None, "confidence": 0.1}),
        ("cp", {"cp": -1}),
        ("cp", {"cp": None}),
        ("cp", {"algorithm": "id3", "cp": 0.1}),
        ("cost", {"cost": "money"}),
        ("validation", {"prune": "holdout"}),
        ("validation", {"validation": 0.3}),
        ("validation", {"prune": "holdout", "validation": 1.0}),
        ("validation", {"prune": "holdout", "validation": [0]}),
        ("validation", {"prune": "holdout", "validation": np.array(0.3)}),
        ("Row 9", {"prune": "holdout", "validation": [9]}),
        ("Every row", {"prune": "holdout", "validation": [1, 2, 3, 4]}),
        ("overrides", {"overrides": ["x"]}),
        ("overrides", {"overrides": {"root": "x"}}),
        ("overrides", {"overrides": {(): "z"}}),
        ("overrides", {"overrides": {(): ("kind", 1)}}),
        ("overrides", {"overrides": {(): ("x", "high")}}),
    ],
)
def test_a_bad_option_is_refused_by_name(name, options):
    with pytest.raises(dtviz.DataError, match=name) as refusal:
        dtviz.fit(FRAME, "y", **options)
    assert name.split()[-1] in refusal.value.message.text("zh") or name == "Every row"


@pytest.mark.parametrize("name", ["max_depth", "max_leaves", "max_surrogates", "threads"])
def test_a_huge_limit_does_not_bind(name):
    assert dtviz.fit(FRAME, "y", **{name: 10**400}).n_leaves == 2


def test_a_huge_minimum_leaves_one_leaf():
    assert dtviz.fit(FRAME, "y", min_samples_leaf=10**400).n_leaves == 1


@pytest.mark.parametrize(("rows", "preset"), [(49, "textbook"), (50, "tuned")])
def test_auto_goes_by_the_number_of_rows(rows, preset):
    assert dtviz.fit(random_table(0, rows=rows), "y").preset == preset


def test_an_option_replaces_only_its_own_part_of_the_preset():
    options = dtviz.fit(FRAME, "y", preset="practical", min_samples_leaf=1).options
    assert (options.min_samples_leaf, options.min_samples_split, options.cp) == (1, 20, 0.01)


def test_naming_a_setting_of_the_algorithms_own_pruning_turns_it_on():
    assert dtviz.fit(FRAME, "y", cp=0.1).options.prune == "cost-complexity"
    assert dtviz.fit(FRAME, "y", algorithm="c45", confidence=0.1).options.prune == "error"


@pytest.mark.parametrize(
    ("cause", "arguments", "options"),
    [
        ("Name the target", (FRAME,), {}),
        ("no column named z", (FRAME, "z"), {}),
        ("not int", (5, "y"), {}),
        ("No column is left", (FRAME[["y"]], "y"), {}),
        ("No row", (FRAME[:0], "y"), {}),
        ("No row", (FRAME.assign(y=None), "y"), {}),
        ("this name: x", (FRAME[["x", "x", "y"]], "y"), {}),
        ("needs classes", (FRAME, "x"), {"algorithm": "id3", "task": "regression"}),
        ("should hold numbers", (FRAME, "y"), {"task": "regression"}),
        ("infinite in row 2", (FRAME.assign(y=[0.5, math.inf, 1, 2]), "y"), {}),
        ("lists", (FRAME.assign(x=[[1], [2], [3], [4]]), "y"), {}),
    ],
)
def test_an_unusable_frame_is_refused_with_its_cause(cause, arguments, options):
    with pytest.raises(dtviz.DataError, match=cause):
        dtviz.fit(*arguments, **options)


def test_the_manual_and_the_command_have_every_option(capsys):
    table = (ROOT / "docs" / "algorithms.md").read_text("utf-8").split("## Options")[1]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", table.split("\n## ")[0], re.MULTILINE))
    assert set(re.findall(r"`(\w+)`", first_cells)) == set(OPTION_NAMES)
    assert main(["fit", "iris", "--algorithm", "c45", "--no-cut-penalty", "--format", "json"]) == 0
    assert json.loads(capsys.readouterr().out)["options"]["cut_penalty"] is False
