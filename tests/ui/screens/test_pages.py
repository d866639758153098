"""Every page under AppTest, with every fold and tab opened, on tables of every kind."""

import json
import re

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.table.formats import FileOptions
from dtviz.table.upload import Upload
from dtviz.ui.pages import PAGES
from dtviz.ui.state.lessons import LESSONS
from dtviz.ui.state.settings import Settings
from tests.driving import ROOT
from tests.made_up import awkward, csv_bytes, customers

VIEWS = [
    *((page, {}) for page in PAGES),
    (
        "data",
        {
            "editing": True,
            "editing_cells": True,
            "data.tab": "samples",
            "open.reading": True,
            "open.data.format.title": True,
        },
    ),
    ("tree", {"detailed": True, "regions": True, "up": "", "open.node.rows": True}),
    ("tree", {"stepping": True, "regions": True, "direction.tree": "right"}),
    ("tree", {"stepping": True, "guess_first": True}),
    ("gains", {"open.working.show": True, "open.check.title": True}),
    ("gains", {"measure.gain": "gini", "measure.gain_ratio": "gini", "gini_form": "against_rest"}),
    ("thresholds", {}),
    *(("compare", {"compare.tab": tab}) for tab in ("mistakes", "importance", "disagreements")),
    *(
        ("prune", {f"pruning.{a}": kind for a in ("id3", "c45", "cart")})
        for kind in ("error", "holdout")
    ),
    ("segments", {"open.segments.how_deep": True, "segments.chart": "roc", "depth": 2}),
    ("stability", {"stability.tab": "tree"}),
    ("predict", {"open.predict.others": True}),
    *(("share", {"share.tab": tab}) for tab in ("text", "code", "files")),
]


def _table(task=None, **columns):
    return dtviz.Table.from_frame(pd.DataFrame(columns), "y", task)


