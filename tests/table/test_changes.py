"""A table's with_ methods change one thing and keep the rest."""

import pickle
from pathlib import Path

import pandas as pd
import pytest

from dtviz.errors import DataError
from dtviz.table.reading import read_table
from dtviz.table.samples import load_sample
from dtviz.table.table import Table

FILES = Path(__file__).parent / "files"


@pytest.fixture(params=["file", "frame"])
def melons(request):
    table = read_table(FILES / "gbk_id.csv")
    if request.param == "file":
        return table
    return Table.from_frame(
        table.frame, "好瓜", "classification", ["编号"], "melons", table.columns.values()
    )


def edited(table, row, column, text):
    cells = table.cells
    cells.loc[row, column] = text
    return table.with_cells(cells)


def test_identifier_comes_back_as_categories(melons):
    for table in (
        melons.with_use("编号", True).with_kind("编号", "categorical"),
        melons.with_kind("编号", "categorical").with_use("编号", True),
        melons.with_use("编号", True, kind="categorical"),
    ):
        assert table.columns["编号"].categories == tuple(str(n) for n in range(1, 18))
        assert table.features[0] == "编号"


def test_choices_add_up(melons):
    table = melons.with_use("色泽", False).with_kind("含糖率", "categorical").with_target("密度")
    assert (table.task, table.left_out) == ("regression", ["编号", "色泽"])
    assert table.columns["含糖率"].kind == "categorical"
    assert "好瓜" in table.features
    assert len(table.with_task("classification").columns["密度"].categories) == 17
    assert table.with_kind("密度", "categorical").task == "classification"
    assert (melons.target, melons.left_out) == ("好瓜", ["编号"])


def test_fingerprint_follows_every_change(melons):
    tables = [
        melons,
        melons.with_use("色泽", False),
        melons.with_kind("密度", "categorical"),
        melons.with_target("触感"),
        melons.with_target("密度"),
        melons.with_target("密度", "classification"),
        edited(melons, 0, "密度", "0.698"),
        edited(melons, 0, "密度", "0.6970"),
        edited(melons, 0, "色泽", "乌黑"),
    ]
    assert len({table.fingerprint for table in tables}) == len(tables)
    assert melons.fingerprint == read_table(FILES / "gbk_id.csv").fingerprint
    assert melons.with_cells(melons.cells).fingerprint == melons.fingerprint
    assert pickle.loads(pickle.dumps(melons)).fingerprint == melons.fingerprint


@pytest.mark.parametrize(
    ("method", "arguments"),
    [
        ("with_target", ["nowhere"]),
        ("with_task", ["regression"]),
        ("with_task", ["clustering"]),
        ("with_kind", ["色泽", "numeric"]),
        ("with_kind", ["色泽", "date"]),
        ("with_kind", ["色泽", "colour"]),
        ("with_kind", ["nowhere", "numeric"]),
        ("with_use", ["好瓜", False]),
        ("with_use", ["nowhere", False]),
        ("with_cells", [pd.DataFrame({"a": [], "b": []})]),
    ],
)
def test_impossible_change(melons, method, arguments):
    with pytest.raises(DataError):
        getattr(melons, method)(*arguments)


def test_last_feature_stays():
    with pytest.raises(DataError, match="at least one feature"):
        load_sample("regression-5.2").with_use("x", False)


def test_writing_to_a_frame_leaves_the_table_alone(melons):
    frame = melons.frame
    frame.loc[0, ["密度", "色泽"]] = [9.0, "乌黑"]
    assert melons.frame.loc[0, ["密度", "色泽"]].tolist() == [0.697, "青绿"]


def test_edit_keeps_roles(melons):
    assert edited(melons, 3, "编号", "1").left_out == ["编号"]
    table = edited(melons, 0, "好瓜", "")
    assert (len(table.frame), len(table.cells), table.target) == (16, 17, "好瓜")
    table = read_table(b"x,z,y\n1,a,1\n2,a,2\n3,b,3\n4,a,1\n9,a,2\n")
    changed = edited(edited(edited(table, 4, "x", "5"), 2, "z", "a"), 0, "y", "40")
    assert (changed.features, changed.task) == (["x", "z"], "classification")


def test_edit_keeps_the_decimal_mark():
    table = read_table(b'x,y\n"1,234",a\n"2,345",b\n"3,456",a\n')
    assert edited(table, 0, "x", "1,5").frame["x"].tolist() == [1.5, 2345, 3456]


def test_columns_can_be_renamed_added_and_deleted(melons):
    table = melons.with_use("色泽", False)
    cells = table.cells.rename(columns={"好瓜": "ripe", "色泽": "colour"}).drop(columns="根蒂")
    table = table.with_cells(cells.assign(weight=[str(n % 5 + 0.5) for n in range(17)]).iloc[2:])
    assert (table.target, table.left_out) == ("ripe", ["编号", "colour"])
    assert table.frame["weight"].iloc[0] == 2.5
    assert table.frame.index.equals(pd.RangeIndex(15))


def test_sample_is_one_until_its_cells_change():
    table = load_sample("tennis").with_use("wind", False)
    assert table.with_cells(table.cells).sample == "tennis"
    assert edited(table, 0, "play", "yes").sample is None


def test_table_typed_from_nothing():
    rows = [["1", None, "10"], ["4", "p", "20"], ["2", "q", "35"], [None, None, None]]
    frames = [pd.DataFrame(rows[:count], columns=["a", "b", "y"]) for count in range(1, 5)]
    table = Table.from_cells(frames[0], name="homework")
    for frame in frames[1:3]:
        table = table.with_cells(frame)
    assert (table.features, table.target, table.task) == (["a", "b"], "y", "regression")
    assert len(table.with_cells(frames[3]).frame) == 3


def test_typed_frame_is_taken_as_it_is():
    frame = pd.DataFrame(
        {
            "id": [1, 2, 3],
            "word": pd.Categorical(["yes", "?", "YES"], ["unused", "YES", "yes", "?"]),
            "when": pd.to_datetime(["2024-01-01 00:00", None, "2024-01-02 10:30"]),
            "y": [1.0, 0.0, 1.0],
        }
    )
    table = Table.from_frame(frame, "y", "regression", [], "saved")
    pd.testing.assert_frame_equal(table.frame, frame)
    assert (table.notices, table.left_out) == ([], [])
    assert table.with_task("classification").frame["y"].tolist() == [1, 0, 1]
    changed = edited(edited(table, 1, "when", "2024-05-06"), 0, "word", "new")
    assert changed.frame["when"].dt.day.tolist() == [1, 6, 2]
    assert changed.frame["word"].tolist() == ["new", "?", "YES"]


def test_fingerprint_follows_a_left_out_column_of_names():
    def table(last):
        names = [*(f"name {number}" for number in range(1500)), last]
        cells = pd.DataFrame({"name": names, "x": ["p", "q", "q"] * 500 + ["p"], "y": "a"})
        return read_table(cells.to_csv(index=False).encode(), target="y")

    assert table("Ann").left_out == ["name"]
    assert table("Ann").fingerprint == table("Ann").fingerprint != table("Bo").fingerprint
