"""A project reopens the same from its file and from its link."""

import base64
import json
import random
import zlib
from dataclasses import replace
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.export import link
from dtviz.export.project import Project, from_json, is_project, to_json
from dtviz.table.samples import SAMPLES

FILES = Path(__file__).parent / "files"

UPLOAD = """\
编号;Größe;when;code;colour;count;result
1;1,5;03/04/2024;007;red;9007199254740993;no
2;inf;25/12/2023 08:30;010;NA;2;yes
3;;01/01/1960;007;"a;""b";3;yes
4;-0,25;;020;;4;no
5;2,125;03/04/2024;010;red;-5;yes
6;7,5;04/04/2024;020;NA;6;no
"""


def upload():
    table = dtviz.read_table(UPLOAD.encode(), target="result").with_use("when", True)
    options = {
        "max_depth": None,
        "min_gain": 0.0,
        "prune": "holdout",
        "validation": (2, 5),
        "overrides": {(): ("Größe", 2.0), (0,): None, (1,): "colour"},
    }
    view = {"feature": "Größe", "step": 3, "alpha": 0.25, "detailed": True, "other": None}
    return Project(table, "c45", "textbook", options, "gains", (1, 0), view)


def parsed(query):
    return dict(parse_qsl(query, keep_blank_values=True))


def by_file(project):
    return from_json(to_json(project).encode())


def by_link(project):
    opened = link.from_query(parsed(urlencode(link.to_query(project))))
    return replace(opened, page=project.page)


each_way = pytest.mark.parametrize("reopen", [by_file, by_link])


def assert_same(opened, project):
    assert replace(opened, table=project.table) == project
    pd.testing.assert_frame_equal(opened.table.frame, project.table.frame, check_exact=True)
    for name in ("columns", "target", "task", "left_out", "name", "sample"):
        assert getattr(opened.table, name) == getattr(project.table, name)


def tree_of(project):
    settings = {"algorithm": project.algorithm, "preset": project.preset, **project.options}
    return dtviz.fit(project.table, **settings).to_text()


def packed(text):
    return base64.urlsafe_b64encode(zlib.compress(text)).decode()


@each_way
def test_an_upload_reopens_equal(reopen):
    project = upload()
    opened = reopen(project)
    assert_same(opened, project)
    assert_same(reopen(opened), project)
    assert tree_of(opened) == tree_of(project)
    assert link.holds_data(project)


@each_way
def test_every_row_and_cell_is_kept(reopen):
    table = dtviz.read_table(FILES.parents[2] / "table" / "cases" / "returns.csv")
    opened = reopen(Project(table)).table
    assert opened.cells.equals(table.cells)
    assert opened.notices == table.notices
    assert len(opened.with_target("channel").frame) == 200


def test_a_file_is_held_to_its_reading_if_the_guess_has_changed_since():
    content = json.loads(
        to_json(Project(dtviz.read_table(b"x,day,y\n1.234,03/04/2024,a\n5.678,03/05/2024,b\n")))
    )
    content["table"]["columns"][0]["read_as"]["decimal"] = ","
    content["table"]["columns"][1]["read_as"]["day_first"] = True
    frame = from_json(json.dumps(content).encode()).table.frame
    assert frame.iloc[0, :2].tolist() == [1234, pd.Timestamp(2024, 4, 3)]


@each_way
def test_nothing_is_guessed_again(reopen):
    frame = pd.DataFrame(
        {
            "id": np.arange(6, dtype=np.uint8),
            "digits": ["1", "2", " 2", "?", "", "1"],
            "level": pd.Categorical(list("bbaabb"), list("cab"), ordered=True),
            "flag": [True, False] * 3,
            "small": np.float32([0.1, np.nan, -np.inf, 1, 2, 3]),
            "moment": pd.to_datetime([1, 2, 3, None, 5, 6], unit="ns"),
            "empty": np.nan,
            "y": [0, 1] * 3,
        }
    )
    project = Project(dtviz.Table.from_frame(frame, "y", "regression", ["flag"]))
    assert_same(reopen(project), project)


@each_way
@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_reopens_as_that_sample(reopen, name):
    project = Project(dtviz.load_sample(name))
    assert reopen(project).table is project.table
    assert not link.holds_data(project)


def test_a_link_to_a_sample_is_readable():
    project = Project(dtviz.load_sample("watermelon-3.0"), "c45", options={"max_depth": 2})
    query = urlencode(link.to_query(replace(project, node=(0, 2))))
    assert query == "sample=watermelon-3.0&algorithm=c45&node=0.2&max_depth=2&v=2"


@each_way
@pytest.mark.parametrize("name", ["penguins", "watermelon-3.0", "xor"])
def test_a_sample_with_other_roles_still_goes_by_name(reopen, name):
    table, rng = dtviz.load_sample(name), random.Random(0)
    for _ in range(25):
        column = rng.choice(list(table.columns))
        change, *arguments = rng.choice(
            [
                (table.with_target,),
                (table.with_use, rng.random() < 0.5),
                (table.with_kind, rng.choice(["numeric", "categorical"])),
            ]
        )
        try:
            table = change(column, *arguments)
        except dtviz.DataError:
            continue
        project = Project(table)
        assert not link.holds_data(project)
        assert_same(reopen(project), project)


