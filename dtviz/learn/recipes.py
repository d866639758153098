"""ID3, C4.5 and CART, each a row of choices for the one grower, in two or three presets."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dtviz.learn.config import GrowthConfig

PRESETS = ("auto", "textbook", "practical", "tuned")
TUNED_LEAVES = 24
PRACTICAL_FROM = 50  # rows; below that the practical size limits leave hardly any tree


@dataclass(frozen=True)
class Preset:
    config: GrowthConfig  # the choices that no option changes
    options: Mapping[str, Any] = field(default_factory=dict)  # the values that it fills in


@dataclass(frozen=True)
class Recipe:
    title: str
    textbook: Preset
    practical: Preset
    criteria: tuple[str, ...]  # for classes; the first is the usual one
    pruning: str | None = None  # its own kind
    extras: tuple[str, ...] = ()  # the options that not every algorithm has
    regression: bool = False
    tuned: Preset | None = None


# As in Zhou's Machine Learning, chapter 4.
_ID3 = Preset(GrowthConfig(), {"min_gain": 1e-6})

# As in Li Hang's Statistical Learning Methods, chapter 5.
_TEXTBOOK_C45 = Preset(GrowthConfig(by_ratio=True), {"min_gain": 1e-6})
# J48 is Weka's C4.5.
_J48 = Preset(
    GrowthConfig(
        by_ratio=True,
        tolerance=1e-6,
        epsilon=1e-6,
        min_gap=1e-5,
        side_share=0.1,
        two_large_enough=True,
        average_slack=1e-3,
        many_valued=0.3,
    ),
    {
        "min_samples_leaf": 2,
        "average_gain": True,
        "cut_penalty": True,
        "snap_thresholds": True,
        "collapse": True,
        "prune": "error",
    },
)

_BINARY = GrowthConfig(subsets=True, strict=True, fractional=False, relative_tolerance=True)
_TEXTBOOK_CART = Preset(
    _BINARY, {"min_samples_split": 2, "min_samples_leaf": 1, "max_surrogates": 5}
)
# rpart is R's CART.
_RPART = Preset(
    _BINARY,
    {
        "min_samples_split": 20,
        "min_samples_leaf": 7,
        "max_depth": 30,
        "max_surrogates": 5,
        "prune": "cost-complexity",
    },
)
_TUNED = Preset(
    _BINARY._replace(split_on_gaps=True),
    {
        "min_samples_leaf": 5,
        "max_leaves": TUNED_LEAVES,
        "split_penalty": True,
        "prune": "cross-validation",
    },
)

RECIPES = {
    "id3": Recipe("ID3", _ID3, _ID3, ("entropy",)),
    "c45": Recipe(
        "C4.5",
        _TEXTBOOK_C45,
        _J48,
        ("entropy",),
        pruning="error",
        extras=("average_gain", "cut_penalty", "snap_thresholds", "collapse"),
    ),
    "cart": Recipe(
        "CART",
        _TEXTBOOK_CART,
        _RPART,
        ("gini", "entropy"),
        pruning="cost-complexity",
        extras=("max_surrogates", "split_penalty"),
        regression=True,
        tuned=_TUNED,
    ),
}
