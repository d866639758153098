"""A practice asks what a student works out by hand, and marks it by the slow reference."""

import json
import math

import pytest

import dtviz
from dtviz.exercises.practice import Practice
from dtviz.exercises.questions import Impurity, OtherRoot, Pruning, Score, Winner
from tests.learn.slow import Slow, gain, impurity, split_info


def slow_answer(practice):
    """To three decimals, as a student would type it."""
    question, exercise = practice.question, practice.exercise
    frame = exercise.table.frame.rename(columns={exercise.table.target: "y"})
    slow = Slow(frame, exercise.request.algorithm, max_depth=exercise.options.get("max_depth", 9))
    node = slow.tree()
    for condition in _way_to(question.node):
        branches = node.split.groups or [[], []]
        side = [set(condition.labels) == set(group) for group in branches]
        node = node.children[side.index(True) if condition.codes else bool(condition.low)]
    if isinstance(question, Impurity):
        return f"{impurity(node.rows, slow.criterion):.3f}"
    if isinstance(question, Score):
        best = slow.best_on(question.short_name, node.rows)
        divisor = split_info(best, node.rows) if slow.algorithm == "c45" else 1
        return f"{max(gain(best, node.rows, slow.criterion), 0) / divisor:.3f}"
    if isinstance(question, OtherRoot):
        node = Slow(frame, "id3" if slow.algorithm == "c45" else "c45").tree()
    if isinstance(question, Pruning):
        return str(int(question.step.is_pruned))  # test_exercise.py checks the decisions
    return str(question.choices.index(node.split.feature))


def _way_to(node):
    return [*_way_to(node.parent), node.condition] if node.parent else []


@pytest.mark.parametrize(
    "code",
    [
        "id3-12-1",
        "c45-12-2-numeric-missing-validation-disagree",
        "cart-12-3-numeric",
        "cart-12-4-regression",
    ],
)
def test_right_answers_lead_to_the_end(code):
    practice = Practice.start(code, "en")
    kinds = [type(question) for question in practice.questions]
    assert kinds[:6] == [Impurity, *[Score] * 4, Winner]
    while practice.question:
        position = practice.position
        practice.answer(slow_answer(practice))
        assert practice.position == position + 1
    assert {outcome.result for outcome in practice.outcomes} == {"right"}


def test_a_slip_is_named_and_a_hint_comes_before_the_answer():
    practice = Practice.start("id3-12-1", "en")  # 8 rows of one class, 4 of the other
    practice.answer(f"{-(2 / 3) * math.log(2 / 3) - (1 / 3) * math.log(1 / 3):.3f}")
    assert (practice.position, practice.outcomes[0].slips) == (0, ["natural_log"])
    assert "0.918" not in str(practice.question.hint)
    practice.answer("0.92")
    practice.help()
    assert practice.position == 1
    practice.help()
    practice.end()
    assert [outcome.result for outcome in practice.outcomes[:3]] == [
        "after_hint",
        "shown",
        "skipped",
    ]


@pytest.mark.parametrize(
    ("typed", "said"), [("about one", "not a number"), ("0.9", "two decimals")]
)
def test_what_is_no_answer_costs_nothing(typed, said):
    practice = Practice.start("id3-12-1", "en")
    with pytest.raises(dtviz.DataError, match=said):
        practice.answer(typed)
    assert not practice.outcomes[0].has_hint


def test_the_score_of_a_worse_cut_and_a_sum_of_squares_are_recognised():
    practice = Practice.start("cart-12-3-numeric-regression-validation", "en")
    frame = practice.exercise.table.frame
    y, hours = frame["points"], frame["study hours"]
    practice.answer(f"{((y - y.mean()) ** 2).sum():.2f}")
    assert practice.outcomes[0].slips == ["sum_of_squares"]
    while practice.question.short_name != "study hours":
        practice.help()
    left = sum(len(side) * side.var(ddof=0) for _, side in y.groupby(hours < 8)) / len(y)
    practice.answer(f"{y.var(ddof=0) - left:.3f}")
    assert practice.outcomes[practice.position].slips == ["other_candidate"]


def test_it_comes_back_from_the_browser_in_either_language():
    practice = Practice.start("c45-12-5", "en")
    practice.answer("0.123")
    for _ in range(6):
        practice.answer(slow_answer(practice))
    practice.help()
    again = Practice.unpack(json.loads(json.dumps(practice.pack())), "zh")
    assert (again.position, again.outcomes) == (6, practice.outcomes)
    assert not again.exercise.table.target.isascii()
