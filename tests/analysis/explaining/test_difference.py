"""Each kind of sentence about where two trees differ."""

import pandas as pd
import pytest

import dtviz
from dtviz.analysis.explaining.difference import first_difference

ID3, CART = {"algorithm": "id3"}, {"algorithm": "cart"}
C45, J48 = {"algorithm": "c45"}, {"algorithm": "c45", "preset": "practical"}


def _differ(data, one, other, target=None):
    data = dtviz.load_sample(data) if isinstance(data, str) else data
    fits = [dtviz.fit(data, target, **settings).fitted for settings in (one, other)]
    return first_difference(*fits, ("A", "B"))


def test_gain_against_gain_ratio():
    difference = dtviz.compare(dtviz.load_sample("watermelon-3.0")).differences["id3", "c45"]
    assert str(difference) == (
        "They differ at the root. ID3 takes 纹理 (gain 0.381), while C4.5 takes 含糖率, "
        "whose smaller gain is divided by a smaller split information (ratio 0.400 against 0.263)."
    )


@pytest.mark.parametrize(
    ("sample", "one", "other", "kind", "words"),
    [
        ("loan", ID3, CART, "identical", "give the same tree"),
        # 77.5 and 75 part the same rows.
        ("tennis-numeric", ID3, J48, "identical", "give the same tree"),
        ("watermelon-2.0", ID3, C45, "tie", "For A that ties with 根蒂 at a gain of 0.458"),
        (
            "tennis",
            ID3,
            CART,
            "grouping",
            "A gives each of its 3 categories a branch, while B makes two groups",
        ),
        (
            "watermelon-3.0",
            ID3,
            J48,
            "stop",
            "where 纹理 = 稍糊. A splits on 触感, while B has a leaf",
        ),
        (
            "iris",
            CART | {"prune": None, "preset": "textbook"},
            CART | {"preset": "textbook", "cp": 0.1},
            "stop",
            "cp asks for more than 10",
        ),
        ("watermelon-3.0", C45, J48, "barred", "there 含糖率 "),
        ("tennis", ID3, ID3 | {"overrides": {(): "wind"}}, "by_hand", "B by wind = weak"),
    ],
)
def test_kinds(sample, one, other, kind, words):
    difference = _differ(sample, one, other)
    assert difference.kind == kind
    assert words in str(difference)
    assert difference.sentence.text("zh") != str(difference)


def test_the_same_feature_with_another_cut():
    frame = dtviz.load_sample("watermelon-3.0").frame[["含糖率", "好瓜"]]
    difference = _differ(frame, ID3, CART, "好瓜")
    assert difference.kind == "cut"
    assert "A at 含糖率 ≤ 0.126 (gain 0.349), and B at 含糖率 < 0.2045" in str(difference)


def test_another_impurity():
    # u parts the classes 8:2 and 2:8; v parts them 5:0 and 5:10.
    frame = pd.DataFrame(
        {
            "u": list("aaaaaaaabbaabbbbbbbb"),
            "v": list("c" * 5 + "d" * 15),
            "y": list("p" * 10 + "q" * 10),
        }
    )
    difference = _differ(frame, ID3, CART, "y")
    assert difference.kind == "measure"
    assert "A takes v (gain 0.311), while B takes u" in str(difference)
    assert "Gini decrease (0.180 against 0.167)" in str(difference)


def test_pruning():
    difference = _differ("watermelon-2.0-alpha", J48 | {"prune": None}, J48)
    assert "B has a leaf. Pruned: it replaces a split on 根蒂 with 3 leaves" in str(difference)
