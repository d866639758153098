"""Each exercise meets its conditions, and prints the numbers of the slow reference."""

import hashlib
import re
from itertools import combinations

import pytest

import dtviz
from dtviz.exercises.exercise import for_a_class
from dtviz.exercises.request import Request
from dtviz.exercises.search import THEMES
from dtviz.export.sheets.solution import worked_solution
from dtviz.i18n import catalogue
from tests.calculator import adds_up
from tests.learn.slow import Slow, SlowSplit, gain, impurity, records, split_info, weight

KINDS = [
    (algorithm, dict.fromkeys(extras.split(), True))
    for algorithm, listed in {
        "id3": ["", "numeric", "missing", "validation", "disagree", "numeric missing validation"],
        "c45": ["", "numeric", "missing validation", "disagree", "numeric disagree"],
        "cart": [
            "",
            "numeric missing",
            "validation",
            "regression",
            "numeric regression validation",
        ],
    }.items()
    for extras in listed
]
SEEDS = 13  # of each kind, so 208 exercises


def _frame(table):
    return table.frame.rename(columns={table.target: "y"})


def _splits(node):
    if node.split:
        yield node
    for child in node.children:
        yield from _splits(child)


def _every_question(slow, feature, rows):
    if not slow.cart or feature not in slow.categories:
        return slow.splits(feature, rows)
    present = [n for n in slow.categories[feature] if any(row[feature] == n for row in rows)]
    alone = present if len(present) == 3 else present[:-1]
    return [SlowSplit(feature, groups=[[n], [m for m in present if m != n]]) for n in alone]


def _score(slow, question, rows):
    divisor = split_info(question, rows) if slow.algorithm == "c45" else 1
    return gain(question, rows, slow.criterion) / divisor


def _check_choice(slow, node):
    rows, winner = node.rows, node.split
    rivals = [slow.best_on(name, rows) for name in slow.features if name != winner.feature]
    lead = _score(slow, winner, rows) - max([0, *(_score(slow, q, rows) for q in rivals if q)])
    assert lead > 0.0199
    gains = sorted(
        gain(q, rows, slow.criterion) for q in _every_question(slow, winner.feature, rows)
    )
    assert len(gains) == 1 or gains[-1] - gains[-2] > 0.0199
    assert all(child.rows for child in node.children)


def _check_printed(slow, node, step):
    """``step`` is the part of the solution that works this node out."""
    rows, expected, printed = node.rows, [], []
    close = lambda values: pytest.approx(values, abs=5.001e-4)  # noqa: E731
    assert float(re.search(r"= ([\d.]+)\$\$", step)[1]) == close(impurity(rows, slow.criterion))
    tables = [block.splitlines() for block in step.split("\n\n") if block.startswith("|")]
    result = lambda cell: float(cell.strip("$ *").split(" = ")[-1])  # noqa: E731
    cuts = [result(c) for t in tables if "Threshold" in t[0] for c in t[-1].split("|")[2:-1]]
    for name in slow.features:
        gains = [gain(q, rows, slow.criterion) for q in _every_question(slow, name, rows)]
        if name not in slow.categories:
            assert cuts == close(gains if len(gains) > 1 else [])
            gains = sorted(gains)[-1:]
        expected += gains
    scores = next(table for table in tables if "Branches" in table[0])
    printed = [result(line.split(" | ")[-1].rstrip("|")) for line in scores[2:]]
    assert printed == close(expected)
    if slow.algorithm == "c45":
        best = filter(None, (slow.best_on(name, rows) for name in slow.features))
        ratios = [result(line.split(" | ")[-1].rstrip("|")) for line in tables[-1][2:]]
        assert ratios == close([_score(slow, question, rows) for question in best])
    assert re.search(rf"\*\*{node.split.feature}\*\* (has the highest|explains|is the only)", step)


@pytest.mark.parametrize(("algorithm", "extras"), KINDS, ids=str)
def test_conditions_and_printed_numbers(algorithm, extras):
    for seed in range(SEEDS):
        rows = (12, 10, 14, 20)[seed % 4] if extras else (12, 6, 9, 17, 40)[seed % 5]
        exercise = dtviz.exercise(algorithm, seed=seed, rows=rows, **extras)
        frame = _frame(exercise.table)
        assert (len(frame), frame.isna().sum().sum()) == (rows, "missing" in extras)
        for one, other in combinations(records(_frame(exercise.all_rows)), 2):
            names = list(frame.columns[:-1])
            differ = any(None not in (one[n], other[n]) and one[n] != other[n] for n in names)
            assert differ or one["y"] == other["y"]

        slow = Slow(frame, algorithm, max_depth=2 if "regression" in extras else 9)
        splits = list(_splits(slow.tree()))
        text = worked_solution(exercise.model.fitted)
        steps = text.split("\n## ")[1:]
        assert 2 <= len(splits) == text.count("## Step") <= 6
        for node, step in zip(splits, steps, strict=False):
            _check_choice(slow, node)
            _check_printed(slow, node, step)
            leaves = [child for child in node.children if not child.split]
            assert "regression" in extras or not any(impurity(n.rows, "gini") for n in leaves)
        workings = re.findall(r"\$([^$]* = [\d.]+)\$", text)
        assert len(workings) > 8
        assert [working for working in workings if not adds_up(working)] == []
        _check_extras(exercise, slow, splits, extras)


