"""A saved model comes back the same, and a damaged file is refused."""

import datetime as dt
import io
import json
import subprocess
import sys
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.export import project
from dtviz.export.saved import model_file
from dtviz.table.samples import SAMPLES

FILES = Path(__file__).parent / "files"


def text_of(model):
    return model_file.to_json(model.tree, model.options)


def reloaded(model):
    return dtviz.load(text_of(model).encode())


def test_predicts_draws_and_exports_the_same(awkward):
    model, rows = awkward(2)
    loaded = reloaded(model)
    assert loaded.predict(rows).tolist() == model.predict(rows).tolist()
    if model.task == "classification":
        assert loaded.predict_proba(rows).equals(model.predict_proba(rows))
    for export in ("to_svg", "to_dot", "to_rules", "to_dict", "to_sql", "to_python"):
        assert getattr(loaded, export)() == getattr(model, export)()
    assert loaded.root.surrogates == model.root.surrogates
    assert vars(loaded.options) == vars(model.options)
    assert text_of(loaded) == text_of(model)


def test_keeps_edge_cases(edge_case):
    model, rows = edge_case
    assert reloaded(model).predict_proba(rows).equals(model.predict_proba(rows))


@pytest.mark.parametrize("name", SAMPLES)
def test_keeps_the_tree_of_each_sample(name):
    model = dtviz.fit(dtviz.load_sample(name), algorithm=SAMPLES[name].algorithm)
    assert reloaded(model).to_text() == model.to_text()


def test_loads_a_path_bytes_or_a_file(tmp_path):
    model = dtviz.fit(dtviz.load_sample("watermelon-3.0"))
    model.save(path := tmp_path / "西瓜.json")
    data = path.read_bytes()
    for source in (
        path,
        str(path),
        b"\xef\xbb\xbf" + data,
        io.BytesIO(data),
        io.StringIO(data.decode()),
    ):
        assert dtviz.load(source).to_dict() == model.to_dict()


@pytest.mark.parametrize(
    "values",
    [
        [1, "1", 2.5, np.inf, (1, "a")],
        [True, False],
        [dt.date(2024, 1, 1), dt.time(1, 2), dt.datetime(2024, 1, 1, 3), dt.timedelta(1, 2, 3)],
        [Decimal("1.10"), b"\xff", UUID(int=7)],
        pd.to_datetime(["2024-01-01", "2024-01-02"], utc=True),
        pd.to_timedelta([1, -5], "ns"),
        pd.period_range("2024", periods=2, freq="Q"),
        pd.IntervalIndex.from_breaks([-np.inf, 0, 1.5]),
    ],
)
def test_keeps_the_types_of_classes_and_categories(values):
    cells = pd.Categorical.from_codes(range(len(values)), pd.Index(values))
    model = dtviz.fit(pd.DataFrame({"a": cells, "y": cells}), "y", algorithm="id3")
    schema, loaded = model.tree.schema, reloaded(model).tree.schema
    assert loaded == schema
    assert list(map(type, loaded.classes)) == list(map(type, schema.classes))


def test_an_object_that_json_cannot_hold_is_refused():
    model = dtviz.fit(pd.DataFrame({"a": [frozenset(), frozenset([1])], "y": ["p", "q"]}), "y")
    with pytest.raises(dtviz.DataError, match="type frozenset"):
        text_of(model)


def test_a_version_1_model_of_a_target_near_the_largest_float_opens():
    model, rows = dtviz.load(FILES / "extreme-model-1.json"), pd.DataFrame({"a": [1, 2, 3]})
    assert reloaded(model).predict(rows).tolist() == [1.7e308, -1.7e308, 1e300]
    assert model.to_svg().count("data-node=") == 5


def test_holds_no_rows():
    frame = pd.DataFrame({"a": [1.25, 77.125, 88.375, 99.625], "y": list("pqqq")})
    model = dtviz.fit(frame, "y", prune="holdout", validation=frame.assign(a=frame["a"] + 0.5))
    assert not any(cell in text_of(model) for cell in ("88.375", "99.625", "88.875"))
    options = reloaded(model).options
    assert (options.prune, options.validation) == ("holdout", None)
    with pytest.raises(dtviz.DataError, match="holds no rows"):
        reloaded(model).explain()