def _odd_numbers():
    x = [-np.inf, -1.7e308, -1.0, 0.0, 1e-300, 5.0, 1.7e308, np.inf] * 2
    return _table("regression", x=x, none=[np.nan] * 16, y=1e9 + np.arange(16) % 8 // 3)


def _long_labels():
    answers = pd.Categorical([f"{'a long answer ' * 9}{n % 3}" for n in range(24)])
    return _table(**{"a long question " * 9: answers}, x=np.arange(24.0) % 5, y=answers)


TABLES = {
    "gaps": (lambda: dtviz.load_sample("watermelon-2.0-alpha"), "id3", "zh"),
    "j48": (lambda: dtviz.load_sample("penguins"), "c45", "en"),
    "regression": (lambda: dtviz.load_sample("fuel-economy"), "cart", "zh"),
    "dates": (lambda: dtviz.read_table(csv_bytes(customers(150))), "cart", "en"),
    "awkward": (lambda: dtviz.read_table(csv_bytes(awkward())), "c45", "zh"),
    "one row": (lambda: _table("classification", x=[1.0], y=pd.Categorical(["a"])), "id3", "en"),
    "one class": (
        lambda: _table(x=[1.0, 2, 3], z=[3.0, 1, 1], y=pd.Categorical(["a"] * 3)),
        "c45",
        "en",
    ),
    "long labels": (_long_labels, "id3", "en"),
    "odd numbers": (_odd_numbers, "cart", "en"),
    "huge target": (
        lambda: _table(
            "regression",
            x=np.arange(6.0),
            z=np.ones(6),
            y=1e99 * np.array([1, 1.5, 1, -1, -1.5, 0]),
        ),
        "cart",
        "en",
    ),
}


def _check_content(app, page, model):
    """A page's main content is that of the tree that the library fits."""
    assert not app.test.error or (page, model.root.weight) in {("compare", 1), ("prune", 1)}
    if app.test.error:
        assert "One row is too few" in app.text
        return
    components = app.test.get("bidi_component")
    pictures = [json.loads(one.proto.json).get("svg") for one in components]
    sizes = [svg.count("data-node=") for svg in pictures if svg]
    if page in ("tree", "predict", "prune", "compare"):
        assert len(sizes) == (3 if page == "compare" else 1)
        assert min(sizes) >= 1
    if page == "tree":
        assert re.search(rf"\b{model.n_leaves} (lea|个叶)", app.test.title[0].value)
        assert sizes[0] == model.n_nodes or 3 <= sizes[0] < model.n_nodes > 15
    elif page == "gains" and not model.root.is_leaf:
        assert app.test.get("plotly_chart")
        assert app.work.fitted().explain(()).features["chosen"].idxmax() == model.root.feature
    elif page == "predict" and model.classes:
        answer = str(model.predict(app.work.table.frame[:1])[0])
        assert answer[:12] in app.test.header[0].value.replace("\\", "").replace("\u2060", "")
    elif page == "data":
        assert len(app.test.dataframe[0].value) == len(app.work.table.columns)
    elif page == "share":
        assert {"SVG", "DOT"} < {button.label for button in app.test.get("download_button")}


@pytest.mark.parametrize("name", TABLES)
def test_every_view_opens(start, name):
    make, algorithm, language = TABLES[name]
    app = start(lang=language)
    app.work.open(make(), algorithm)
    for page, view in VIEWS:
        app.go(page, **view)
        assert app.test.title, page
        assert not re.search(r"\bnan\b|\{[a-z_]+(:.*?)?\}", app.text.split("$")[0]), page
        if not view:
            _check_content(app, page, dtviz.fit(make(), algorithm=algorithm))
    tree = app.work.fitted().fit.tree
    app.work.view["stepping"] = False
    for node in {len(tree) - 1, int(tree.nodes["weight"].argmin()), len(tree) // 2}:
        app.work.select(tree.path(node))
        for page in ("tree", "gains", "thresholds"):
            assert app.go(page).work.node == tree.path(node)


@pytest.mark.parametrize(
    ("language", "sentence"),
    [("en", "texture has the highest gain, 0.381"), ("zh", "纹理 的信息增益最大，为 0.381")],
)
def test_it_opens_on_a_drawn_sample_in_each_language(start, language, sentence):
    app = start(lang=language)
    assert sentence in app.text
    for page in PAGES:
        title = app.go(page).test.title[0].value
        assert bool(re.search("[\u4e00-\u9fff]", title)) == (language == "zh")


def test_pages_nodes_and_language_never_refit(start, monkeypatch):
    app = start()
    monkeypatch.setattr("dtviz.ui.state.table_cache.learn", None)
    app.work.select((0,))
    for page in ("gains", "thresholds", "predict", "share", "data", "tree"):
        app.go(page)
    app.set("button_group", "language", "zh")
    assert "density 的信息增益最大" in app.text


def test_a_file_that_cannot_be_used_leaves_the_table_in_place(start):
    app = start().go("data").upload("empty.csv", b"a,b\n")
    assert "no data rows" in app.test.error[0].value
    assert app.work.table.sample == "watermelon-3.0-en"


def test_a_damaged_link_gets_a_message(start):
    app = start(data="not-a-table", v="1")
    assert "link" in app.test.error[0].value
    assert "texture has the highest gain" in app.text


def test_a_wrong_encoding_is_one_choice_from_mended(start):
    frame = pd.DataFrame({"x": range(10, 50, 4), "y": ["是", "否"] * 5})
    app = start().go("data", **{"open.reading": True}).upload("t.csv", csv_bytes(frame, "gbk"))
    app.work.view["open.reading"] = True
    app.run().set("selectbox", "reading.encoding", "gb18030")
    assert app.work.cache.dataset.schema.classes == ("是", "否")


def test_an_identifier_can_be_put_back_to_trap_id3(start):
    melons = dtviz.load_sample("watermelon-2.0").frame
    melons.insert(0, "编号", range(1, 18))
    app = (
        start()
        .go("data")
        .upload("melons.csv", csv_bytes(melons))
        .press("Put it back as a category")
    )
    assert "编号 has the highest gain, 0.998" in app.go("tree").text
    assert (
        "纹理 has the highest gain ratio"
        in app.set("button_group", "settings.algorithm", "c45").text
    )


def test_a_file_is_read_once(start, monkeypatch):
    app = start().go("data").upload("t.csv", csv_bytes(awkward()))
    monkeypatch.setattr("dtviz.table.upload.open_contents", None)
    assert "40 rows" in app.go("tree").go("data").run().text


def test_zhous_holdout_pruning_step_by_step(start):
    app = start(sample="watermelon-2.0")
    app.work.configure(Settings.of("id3", overrides={(): "脐部"}))
    app.go("prune", **{"pruning.id3": "holdout"}).set(
        "text_input", "holdout_rows", "4、5, 8 9，11-13"
    )
    assert "71.4% right (5 of 7)" in app.text
    assert "The whole tree gives 42.9% right (3 of 7)" in app.press("From the start").text
    assert "42.9% right (3 of 7) with the split on 纹理, and 57.1% right" in app.press("Next").text
    app.press("Use this tree")
    assert app.work.settings.options["validation"] == (4, 5, 8, 9, 11, 12, 13)


def test_a_test_file_replaces_the_folds(start):
    app = start().go("data").upload("train.csv", csv_bytes(customers(200)))
    app.go("compare", **{"open.compare.test_file": True}).upload(
        "test.csv", csv_bytes(customers(70, seed=1))
    )
    assert "Scored on 70 rows of a separate test file" in app.text


def test_a_file_to_predict_reports_what_is_wrong_with_it(start):
    app = start(sample="tennis").go("predict", **{"predict.tab": "file"})
    assert "humidity" in app.upload("new.csv", b"outlook,wind\nsunny,weak\n").test.error[0].value
    app.upload("new.csv", b"wind,humidity,outlook\nweak,high,snow\nweak,high,sunny\n")
    assert "counts as missing: snow" in app.text
    assert app.test.dataframe[0].value["prediction"].tolist() == ["yes", "no"]
    scored = app.set("toggle", "every_class", True).test.dataframe[0].value
    # An unseen outlook is sunny for 5 of the 14 days, and those with high humidity are "no".
    assert scored["P(no)"].tolist() == pytest.approx([5 / 14, 1], abs=1e-4)


def test_a_column_of_chance_categories_can_be_left_out_from_the_tree(start):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"x": rng.random(600).round(2), "y": rng.choice(["a", "b"], 600)})
    for name in ("Full Name", "town"):
        frame.insert(0, name, [f"{name} {number}" for number in rng.integers(100, size=600)])
    app = start().go("data").upload("t.csv", csv_bytes(frame)).go("tree")
    assert app.work.table.left_out == ["Full Name"]
    assert app.work.fitted().fit.tree.n_leaves == 1  # the tuned tree is not fooled
    app.set("button_group", "settings.preset", "practical")
    assert "“town” has 100 categories" in app.text
    assert app.press("Leave it out").work.table.features == ["x"]


