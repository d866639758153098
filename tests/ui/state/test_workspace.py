"""Whatever a visitor changes, in whatever order, nothing stale is left."""

import random

import pytest

import dtviz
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
