"""A reader who types a printed line into a calculator gets the printed result."""

import pytest

import dtviz
from dtviz.analysis.explaining.measures import measures_for
from dtviz.render.arithmetic.formulas import one_against_rest_step, steps
from dtviz.render.arithmetic.terms import worked
from tests.calculator import adds_up
from tests.made_up import mixed


def _lines(model):
    for node in [model.root, *model.root.children[:3]]:
        why = model.explain(node.path)
        for feature in model.features:
            for measure in measures_for(model.fitted):
                if split := why.split_table(feature, criterion=measure.criterion):
                    for step in steps(split, ratio=measure.name == "gain_ratio"):
                        yield from step.lines
            if model.classes and (
                split := why.split_table(feature, criterion="gini", subsets=False)
            ):
                yield from one_against_rest_step(split).lines


def _check(model):
    lines = list(_lines(model))
    assert len(lines) > 10
    assert [line.latex for line in lines if not adds_up(line.working)] == []


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        ("watermelon-3.0", {"algorithm": "id3"}),
        ("watermelon-3.0", {"algorithm": "c45", "preset": "practical"}),
        ("watermelon-2.0-alpha", {"algorithm": "c45"}),
        ("watermelon-id", {"algorithm": "id3"}),
        ("loan", {}),
        ("tennis-numeric", {}),
        ("regression-5.2", {}),
    ],
)
def test_textbook_tables(sample, settings):
    _check(dtviz.fit(dtviz.load_sample(sample), **settings))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    ("algorithm", "n_classes"), [("id3", 9), ("c45", 2), ("cart", 3), ("cart", 0)]
)
def test_random_tables_with_gaps(seed, algorithm, n_classes):
    _check(dtviz.fit(mixed(seed, 70, n_classes), "y", algorithm=algorithm, max_depth=2))


def test_the_books_own_lines():
    why = dtviz.fit(dtviz.load_sample("watermelon-2.0"), algorithm="id3").explain()
    lines = [line.working for step in steps(why.split_table("色泽")) for line in step.lines]
    assert (
        lines[0] == r"-\left(\frac{8}{17} \log_2 \frac{8}{17}"
        r" + \frac{9}{17} \log_2 \frac{9}{17}\right) = 0.998"
    )
    assert [line[-5:] for line in lines[1:]] == ["1.000", "0.918", "0.722", "0.889", "0.108"]

    why = dtviz.fit(dtviz.load_sample("loan")).explain()
    step = one_against_rest_step(why.split_table("信贷情况", subsets=False))
    assert [line.working[-5:] for line in step.lines] == ["0.320", "0.474", "0.364"]


def test_a_result_halfway_between_two_roundings_keeps_its_last_digit():
    assert worked(lambda n: n(4 / 9) * (n.count(45) / n.count(64)), 5 / 16).endswith(
        r"0.4444 \times \frac{45}{64} = 0.3125"
    )
