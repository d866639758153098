"""What an exercise is asked to be, and the short code that names it."""

import re
from dataclasses import dataclass
from typing import Any

from dtviz.errors import DataError, one_of, require
from dtviz.learn.overrides import is_whole

ALGORITHMS = ("id3", "c45", "cart")
EXTRAS = ("numeric", "missing", "regression", "validation", "disagree")
USUAL_ROWS, FEWEST_ROWS, MOST_ROWS = 12, 6, 40
FEWEST_ROWS_WITH_EXTRAS = 10
MOST_SEED = 2**64 - 1
REGRESSION_DEPTH = 2  # grown further, a regression tree ends in pairs of rows, where features tie

_CODE = re.compile(r"([a-z0-9]+)-([0-9]{1,3})-([0-9]{1,20})((?:-[a-z]+)*)")


@dataclass(frozen=True)
class Request:
    """A request that cannot be met is refused when it is made."""

    algorithm: str
    seed: int
    rows: int = USUAL_ROWS
    numeric: bool = False  # one feature is a number
    missing: bool = False  # one cell is empty
    regression: bool = False  # the target is a number
    validation: bool = False  # further rows are held out, to prune with
    disagree: bool = False  # ID3 and C4.5 choose different roots

    def __post_init__(self) -> None:
        one_of("algorithm", self.algorithm, ALGORITHMS)
        for name in EXTRAS:
            require(name, getattr(self, name), isinstance(getattr(self, name), bool), "switch")
        check_whole("seed", self.seed, 0, MOST_SEED)
        check_whole("rows", self.rows, FEWEST_ROWS, MOST_ROWS)
        for name in self.extras:
            if name not in extras_of(self.algorithm):
                raise DataError(f"exercise.refused.{name}")
        if self.extras and self.rows < FEWEST_ROWS_WITH_EXTRAS:
            least = FEWEST_ROWS_WITH_EXTRAS
            raise DataError("exercise.refused.too_few_rows", names=self.extras, least=least)

    @property
    def extras(self) -> list[str]:
        return [name for name in EXTRAS if getattr(self, name)]

    @property
    def code(self) -> str:
        """Such as ``id3-12-7-numeric``: the algorithm, the rows, the seed and the extras."""
        return "-".join([self.algorithm, str(self.rows), str(self.seed), *self.extras])

    @classmethod
    def from_code(cls, code: str) -> Request:
        parts = _CODE.fullmatch(code)
        extras = parts[4].split("-")[1:] if parts else []
        if not parts or not set(extras) <= set(EXTRAS):
            raise DataError("exercise.refused.code", code=code[:60])
        return cls(parts[1], int(parts[3]), int(parts[2]), **dict.fromkeys(extras, True))


def extras_of(algorithm: str) -> list[str]:
    excluded = "disagree" if algorithm == "cart" else "regression"
    return [name for name in EXTRAS if name != excluded]


def check_whole(name: str, value: Any, least: int, most: int) -> None:
    if not (is_whole(value) and least <= value <= most):
        given = repr(value)[:60]
        raise DataError("exercise.refused.range", name=name, least=least, most=most, value=given)