def test_a_rare_class_gets_its_recall_and_precision(start):
    """Each fold's tree calls the second group “1”, which holds 40 of the 50 and 10 others."""
    frame = pd.DataFrame({"x": ["p"] * 450 + ["q"] * 50, "y": [1] * 10 + [0] * 450 + [1] * 40})
    text = start().go("data").upload("t.csv", csv_bytes(frame)).go("tree").text
    assert "finds 80% of the 50 “1” rows (recall), and is right about 80%" in text


@pytest.mark.parametrize("language", ["en", "zh"])
def test_each_lesson_opens_its_page(start, language):
    app = start(lang=language)
    for place, (name, lesson) in enumerate(LESSONS.items()):
        app.go("data", **{"data.tab": "lessons"}).test.main.button[place].click()
        app.run()
        assert (app.work.lesson, app.test.session_state["last_page"]) == (name, lesson.page)
        assert app.work.fitted().fit.tree.n_leaves > 1


def test_the_folded_options_reach_the_fit(start):
    app = start(sample="penguins", algorithm="cart", preset="practical")
    for name, value in (("max_depth", 3), ("min_samples_leaf", 30), ("cp", 0.1)):
        app.test.session_state["more_settings"] = True
        app.run().test.session_state["more_settings"] = True
        app.set("number_input", f"settings.{name}", value)
    options = app.work.fitted().fit.options
    assert (options.max_depth, options.min_samples_leaf, options.cp) == (3, 30, 0.1)
    assert app.press("Back to the preset").work.settings == Settings.of(
        "cart", "practical", max_depth=3
    )