def test_holds_only_what_predicting_and_drawing_need():
    frame = pd.DataFrame(
        {"a": [1.25, 2.375, 88.625, 99.5], "who": ["Ann", "Bob"] * 2, "y": list("ppqq")}
    )
    text = text_of(model := dtviz.fit(frame, "y", algorithm="id3"))
    assert [cell for cell in ("2.375", "88.625", "Ann", "Bob") if cell in text] == []
    assert reloaded(model).predict(frame).tolist() == list("ppqq")


@pytest.mark.parametrize(
    "shape", [[2] * 100_000 + [0] * 100_001, [2] + [0, 2] * 2999 + [0, 0]], ids=["wide", "deep"]
)
def test_keeps_a_very_large_tree(shaped, shape):
    model, rows = shaped(shape, "cart")
    loaded = reloaded(model)
    assert (loaded.n_nodes, loaded.depth) == (model.n_nodes, model.depth)
    assert loaded.predict(rows).tolist() == model.predict(rows).tolist()


def test_opens_a_file_of_version_1():
    model = dtviz.load(FILES / "model-1.json")
    assert (model.algorithm, model.preset, model.options.max_depth) == ("cart", "practical", 3)
    assert model.options.overrides == {(): ("flipper_length_mm", 206.5)}
    assert model.classes == ["Adelie", "Gentoo", "Chinstrap"]
    assert (model.n_leaves, model.root.weight, model.root.by_hand) == (4, 344, True)
    assert model.root.surrogates[0].feature == "bill_depth_mm"
    assert model.node([1]).categories == [["Biscoe"], ["Torgersen", "Dream"]]
    assert model.node([0, 0]).stop == "cost_pruned"
    row = dict.fromkeys(model.features) | {"bill_depth_mm": 14, "island": "Biscoe"}
    assert model.predict(pd.DataFrame([row])).tolist() == ["Gentoo"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "not a dtviz model"),
        (b"a,b\n1,2", "not a dtviz model"),
        (b'{"format": "dtviz-model", "version": 3}', "newer version"),
        (b'{"format": "dtviz-model", "version": 1, "nodes": [', "damaged"),
        (b'{"format": "dtviz-model", "a": ' + b"[" * 100_000, "damaged"),
    ],
    ids=range(5),
)
def test_other_files_are_refused(data, message):
    with pytest.raises(dtviz.DataError, match=message):
        dtviz.load(data)


def test_a_project_file_is_told_from_a_model_file():
    text = project.to_json(project.Project(dtviz.load_sample("xor")))
    with pytest.raises(dtviz.DataError, match="This is a project file"):
        dtviz.load(text.encode())


def test_a_node_cannot_be_its_own_ancestor():
    content = json.loads(text_of(dtviz.fit(dtviz.load_sample("iris"), preset="practical")))
    assert content["nodes"]["n_children"] == [2, 0, 2, 0, 0]
    content["nodes"]["n_children"] = [2, 0, 0, 2, 0]
    with pytest.raises(dtviz.DataError, match="damaged"):
        dtviz.load(json.dumps(content).encode())


@pytest.mark.parametrize("algorithm", ["id3", "cart"])
def test_a_damaged_file_is_refused_or_safe_to_use(damage, monkeypatch, algorithm):
    monkeypatch.setenv("DTVIZ_COMPILE", "never")  # so that reading out of bounds raises an error
    table = dtviz.load_sample("watermelon-3.0")
    text = text_of(dtviz.fit(table, algorithm=algorithm))
    rows = table.frame.mask(np.random.default_rng(0).random(table.frame.shape) < 0.3)
    used = 0
    for damaged in damage(text, 600):
        try:
            model = dtviz.load(damaged)
            model.predict(rows)
        except dtviz.DataError:
            continue
        assert all((model.to_rules(), model.to_dot(), model.to_python(), model.to_sql()))
        used += 1
    assert 0 < used < 300


def test_importing_dtviz_does_not_import_pydantic():
    code = "import sys, dtviz.export.link; sys.exit(any('pydantic' in n for n in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], cwd=FILES.parents[2]).returncode == 0
