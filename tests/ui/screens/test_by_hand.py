"""The editor for splits, the cautions and the cost of a miss, as a visitor uses them."""

import pytest

import dtviz
from dtviz.ui.pages import PAGES
from tests.analysis.explaining.test_cautions import CASES, noise


def test_bands_and_groups_from_the_bare_root(start):
    app = start(sample="penguins", algorithm="c45").press("Split by hand")
    app.press("Start from the bare root").set("selectbox", "editor.feature", "island")
    app.press("Best two groups").press("Split once")
    assert app.work.fitted().fit.tree.n_leaves == 2
    app.work.select((0,))
    app.run().set("selectbox", "editor.feature", app.work.table.features[1])
    assert "must rise" in app.set("text_input", "editor.cuts", "45; 40").text
    app.set("text_input", "editor.cuts", "40; 45").press("Split once")
    assert app.work.fitted().explain((0,)).node.thresholds == [40, 45]
    assert app.work.fitted().fit.tree.n_leaves == 4
    app.work.select((0, 1))
    app.run().press("Let it grow on")
    assert (0, 1) not in dict(app.work.settings.overrides)


def test_a_single_leaf_shows_its_best_splits_and_goes_back(start):
    app = start()
    app.work.open(dtviz.read_table(noise().to_csv(index=False).encode()), "cart")
    assert "on unseen rows" in app.run().text
    assert "pure chance" in app.press("Show the best splits anyway").text
    assert app.work.fitted().fit.tree.n_leaves > 1
    assert "on unseen rows" in app.press("Back to the single leaf").text


def test_the_remedies_take_one_click(start):
    app = start()
    app.work.open(dtviz.read_table(CASES / "leak_score.csv"), "cart")
    assert app.run().press("Leave it out").work.table.left_out == ["old_model_score"]
    app.work.open(dtviz.read_table(CASES / "repeated_rows.csv"), "cart")
    assert app.run().press("Count equal rows once").work.fitted().fit.dataset.n_rows == 50


def test_a_small_sample_never_meets_costs(start):
    assert not [one for one in start().test.expander if "interest" in one.label]


@pytest.mark.parametrize("sample", ["admissions", "staff"])
def test_every_page_opens_with_a_cost_and_a_choice_made_by_hand(start, sample):
    app = start(sample=sample).set("button_group", "settings.preset", "tuned")
    app.go("tree", **{"open.interest": True, "open.working.show": True})
    app.set("number_input", "interest.cost", 5.0)
    name = app.work.settings.options["positive"]
    assert app.work.settings.options["costs"] == {name: 5}
    assert "chosen by hand" in app.press("Split by hand").press("Split and grow on").text
    for page in PAGES:
        app.go(page)
    assert "The costs weight these counts" in app.go("gains").text
