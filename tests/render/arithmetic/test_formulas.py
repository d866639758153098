"""A reader who types a printed line into a calculator gets the printed result."""

import math
import re

import pytest

import dtviz
from dtviz.analysis.explaining.measures import measures_for
from dtviz.export.sheets.solution import worked_solution
from dtviz.render.arithmetic.formulas import one_against_rest_step, steps
from tests.made_up import awkward, mixed

_GROUP = r"\{([^{}]*)\}"


def calculate(latex):
    """Reads the printed sum by its own simple rules."""
    text = re.sub(rf"\\underbrace\{{(.*?)\}}_{_GROUP}", r"(\1)", latex)
    text = re.sub(rf" \\times 10\^{_GROUP}", r"e\1", text)
    text = (
        text.replace(r"\left", "")
        .replace(r"\right", "")
        .replace(r"\times", "*")
        .replace("^2", "**2")
    )
    text = re.sub(rf"\\log_2 \\frac{_GROUP}{_GROUP}", r"* log2(\1 / \2)", text)
    text = re.sub(r"\\log_2 (\d+)", r"log2(\1)", text)
    text = re.sub(rf"\\frac{_GROUP}{_GROUP}", r"((\1) / (\2))", text)
    return eval(text, {"log2": math.log2})


def _lines(model):
    for node in [model.root, *model.root.children[:3]]:
        why = model.explain(node.path)
        for feature in model.features:
            for measure in measures_for(model.fitted):
                if split := why.division(feature, criterion=measure.criterion):
                    for step in steps(split, ratio=measure.name == "gain_ratio"):
                        yield from step.lines
            if model.classes and (split := why.division(feature, criterion="gini", subsets=False)):
                yield from one_against_rest_step(split).lines


def _check(model):
    lines = list(_lines(model))
    assert len(lines) > 10
    for line in lines:
        numbers, result = line.working.rsplit(" = ", 1)
        mantissa, _, power = result.partition(r" \times 10^")
        last_digit = 10.0 ** (int(power.strip("{}") or 0) - len(mantissa.partition(".")[2]))
        assert abs(calculate(numbers) - calculate(result)) <= last_digit * 0.5000001, line.latex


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
    lines = [line.working for step in steps(why.division("色泽")) for line in step.lines]
    assert (
        lines[0] == r"-\left(\frac{8}{17} \log_2 \frac{8}{17}"
        r" + \frac{9}{17} \log_2 \frac{9}{17}\right) = 0.998"
    )
    assert [line[-5:] for line in lines[1:]] == ["1.000", "0.918", "0.722", "0.889", "0.108"]

    why = dtviz.fit(dtviz.load_sample("loan")).explain()
    step = one_against_rest_step(why.division("信贷情况", subsets=False))
    assert [line.working[-5:] for line in step.lines] == ["0.320", "0.474", "0.364"]


def test_names_stay_out_of_a_worked_solutions_formulas():
    text = worked_solution(
        dtviz.fit(awkward(), "http://y -> z", algorithm="id3", max_depth=1).fitted, "zh"
    )
    assert r"### \$x\$" in text
    assert not re.search("%|<b>|a_b", "".join(re.findall(r"\$\$(.*?)\$\$", text, re.DOTALL)))
