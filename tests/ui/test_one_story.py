"""After any actions, every page and every download holds the tree of a fresh fit."""

import io
import random
import re

import numpy as np
import pandas as pd
import pytest
import streamlit as st

import dtviz
from dtviz.analysis.evaluating.evaluation import cross_validate
from dtviz.export import project
from dtviz.ui.state import snapshots
from dtviz.ui.state.workspace import Workspace
from tests.driving import ROOT
from tests.made_up import csv_bytes, customers


@pytest.fixture
def downloads(monkeypatch):
    """By file name, what makes the latest download of that name."""
    offered, button = {}, st.download_button

    def noting(label, data, name, *more, **looks):
        offered[name] = data
        return button(label, data, name, *more, **looks)

    monkeypatch.setattr(st, "download_button", noting)
    return offered


def _act(app, rng):
    work = app.work
    table, tree = work.table, work.fitted().fit.tree
    feature, node = rng.choice(table.features), tree.path(rng.randrange(len(tree)))
    rng.choice(
        [
            lambda: app.set("button_group", "settings.algorithm", rng.choice(["c45", "cart"])),
            lambda: app.set("number_input", "settings.max_depth", rng.randint(1, 4)),
            lambda: app.go("prune").press("Use this tree"),
            lambda: work.override(work.fitted().explain(node), rng.choice([None, feature])),
            lambda: work.revise(table.with_use(feature, False)),
            lambda: work.revise(table.with_cells(table.cells[3:])),
            lambda: app.go("data").upload("t.csv", csv_bytes(customers(120, rng.randrange(99)))),
            work.undo,
        ]
    )()


def _check_every_page(app, downloads):
    work = app.go("tree").work
    table, settings = work.table, work.settings
    fresh = dtviz.fit(
        table, algorithm=settings.algorithm, preset=settings.preset, **settings.options
    )
    accuracy = cross_validate(fresh.fitted).scores["accuracy"]
    training = np.mean(fresh.predict(table.frame) == table.frame[table.target])
    assert re.search(rf"\b{fresh.n_leaves} lea", app.test.title[0].value)
    assert f"{accuracy:.1%}" in app.text

    board = "".join(html.proto.body for html in app.go("compare").test.get("html"))
    cells = [f"{accuracy:.1%}", f"{training:.1%}", f">{fresh.n_leaves}<"]
    assert any(all(cell in row for cell in cells) for row in board.split("<tr"))

    app.go("predict", **{"predict.tab": "row", "row": 1})
    assert app.test.header[0].value.endswith(str(fresh.predict(table.frame[:1])[0]))
    app.go("predict", **{"predict.tab": "file"}).upload("new.csv", csv_bytes(table.cells))
    scored = pd.read_csv(io.BytesIO(downloads["new-predicted.csv"]()))
    assert scored["prediction"].tolist() == fresh.predict(table).tolist()

    app.go("share", extent="whole", **{"share.tab": "pictures"})
    assert downloads["tree.dot"]().decode() == fresh.to_dot()
    assert downloads["tree.svg"]().count(b"data-node=") == fresh.n_nodes
    assert downloads["report.html"]().decode() == fresh.to_html()
    for tab, form, name, expected in [
        ("text", "rules", "rules.txt", fresh.to_rules()),
        ("text", "outline", "tree.txt", fresh.to_text()),
        ("code", "sqlite", "tree.sql", fresh.to_sql()),
        ("code", "python", "tree.py", fresh.to_python()),
    ]:
        app.go("share", **{"share.tab": tab, f"form.{tab}": form})
        assert downloads[name]().decode().strip() == expected.strip()
    app.go("share", **{"share.tab": "files"})
    assert dtviz.load(downloads["model.json"]()).to_rules() == fresh.to_rules()
    saved = project.from_json(downloads["project.dtviz.json"]())
    again = dtviz.fit(saved.table, algorithm=saved.algorithm, preset=saved.preset, **saved.options)
    assert again.to_text() == fresh.to_text()

    kept, restored = snapshots.Packer().snapshot(work), Workspace(table, "id3", "zh")
    snapshots.restore(restored, kept.state, lambda name: snapshots.decompressed(kept.blobs[name]))
    assert dtviz.Model.of(restored.fitted().fit).to_text() == fresh.to_text()
    assert (restored.new_rows, restored.language) == (work.new_rows, "en")


def _check_pruning(app):
    """What Prune says of a tree is what the other pages say once it is in use."""
    text = app.go("prune").text
    if tuned := re.search(r"cross-validation chose, (\d+) lea", text):
        assert app.press("Use this tree").work.fitted().fit.tree.n_leaves == int(tuned[1])
        return
    leaves, error, training = re.search(r"(\d+) lea\w+: error (\S+)%.*, (\S+)% in", text).groups()
    if differs := re.search(r"other pages will give (\S+)%", text):
        error = differs[1]
    model = dtviz.Model.of(app.press("Use this tree").work.fitted().fit)
    frame = app.work.table.frame
    assert model.n_leaves == int(leaves)
    assert f"{100 * np.mean(model.predict(frame) != frame[model.target]):.1f}" == training
    shown = re.search(r"(\d+\.\d)%", app.go("tree").text)[1]
    assert 100 - float(shown) == pytest.approx(float(error), abs=0.101)


