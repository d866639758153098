"""Each wrong value here is worked out in the way that a student would slip."""

from math import log, log2, log10
from statistics import pvariance, variance

import pandas as pd
import pytest

import dtviz
from dtviz.analysis.explaining.answers import mark

TEXTURE = [(7, 2), (1, 4), (0, 3)]  # good and bad melons in each branch of 纹理
Y = [4.50, 4.75, 4.91, 5.34, 5.80, 7.05, 7.90, 8.23, 8.70, 9.00]


def entropy(counts, logarithm=log2):
    return -sum(n / sum(counts) * logarithm(n / sum(counts)) for n in counts if n)


def after(impurity):
    return sum(sum(branch) / 17 * impurity(branch) for branch in TEXTURE)


def gini(counts):
    return 1 - sum((n / sum(counts)) ** 2 for n in counts)


def _mark(typed, quantity, feature="纹理", sample="watermelon-2.0", **settings):
    settings = settings or {"algorithm": "cart" if "variance" in quantity else "id3"}
    why = dtviz.fit(dtviz.load_sample(sample), **settings).explain()
    return mark(typed, quantity, why, feature)[0]


@pytest.mark.parametrize(
    ("typed", "quantity"),
    [
        *(
            (typed, "gain")
            for typed in ("0.381", "0.38", "0.3806", "0,381", " ０．３８１", ".381", "38.1%")
        ),
        ("0.998", "entropy"),
        ("0.617", "conditional_entropy"),
        ("1.447", "split_info"),
        ("0.263", "gain_ratio"),
        ("144/289", "gini"),
        ("0.277", "gini_index"),
    ],
)
def test_right_within_the_digits_typed(typed, quantity):
    assert _mark(typed, quantity).right


@pytest.mark.parametrize(
    ("typed", "feature", "sample"),
    [
        ("0.109", "色泽", "watermelon-2.0"),
        ("0.246", "outlook", "tennis"),
        ("0.151", "humidity", "tennis"),
    ],
)
def test_the_books_rounded_steps_are_allowed(typed, feature, sample):
    marking = _mark(typed, "gain", feature, sample)
    assert marking.right
    assert marking.by_rounding


@pytest.mark.parametrize(
    ("value", "quantity", "slip"),
    [
        (entropy((8, 9), log) - after(lambda b: entropy(b, log)), "gain", "natural_log"),
        (entropy((8, 9), log10), "entropy", "log_ten"),
        (entropy((8, 9)) - sum(map(entropy, TEXTURE)) / 3, "gain", "unweighted"),
        (sum(map(entropy, TEXTURE)), "conditional_entropy", "summed"),
        (after(entropy), "gain", "swapped_gain"),
        (0.382, "gain_ratio", "target_entropy"),
        (after(gini), "gini_decrease", "swapped_gini_decrease"),
        (gini((8, 9)) - after(gini), "gini_index", "swapped_gini_index"),
        (0.382, "gain", None),
        (0.5, "gain_ratio", None),
    ],
)
def test_slips(value, quantity, slip):
    marking = _mark(f"{value:.3f}", quantity)
    assert (marking.right, marking.slip) == (False, slip)


def test_a_ratio_of_rounded_figures_is_right():
    for typed in ("0.157", "0.156", "0.247/1.577"):
        assert _mark(typed, "gain_ratio", "outlook", "tennis").right


def test_a_slip_is_not_taken_for_another_way_of_branching():
    assert _mark("0.262", "gain_ratio", "outlook", "tennis").slip == "target_entropy"


def test_either_way_of_branching_is_accepted_and_named():
    assert _mark("0.277", "gini_index", algorithm="cart").other_branching == "each"
    assert _mark("0.286", "gini_index", algorithm="id3").other_branching == "subsets"
    assert _mark("0.382", "gain_ratio", algorithm="cart").slip == "target_entropy"


def test_a_large_value_is_accepted_as_it_is_printed():
    why = dtviz.fit(pd.DataFrame({"x": [1, 2], "y": [0, 401]}), "y", task="regression").explain()
    assert mark("40,200", "variance", why, "x")[0].right


def test_n_minus_one():
    assert _mark(f"{pvariance(Y):.3f}", "variance", "x", "regression-5.2").right
    assert _mark(f"{variance(Y):.3f}", "variance", "x", "regression-5.2").slip == "n_minus_one"
    fall = variance(Y) - (variance(Y[:5]) + variance(Y[5:])) / 2
    assert _mark(f"{fall:.3f}", "variance_decrease", "x", "regression-5.2").slip == "n_minus_one"


def test_the_known_share_forgotten():
    assert _mark("0.252", "gain", "色泽", "watermelon-2.0-alpha").right
    assert _mark("0.306", "gain", "色泽", "watermelon-2.0-alpha").slip == "known_share"


def test_the_penalty_forgotten():
    marking = _mark("0.262", "gain", "密度", "watermelon-3.0", algorithm="c45", preset="practical")
    assert marking.slip == "penalty"


def test_zero_is_not_a_rounding_and_words_are_refused():
    assert not _mark("0", "gain").right
    with pytest.raises(dtviz.DataError, match="not a number"):
        _mark("about a third", "gain")
