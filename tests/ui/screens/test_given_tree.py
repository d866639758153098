"""The app on a tree that it did not grow: a model file's, or one from scikit-learn."""

import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import dtviz
from dtviz.export import handover
from dtviz.table.formats import FileOptions
from dtviz.table.upload import Upload
from dtviz.ui.pages import PAGES
from dtviz.ui.state import snapshots
from dtviz.ui.state.workspace import Workspace

PENGUINS = pd.read_csv(dtviz.paths.APP_ROOT / "data" / "penguins.csv")


@pytest.fixture(scope="module")
def imported():
    """With class weights, and on too few other rows to reach every node."""
    x, y = PENGUINS.drop(columns="species"), PENGUINS["species"]
    words = make_pipeline(
        SimpleImputer(strategy="most_frequent"), OneHotEncoder(handle_unknown="ignore")
    )
    columns = make_column_transformer((words, ["island", "sex"]), remainder="passthrough")
    tree = DecisionTreeClassifier(max_depth=4, class_weight="balanced", random_state=0)
    return dtviz.from_sklearn(make_pipeline(columns, tree).fit(x, y), x[3::12], y[3::12])


def handed_over(model):
    return handover.unpack(handover.pack(model.tree, model.options, model.training))


def after_a_reload(work):
    snapshot, again = snapshots.Packer().snapshot(work), Workspace(work.table, "id3", "en")
    snapshots.restore(again, snapshot.state, lambda d: snapshots.decompressed(snapshot.blobs[d]))
    return again


def test_every_page_keeps_an_imported_tree(start, imported, monkeypatch):
    monkeypatch.setattr("dtviz.ui.shell.handed_over", [handed_over(imported)])
    app = start()
    assert "scikit-learn tree for “species”" in app.text
    for page in PAGES:
        assert not app.go(page).test.error, page
        assert ("cannot fit it again" in app.text) == (page in ("tree", "compare", "prune")), page
    empty = (imported.fitted.grown.nodes["weight"] == 0).argmax()
    app.work.select(imported.tree.path(empty))
    for page in ("tree", "gains"):
        assert "None of the given rows" in app.go(page).text
    assert not app.go("thresholds").test.error
    for work in (app.work, after_a_reload(app.work)):
        model = work.fitted().model
        assert model.to_rules() == imported.to_rules()
        assert model.explain().features.equals(imported.explain().features)
    assert "CART tree" in app.go("tree").press("Grow a dtviz tree instead").text
    assert "scikit-learn tree" in app.press("Undo").text


def test_a_change_that_needs_a_new_tree_says_so(imported):
    project, given = handed_over(imported)
    work = Workspace(project.table, "cart", "en")
    work.open_given(given)
    work.configure(work.settings.with_options(positive="Gentoo"))
    assert work.fitted().fit.tree.schema.positive == imported.classes.index("Gentoo")
    assert work.fitted().fit.origin
    work.revise(work.table.with_use("year", False))
    assert not work.fitted().fit.origin
    assert "needs a new tree" in str(work.notices[0])


def test_a_model_file_opens_for_the_picture_predict_and_the_exports(start):
    model = dtviz.fit(dtviz.load_sample("tennis"), algorithm="id3")
    app = start().go("data").upload("tennis.json", model.to_json().encode())
    assert f"ID3 tree for “{model.target}”" in app.text
    assert "holds none" in app.go("gains").text
    assert "What each feature added" in app.go("predict").text
    app.work.set_new_rows(Upload.of(dtviz.paths.APP_ROOT / "data" / "tennis.csv", FileOptions()))
    app.go("predict", **{"predict.tab": "file"})
    expected = model.predict(dtviz.load_sample("tennis")).tolist()
    assert app.test.dataframe[0].value["prediction"].tolist() == expected
    assert app.go("share", **{"share.tab": "text"}).test.code[0].value == model.to_rules().strip()
    assert after_a_reload(app.work).given.shown.model.to_rules() == model.to_rules()
    assert model.target not in app.go("tree").press("Close the model").test.title[0].value


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (lambda: dtviz.load_sample("admissions"), {"costs": "balanced", "max_leaves": 4}),
        (lambda: PENGUINS[::5], {"target": "sex", "algorithm": "c45", "weight": "body_mass_g"}),
        (lambda: PENGUINS[::5], {"target": "island", "prune": "holdout", "validation": 0.3}),
        (lambda: PENGUINS[::9], {"target": "body_mass_g", "overrides": {(): ("year", 2008)}}),
    ],
)
def test_the_app_grows_the_same_tree_from_what_explore_hands_it(data, options):
    rows = data()
    rows = rows if isinstance(rows, dtviz.Table) else rows.dropna(subset="body_mass_g")
    model = dtviz.fit(rows, **options)
    project, given = handed_over(model)
    work = Workspace(project.table, "id3", "en")
    work.open_project(project)
    assert given is None
    assert work.fitted().model.to_rules() == model.to_rules()