def _check_extras(exercise, slow, splits, extras):
    assert any(node.split.threshold for node in splits) == ("numeric" in extras)
    assert (exercise.table.task == "regression") == ("regression" in extras)
    if "missing" in extras:
        is_divided = any(node.split.branch(row) is None for node in splits for row in node.rows)
        assert is_divided != slow.cart
    if "disagree" in extras:
        other = Slow(slow.frame, "c45" if slow.algorithm == "id3" else "id3", max_depth=1)
        _check_choice(other, root := other.tree())
        assert root.split.feature != splits[0].split.feature
    if "validation" in extras:
        _, leaves = _pruned(splits[0], records(_frame(exercise.validation)), slow)
        assert 1 < leaves == exercise.model.n_leaves < 1 + sum(len(n.children) - 1 for n in splits)


def _pruned(node, held_out, slow):
    """The loss and the leaves after pruning. No comparison may be a tie."""
    if slow.classes:
        shares = {c: weight([row for row in node.rows if row["y"] == c]) for c in slow.classes}
        assert len(set(shares.values())) == 2
        as_leaf = sum(row["y"] != max(shares, key=shares.get) for row in held_out)
    else:
        as_leaf = sum((row["y"] - slow.mean(node.rows)) ** 2 for row in held_out)
    if not node.split:
        return as_leaf, 1
    below = [
        _pruned(*pair, slow) for pair in zip(node.children, node.split.parts(held_out), strict=True)
    ]
    as_subtree, leaves = map(sum, zip(*below, strict=True))
    assert abs(as_leaf - as_subtree) > 0.49
    return min((as_leaf, 1), (as_subtree, leaves))


def test_a_seed_keeps_its_exercise():
    """Sheets and links that were handed out must go on meaning the same table."""
    tables = [dtviz.exercise(name, seed=1, **extras).all_rows.frame for name, extras in KINDS]
    text = "".join(table.to_csv(lineterminator="\n") for table in tables)
    assert hashlib.sha256(text.encode()).hexdigest()[:16] == "a1c521ae378c7349"


def test_both_languages_hold_the_same_exercise():
    english, chinese = (dtviz.exercise("c45", 5, numeric=True, language=n) for n in ("en", "zh"))
    assert english.solutions("zh") == chinese.solutions()
    assert english.questions() == chinese.questions("en")
    assert not re.search("[a-z]", "".join(chinese.table.frame.columns))
    for theme in THEMES:
        numbers = [catalogue(n)[f"themes.{theme}.number"].split("|")[1:] for n in ("en", "zh")]
        assert numbers[0] == numbers[1]


def test_without_a_seed_one_is_drawn_and_named():
    exercise = dtviz.exercise()
    assert exercise.code == f"id3-12-{exercise.seed}"
    assert exercise.code in exercise.questions()
    assert dtviz.exercise(seed=exercise.seed).table.frame.equals(exercise.table.frame)


def test_a_class_gets_different_tables_even_where_few_exist():
    tables = {one.table.frame.to_csv() for one in for_a_class(Request("id3", 0, 6), 60)}
    assert len(tables) == 60


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"algorithm": "chaid"}, "'id3' or 'c45' or 'cart'"),
        ({"rows": 3}, "from 6 to 40, not 3"),
        ({"rows": 10**9}, "from 6 to 40"),
        ({"rows": 12.5}, "whole number"),
        ({"seed": -1}, "seed must be a whole number"),
        ({"regression": True}, "need classes"),
        ({"algorithm": "cart", "disagree": True}, "not CART"),
        ({"rows": 7, "validation": True}, "at least 10 rows"),
        ({"language": "fr"}, "'en' or 'zh'"),
        ({"numeric": "no"}, "True or False"),
        (
            {"algorithm": "c45", "rows": 40, "missing": True, "validation": True, "disagree": True},
            "No table was found",
        ),
    ],
)
def test_a_request_that_cannot_be_met_says_why(given, cause):
    with pytest.raises(dtviz.DataError, match=cause):
        dtviz.exercise(**{"seed": 0, **given})


def test_codes():
    request = Request("cart", 77, 14, numeric=True, regression=True)
    assert Request.from_code("cart-14-77-numeric-regression") == request
    for code in ("", "id3-12", "id3-12-7-numer", "id3-12-7-seed", "<b>"):
        with pytest.raises(dtviz.DataError, match="not the code of an exercise"):
            Request.from_code(code)