def test_reading_a_file_again_keeps_the_choices_made(start):
    app = start().go("data").upload("t.csv", csv_bytes(customers(60)))
    app.work.revise(app.work.table.with_target("Region").with_use("Age", False))
    app.work.configure(Settings.of("c45", max_depth=2))
    app.go("data", **{"open.reading": True}).set("selectbox", "reading.encoding", "cp1252")
    table = app.work.table
    assert (table.reading.encoding, table.target, "Age" in table.left_out) == (
        "cp1252",
        "Region",
        True,
    )
    assert app.work.settings == Settings.of("c45", max_depth=2)


CASES = ROOT / "tests" / "table" / "cases"


def upload_case(app, name):
    return app.upload(name, (CASES / name).read_bytes())


def test_each_conversion_is_shown_and_can_be_changed(start):
    app = upload_case(start().go("data"), "returns.csv")
    examples = app.test.dataframe[0].value["example"].tolist()
    assert examples[1:5] == ["31/08/2024 → 31 Aug 2024", "$3,693 → 3693", "20095", "XL → missing"]
    app.go("data", **{"open.data.format.title": True, "format_column": "amount"})
    assert "$3,693 → 3.693" in app.set("selectbox", "format.decimal", ",").text


def test_an_order_is_used_once_every_category_is_picked(start):
    app = start(sample="admissions").go("data", **{"open.data.order.title": True})
    assert "48 rows for 3,769 cases" in app.text
    assert "Pick 1 more" in app.set("multiselect", "order", ["High", "Low"]).text
    app.set("multiselect", "order", ["High", "Low", "Medium"])
    assert app.work.table.columns["School grades"].categories == ("High", "Low", "Medium")
    assert not start(sample="tennis").go("data", **{"open.data.order.title": True}).test.multiselect


def test_an_unsure_target_is_one_click_from_the_likely_others(start):
    app = upload_case(start().go("data"), "target_first_named_type.csv")
    assert app.press("Predict “type”").work.table.target == "type"


def test_a_file_to_predict_has_the_options_of_a_table_and_the_form_follows_them(start):
    app = start()
    table = dtviz.read_table(CASES / "orders.xlsx", sheet="Orders 2024", target="Paid late")
    app.work.open(table.with_use("Reminder sent", False), "cart")
    app.work.configure(Settings.of("cart", overrides={(): "Invoice date"}))
    upload_case(app.go("predict", **{"predict.tab": "file"}), "orders_two_sheets.test.xlsx")
    assert "5 rows of orders" in app.press("Use “To score”").text
    assert "with the month first" in upload_case(app, "orders_two_way_dates.test.csv").text
    assert "with the month first" not in app.press("Put the day first").text
    field = next(
        f for f in app.go("predict", **{"predict.tab": "row"}).test.text_input if "date" in f.label
    )
    field.set_value("05/02/2024")
    assert "2024-02-05" in [field.value for field in app.run().test.text_input]


def test_a_refused_workbook_offers_its_sheets(start):
    app = start().go("data")
    app.work.unread = Upload(
        "w.xlsx", (CASES / "second_sheet.xlsx").read_bytes(), FileOptions("Calendar")
    )
    assert app.run().set("selectbox", "refused.sheet", "Data").work.table.target == "play"
