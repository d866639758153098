"""Whatever a visitor changes, in whatever order, nothing stale is left."""

import random

import pytest

import dtviz
from dtviz.export import project
from dtviz.export.link import from_query, to_query
from dtviz.ui.state.memo import Memo
from dtviz.ui.state.settings import Settings
from dtviz.ui.state.workspace import Workspace

SAMPLES = ("watermelon-3.0", "watermelon-2.0-alpha", "tennis-numeric", "regression-5.2")


def _melons():
    work = Workspace(dtviz.load_sample("watermelon-3.0"), "id3", "en")
    work.fitted()
    return work


def _change_something(work, rng):
    table, fitted = work.table, work.fitted()
    tree, settings = fitted.fit.tree, work.settings
    column, why = rng.choice(list(table.columns)), fitted.explain(work.node)
    rng.choice(
        [
            lambda: work.open(dtviz.load_sample(rng.choice(SAMPLES))),
            lambda: work.revise(table.with_target(column)),
            lambda: work.revise(table.with_use(column, column in table.left_out)),
            lambda: work.revise(table.with_kind(column, "categorical")),
            lambda: work.revise(table.with_cells(table.cells[1:])),
            lambda: work.configure(settings.with_algorithm(rng.choice(["id3", "c45", "cart"]))),
            lambda: work.configure(settings.with_options(max_depth=rng.randint(0, 3))),
            lambda: work.configure(
                settings.with_options(prune=rng.choice([None, "error", "holdout"]))
            ),
            lambda: work.select(tree.path(rng.randrange(len(tree)))),
            lambda: work.select(tree.path(rng.randrange(len(tree)))),
            lambda: work.override(why, rng.choice([None, *table.features])),
            lambda: work.override(why, rng.choice(table.features)),
            work.undo,
        ]
    )()


@pytest.mark.parametrize("seed", range(6))
def test_the_tree_shown_is_always_that_of_a_fresh_fit(seed):
    work, rng = _melons(), random.Random(seed)
    for _ in range(40):
        try:
            _change_something(work, rng)
        except dtviz.DataError:
            continue
        shown, settings = work.fitted(), work.settings
        fresh = dtviz.fit(work.table, algorithm=settings.algorithm, **settings.options)
        assert dtviz.Model.of(shown.fit).to_dict() == fresh.to_dict()
        assert fresh.node(work.node).path == work.node

    reopened = _melons()
    reopened.open_project(from_query(to_query(work.project())))
    assert dtviz.Model.of(reopened.fitted().fit).to_dict() == fresh.to_dict()
    assert reopened.node == work.node


def test_the_selection_stays_only_where_the_same_questions_lead():
    work = _melons()
    work.select((0, 1))
    work.configure(Settings("c45", "practical"))  # 纹理 again, but 密度 is cut elsewhere
    work.fitted()
    assert work.node == (0,)
    work.configure(Settings("c45", "textbook"))  # 含糖率 at the root
    work.fitted()
    assert work.node == ()


def test_an_override_whose_rows_have_changed_is_dropped_with_a_notice():
    work = _melons()
    work.override(work.fitted().explain((1,)), "色泽")
    assert work.fitted().fit.tree.nodes["chosen_by"].sum() == 1
    work.configure(work.settings.with_algorithm("c45"))
    assert work.fitted().fit.tree.nodes["chosen_by"].sum() == 0
    assert [str(notice) for notice in work.notices] == [
        "1 choice made by hand no longer fits and was dropped."
    ]


def test_a_memo_keeps_the_last_used_and_refusals():
    memo, calls = Memo(2), []

    def refuse():
        calls.append(1)
        raise dtviz.DataError("fit.no_features")

    for key in "aba":
        memo.get(key, list)
    for _ in range(2):
        with pytest.raises(dtviz.DataError, match="No column"):
            memo.get("c", refuse)
    assert (calls, "a" in memo, "b" in memo) == ([1], True, False)


def test_a_link_carries_the_compare_columns():
    work, reopened = _melons(), _melons()
    work.set_column(0, Settings.of("cart", criterion="entropy"))
    work.set_column(2, Settings.of("id3", prune="holdout", validation=(1, 2)))
    reopened.open_project(from_query(to_query(work.project())))
    assert reopened.columns == work.columns


