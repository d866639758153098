"""Draws random tables until one makes a fair exercise.

A change to what is drawn here, or in which order, changes the exercise of every seed.
"""

import math
import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from dtviz.errors import DataError
from dtviz.exercises.request import Request
from dtviz.exercises.screening import Draft, Feature, Row, Screen, UnclearError, need

THEMES = ("stall", "exam", "flat", "tomato", "restaurant", "phone")
# Every theme has these features, and lists their values from the most favourable down.
_WIDE = (Feature("a", 3), Feature("b", 3))
_NARROW = (Feature("c", 2), Feature("d", 2), Feature("e", 2))
_NUMBER = Feature("number", 6, is_numeric=True)
_MOST_ROWS_DRAFTED = 40_000  # counted, not timed, so that every machine gives up alike
_VALIDATION_DRAWS = 20


@dataclass(frozen=True)
class Found:
    """An exercise's table, in no language yet."""

    theme: str
    features: Sequence[Feature]
    rows: Sequence[Row]
    held_out: Sequence[Row]
    n_splits: int


class _Dice:
    """Uses only ``Random.random``, whose stream Python promises to keep for a given seed."""

    def __init__(self, seed: str) -> None:
        source = random.Random()
        source.seed(seed, version=2)
        self.uniform = source.random

    def below(self, count: int) -> int:
        return int(self.uniform() * count)

    def shuffled[Item](self, items: Sequence[Item]) -> list[Item]:
        return self.sample(items, len(items))

    def sample[Item](self, items: Sequence[Item], count: int) -> list[Item]:
        left = list(items)
        return [left.pop(self.below(len(left))) for _ in range(count)]


def search(request: Request) -> Found:
    dice = _Dice(request.code)
    theme, features = THEMES[dice.below(len(THEMES))], _features(request, dice)
    drafter = _Drafter(request, features, dice)
    for _ in range(_MOST_ROWS_DRAFTED // request.rows):
        with suppress(UnclearError):
            return Found(theme, features, *drafter.attempt())
    raise DataError("exercise.refused.not_found")


def _features(request: Request, dice: _Dice) -> list[Feature]:
    count = 3 if request.rows < 10 else 4 if request.rows <= 20 else 5
    first, second = dice.shuffled(_WIDE)
    narrow = dice.shuffled(_NARROW)
    if request.numeric:
        return [*dice.shuffled([first, *narrow[:2], second][: count - 1]), _NUMBER]
    return dice.shuffled([first, *narrow[:2], second, narrow[2]][:count])


class _Drafter:
    def __init__(self, request: Request, features: Sequence[Feature], dice: _Dice) -> None:
        self.request, self.features, self.dice = request, features, dice
        self.screen = Screen(request, features, request.algorithm)
        self.combinations = list(product(*(range(feature.n_values) for feature in features)))

    def attempt(self) -> tuple[list[Row], list[Row], int]:
        """The training rows, the validation rows and the number of splits, or ``UnclearError``."""
        request, weights = self.request, self._weights()
        combinations = self.dice.sample(self.combinations, request.rows)  # so no two contradict
        for place, feature in enumerate(self.features):
            need(len({cells[place] for cells in combinations}) >= min(feature.n_values, 5))
        bar = sorted(self._merit(cells, weights) for cells in combinations)[self._middle()]
        rows = [Row(cells, self._target(cells, weights, bar)) for cells in combinations]
        need(request.regression or 0.3 <= sum(row.target for row in rows) / len(rows) <= 0.7)
        if request.missing:
            self._empty_a_cell(rows, weights)
        if request.disagree:
            rival = replace(self.screen, algorithm="c45" if request.algorithm == "id3" else "id3")
            need(rival.winner(rows).feature != self.screen.winner(rows).feature)
        root = self.screen.grow(rows)
        self._check_shape(root)
        n_splits = len(list(root.splits()))
        if not request.validation:
            return rows, [], n_splits
        unused = [cells for cells in self.combinations if cells not in combinations]
        for _ in range(_VALIDATION_DRAWS):
            drawn = self.dice.sample(unused, min(request.rows // 2, 8))
            held_out = [Row(cells, self._target(cells, weights, bar)) for cells in drawn]
            if self.screen.prunes_clearly(root, held_out) and _agree([*rows, *held_out]):
                return rows, held_out, n_splits
        raise UnclearError

    def _weights(self) -> list[float]:
        """How much each feature matters to the target. Two or three do."""
        weights = [1 + 2 * self.dice.uniform() for _ in range(2 + self.dice.below(2))]
        return self.dice.shuffled([*weights, *[0.0] * (len(self.features) - len(weights))])

    def _middle(self) -> int:
        return int(self.request.rows * (0.35 + 0.3 * self.dice.uniform()))

    def _merit(self, cells: Sequence[int], weights: Sequence[float]) -> float:
        """Rises with favourable values, so that the table agrees with common sense."""
        return math.fsum(
            weight * (1 - cell / (feature.n_values - 1))
            for cell, weight, feature in zip(cells, weights, self.features, strict=True)
        )

    def _target(self, cells: Sequence[int], weights: Sequence[float], bar: float) -> int:
        """Noise in a row or two gives pruning something to remove."""
        merit, noise = self._merit(cells, weights), self.dice.uniform() - 0.5
        if self.request.regression:
            return round(2 + 2 * merit + (4 if self.request.validation else 2) * noise)
        return int(merit + self.request.validation * noise * 20 / self.request.rows < bar)

    def _empty_a_cell(self, rows: list[Row], weights: Sequence[float]) -> None:
        places = [
            p for p, weight in enumerate(weights) if weight and not self.features[p].is_numeric
        ]
        place, at = places[self.dice.below(len(places))], self.dice.below(len(rows))
        cells = rows[at].cells
        rows[at] = rows[at]._replace(cells=(*cells[:place], None, *cells[place + 1 :]))
        need(_agree(rows))
        need(any(row.cells[place] == cells[place] for row in rows))

    def _check_shape(self, root: Draft) -> None:
        """Two levels, not too much work, and a use for each extra that was asked for."""
        request, splits = self.request, list(root.splits())
        need(2 <= len(splits) <= (4 if request.rows <= 20 else 6))
        if request.numeric:
            need(any(self.features[split.feature].is_numeric for _, split in splits))
        if request.missing and request.algorithm != "cart":
            need(any(row.cells[s.feature] is None for node, s in splits for row in node.rows))


def _agree(rows: Sequence[Row]) -> bool:
    """No row could be the same as one with an empty cell, and yet have another target."""
    return not any(
        row.target != gap.target
        and all(a in (b, None) for a, b in zip(gap.cells, row.cells, strict=True))
        for gap in rows
        if None in gap.cells
        for row in rows
    )