@each_way
def test_an_edited_sample_travels_whole(reopen):
    table = dtviz.load_sample("tennis")
    project = Project(table.with_cells(table.cells.iloc[:-1]))
    assert link.holds_data(project)
    assert_same(reopen(project), project)


def test_a_file_keeps_its_cells_when_its_sample_has_changed():
    project = Project(dtviz.load_sample("tennis"))
    for other in ("iris", "withdrawn"):
        content = json.loads(to_json(project)) | {"origin": {"sample": other}}
        table = from_json(json.dumps(content).encode()).table
        assert (table.sample, table.fingerprint) == (None, project.table.fingerprint)


def test_a_link_typed_by_hand():
    opened = link.from_query(parsed("sample=watermelon-3.0&node=0.2&lang=zh&utm=x&prune=error"))
    assert (opened.algorithm, opened.preset, opened.node) == ("id3", "auto", (0, 2))
    assert opened.options == {"prune": "error"}
    assert link.from_query(parsed("sample=watermelon-3.0&target=密度")).algorithm == "cart"
    assert link.from_query(parsed("lang=zh&algorithm=c45")) is None


def test_opens_a_file_and_links_of_version_1():
    sample, data = map(parsed, (FILES / "links-1.txt").read_text().split())
    for opened in (
        from_json((FILES / "project-1.json").read_bytes()),
        replace(link.from_query(data), page="gains"),
    ):
        assert replace(opened, table=None) == replace(upload(), table=None)
        pd.testing.assert_frame_equal(opened.table.frame, upload().table.frame, check_exact=True)
        assert (opened.table.target, opened.table.left_out) == ("result", ["编号"])
        columns = opened.table.columns
        assert (columns["Größe"].format.decimal, columns["when"].format.day_first) == (",", True)
    opened = link.from_query(sample)
    assert (opened.table.sample, opened.table.target) == ("penguins", "body_mass_g")
    assert (opened.table.left_out, opened.table.columns["year"].kind) == (["sex"], "categorical")
    assert (opened.options, opened.node, opened.view) == ({"cp": 0.05}, (0,), {"step": 2})


@pytest.mark.parametrize("rows", [2000, 90_000, 500_000])
def test_a_large_table_is_sent_to_the_project_file(rows):
    frame = pd.DataFrame(np.random.default_rng(0).random((rows, 2)), columns=["a", "y"])
    with pytest.raises(dtviz.DataError, match="project file"):
        link.to_query(Project(dtviz.Table.from_frame(frame, "y")))


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"sample": "nope"}, "nope"),
        ({"sample": "iris", "v": "3"}, "newer version"),
        ({"sample": "iris", "v": "x"}, "damaged"),
        ({"sample": "iris", "node": "0.-1"}, "damaged"),
        ({"sample": "iris", "algorithm": "c50"}, "algorithm must be"),
        ({"sample": "iris", "max_depth": "deep"}, "max_depth must be"),
        ({"sample": "iris", "left_out": '["nope"]'}, "nope"),
        ({"sample": "iris", "overrides": '{"":[]}'}, "damaged"),
        ({"sample": "iris", "view": '{"a":{"tuple":[]}}'}, "damaged"),
        ({"data": ""}, "damaged"),
        ({"data": "西瓜"}, "damaged"),
        ({"data": "A" * 7000}, "more than a link may"),
        ({"data": packed(b" " * 4_000_000)}, "more than a link may"),
    ],
)
def test_a_bad_link_gets_a_clear_message(params, message):
    with pytest.raises(dtviz.DataError, match=message):
        link.from_query(params)


def test_a_link_that_was_cut_short_is_refused():
    data = link.to_query(upload())["data"]
    for length in range(len(data)):
        with pytest.raises(dtviz.DataError, match="damaged"):
            link.from_query({"data": data[:length]})


def test_a_damaged_file_is_refused_or_safe_to_use(damage):
    used = 0
    for damaged in damage(to_json(upload()), 800):
        try:
            tree_of(from_json(damaged))
        except dtviz.DataError:
            continue
        used += 1
    assert 0 < used < 400


def test_the_limits_on_tables_hold(monkeypatch):
    data = to_json(upload()).encode()
    monkeypatch.setenv("DTVIZ_MAX_ROWS", "5")
    with pytest.raises(dtviz.DataError, match="5 rows"):
        from_json(data)


def test_tells_the_kinds_of_file_apart():
    content = json.loads(to_json(upload()))
    assert is_project(json.dumps(content, indent=2, sort_keys=True).encode("utf-8-sig"))
    assert not any(map(is_project, [b"", b"a,b", b'{"format": ["csv"], "y": [1]}']))
    model = (FILES / "model-1.json").read_bytes()
    assert is_project(model)
    with pytest.raises(dtviz.DataError, match="This is a model file"):
        from_json(model)
    with pytest.raises(dtviz.DataError, match="newer version"):
        from_json(json.dumps(content | {"version": 3}).encode())


def test_what_could_not_be_reopened_is_not_saved():
    project = upload()
    with pytest.raises(dtviz.DataError, match="max_depth"):
        to_json(replace(project, options={"max_depth": -1}))
    with pytest.raises(dtviz.DataError, match="separate table"):
        to_json(replace(project, options={"prune": "holdout", "validation": project.table.frame}))