def test_renaming_a_column_keeps_the_choices_made_by_hand_and_the_selection():
    work = _melons()
    work.override(work.fitted().explain(()), ("含糖率", 0.126))
    work.override(work.fitted().explain((1,)), "色泽")
    before, names = work.fitted().fit.tree, {"含糖率": "sugar", "好瓜": "good"}
    work.select((1, 0))
    work.revise(work.table.with_cells(work.table.cells.rename(columns=names)), names)
    after = work.fitted().fit.tree
    assert after.nodes["feature"].tolist() == before.nodes["feature"].tolist()
    assert (after.nodes["chosen_by"].sum(), work.node, work.notices) == (2, (1, 0), [])


def test_overruling_a_parent_drops_the_choice_below_with_a_notice_and_undo():
    work = _melons()
    work.override(work.fitted().explain((1,)), "色泽")
    work.override(work.fitted().explain(()), "脐部")
    assert (dict(work.settings.overrides), len(work.notices)) == ({(): "脐部"}, 1)
    work.fitted()
    work.undo()
    assert work.fitted().explain((1,)).node.feature == "色泽"


def test_the_same_click_twice_is_one_step():
    work = _melons()
    why = work.fitted().explain((0,))
    for _ in range(2):
        work.override(why, None)
        work.fitted()
    work.undo()
    assert (work.settings.overrides, work.notices) == ((), [])


def test_a_tree_is_built_from_the_bare_root_and_each_choice_can_go():
    work = _melons()
    usual = work.fitted().fit.tree.n_leaves
    work.override(work.fitted().explain(()), None)
    work.override(work.fitted().explain(()), ("密度", (0.4, 0.6)), once=True)
    work.override(work.fitted().explain(()), "纹理", once=True)
    assert (work.fitted().fit.tree.n_leaves, work.notices) == (3, [])
    work.override(work.fitted().explain((0,)), ("密度", 0.5), once=True)
    work.remove_override(())  # the algorithm takes 纹理 too, so the choices below still fit
    assert work.fitted().explain((0,)).node.threshold == 0.5
    for path in ((0,), (1,), (2,)):
        work.remove_override(path)
    assert (work.settings.overrides, work.fitted().fit.tree.n_leaves) == ((), usual)


def test_costs_follow_into_other_algorithms_columns_links_and_undo():
    work, reopened = Workspace(dtviz.load_sample("staff"), "c45", "en"), _melons()
    work.configure(work.settings_of("cart"))
    work.set_column(0, Settings.of("id3", max_depth=2))
    work.configure(work.settings.with_interest("Yes", 5.0))
    reopened.open_project(from_query(to_query(work.project())))
    for settings in (work.settings_of("c45"), work.columns[0], reopened.settings):
        assert settings.options.items() >= {"positive": "Yes", "costs": {"Yes": 5}}.items()
    work.undo()
    assert (work.settings.options, work.columns[0].options) == ({}, {"max_depth": 2})
    work.redo()
    work.revise(work.table.with_target("Works overtime"))  # which has a "Yes" too
    assert work.settings.options == {}


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_groups_bands_and_a_side_for_gaps_survive_links_and_files(algorithm):
    overrides = {
        (): ("island", (("Biscoe",), ("Torgersen", "Dream")), 0),
        (0,): (dtviz.load_sample("penguins").features[1], (40.0, 45.0), 2),
    }
    work = Workspace(dtviz.load_sample("penguins"), algorithm, "en")
    work.configure(work.settings.with_overrides(overrides))
    model, saved = dtviz.Model.of(work.fitted().fit), work.project()
    assert [len(model.node(path).children) for path in overrides] == [2, 3]
    for opened in (from_query(to_query(saved)), project.from_json(project.to_json(saved).encode())):
        (reopened := _melons()).open_project(opened)
        assert dtviz.Model.of(reopened.fitted().fit).to_rules() == model.to_rules()
    loaded = dtviz.load(model.to_json().encode())
    assert (loaded.to_rules(), loaded.options.overrides) == (model.to_rules(), overrides)