@pytest.mark.parametrize("seed", range(3))
def test_random_actions_keep_one_story_and_can_all_be_undone(start, downloads, seed):
    app, rng = start(sample="penguins", algorithm="cart"), random.Random(seed)
    first = app.work.table.fingerprint, app.work.settings, app.text
    for _ in range(3):
        for _ in range(3):
            _act(app.go("tree"), rng)
        _check_every_page(app, downloads)
        _check_pruning(app)
        _check_every_page(app, downloads)
    while app.work.earlier:
        app.press("Undo")
    assert (app.work.table.fingerprint, app.work.settings, app.go("tree").text) == first


def test_each_algorithm_keeps_its_settings(start):
    app = start(sample="penguins", algorithm="cart").go("prune").press("Use this tree")
    pruned = app.work.settings
    assert "cp" in pruned.options
    for algorithm in ("c45", "cart"):
        app.set("button_group", "settings.algorithm", algorithm)
    assert app.work.settings == pruned


def test_a_compare_column_says_that_it_is_detached_and_the_others_follow(start):
    app = start(sample="penguins", algorithm="cart")
    app.work.set_column(0, app.work.settings.with_algorithm("id3").with_options(max_depth=1))
    app.go("compare").set("number_input", "settings.max_depth", 2)
    assert app.text.count("the sidebar no longer changes this column") == 1
    assert [title.value.count("2") for title in app.test.subheader[1:]] == [0, 1, 1]
    assert "no longer changes" not in app.press("Follow the sidebar").text


def test_rows_are_downloaded_whole_as_the_file_has_them(start, downloads):
    rows = customers(1500)
    rows.iloc[::7, -1] = None
    app = start().go("data").upload("t.csv", csv_bytes(rows))
    identifier, own = rows.columns[0], rows.dropna(subset=rows.columns[-1])
    assert identifier in app.work.table.left_out
    app.go("tree", **{"open.node.rows": True})
    listed = pd.read_csv(io.BytesIO(downloads["rows.csv"]()), index_col=0)
    assert listed.index.tolist() == (own.index + 1).tolist()
    assert listed[identifier].tolist() == own[identifier].tolist()
    app.go("compare", **{"compare.tab": "disagreements"})
    listed = pd.read_csv(io.BytesIO(downloads["disagreements.csv"]()), index_col=0)
    assert listed[identifier].tolist() == rows[identifier][listed.index - 1].tolist()


def test_an_unusable_file_leaves_the_table_and_its_reading_alone(start):
    app = start().go("data").upload("t.csv", (ROOT / "data" / "tennis.csv").read_bytes())
    table = app.work.table
    app.upload("empty.csv", b"only a title\n").go("data", **{"open.reading": True})
    assert app.work.table is table
    assert any(box.key.startswith("reading") for box in app.test.selectbox)


def test_roles_stay_where_the_names_match():
    table = dtviz.load_sample("tennis").with_target("wind").with_use("play", False)
    renamed = table.with_cells(table.cells.rename(columns={"outlook": "sky"}))
    assert (renamed.target, list(renamed.left_out)) == ("wind", ["play"])

    with pd.ExcelWriter(book := io.BytesIO(), engine="openpyxl") as writer:
        for sheet, rows in (("a", table.cells), ("b", table.cells[2:])):
            rows.to_excel(writer, sheet_name=sheet, index=False)
    table = dtviz.read_table(book.getvalue()).with_target("wind").with_use("play", False)
    other = table.with_options(sheet="b")
    assert (len(other.frame), other.target, list(other.left_out)) == (12, "wind", ["play"])


@pytest.mark.parametrize("targets", ["1.5 2.25 7 3.5 9.1 4 6.2 8.8", "3 2 1 3 2 1 3 2"])
def test_a_table_typed_row_by_row_is_guessed_like_a_pasted_one(targets):
    cells = pd.DataFrame({"x": list("abcabcab"), "y": targets.split()})
    typed, pasted = (Workspace(dtviz.load_sample("tennis"), "id3", "en") for _ in range(2))
    typed.open(dtviz.Table.from_cells(cells[:1], "typed").with_target("y"))
    for count in range(2, 9):
        typed.revise(typed.table.with_cells(cells[:count]))
    pasted.open(dtviz.read_table(csv_bytes(cells)))
    assert (typed.table.task, typed.settings) == (pasted.table.task, pasted.settings)
    assert (typed.settings.algorithm == "id3") == targets.startswith("3")

    typed.open(dtviz.load_sample("iris"))
    typed.undo()
    assert typed.table.cells.to_numpy().tolist() == cells.to_numpy().tolist()
