"""``exercise``, and the exercise that it returns."""

import secrets
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Any

import pandas as pd

from dtviz.dataset.schema import Task
from dtviz.errors import DataError, one_of
from dtviz.exercises.request import REGRESSION_DEPTH, USUAL_ROWS, Request, check_whole
from dtviz.exercises.screening import Feature, Row
from dtviz.exercises.search import Found, search
from dtviz.export.sheets.questions import to_questions
from dtviz.export.sheets.sheet import Sheet
from dtviz.export.sheets.solution import to_solutions
from dtviz.i18n import LANGUAGES, Message, translate
from dtviz.model import Model, fit
from dtviz.table.table import Table

MOST_STUDENTS = 500
_MOST_MISSES = 2  # beyond one for each exercise found


def exercise(
    algorithm: str = "id3",
    seed: int | None = None,
    rows: int = USUAL_ROWS,
    *,
    language: str = "en",
    numeric: bool = False,
    missing: bool = False,
    regression: bool = False,
    validation: bool = False,
    disagree: bool = False,
) -> Exercise:
    """Makes a small table whose tree can be grown by hand, with a clear winner at every split.

    Args:
        algorithm: ``"id3"``, ``"c45"`` or ``"cart"``.
        seed: The same seed and options give the same exercise on every machine. None draws one.
        rows: From 6 to 40, and at least 10 with any of the options below.
        language: Of the table, and of the sheets unless they are given another.
        numeric: One feature is a number, and the tree uses it.
        missing: One cell is empty.
        regression: The target is a number. For CART, to a depth of 2.
        validation: Adds validation rows, with which pruning removes part of the tree.
        disagree: ID3 and C4.5 choose different roots.

    Raises:
        DataError: The request cannot be met.
    """
    seed = new_seed() if seed is None else seed
    extras = numeric, missing, regression, validation, disagree
    return Exercise.of(Request(algorithm, seed, rows, *extras), language)


def for_a_class(request: Request, students: int, language: str = "en") -> list[Exercise]:
    """Different exercises with the same number of splits, so that each is the same work.

    Seeds are tried in turn from the request's, and one that gives no exercise is skipped.
    """
    check_whole("students", students, 1, MOST_STUDENTS)
    by_splits: dict[int, dict[object, Exercise]] = {}
    seeds, misses = count(request.seed), 0
    while True:
        try:
            one = Exercise.of(replace(request, seed=next(seeds)), language)
        except DataError:
            if (misses := misses + 1) > _MOST_MISSES + sum(map(len, by_splits.values())):
                raise
            continue
        alike = by_splits.setdefault(one.found.n_splits, {})
        alike.setdefault((one.found.theme, *one.found.features, frozenset(one.found.rows)), one)
        if len(alike) == students:
            return list(alike.values())


def new_seed() -> int:
    """Short enough to copy from a sheet."""
    return secrets.randbelow(100_000)


@dataclass(frozen=True, eq=False, repr=False)
class Exercise:
    request: Request
    language: str
    found: Found

    @classmethod
    def of(cls, request: Request, language: str = "en") -> Exercise:
        return cls(request, one_of("language", language, LANGUAGES), search(request))

    @property
    def seed(self) -> int:
        return self.request.seed

    @property
    def code(self) -> str:
        """Names the exercise on its sheets and in a link."""
        return self.request.code

    @property
    def story(self) -> Message:
        return Message(f"themes.{self.found.theme}.story")

    @cached_property
    def table(self) -> Table:
        """The rows that the tree is grown from."""
        return self._table(list(self.found.rows))

    @cached_property
    def validation(self) -> Table | None:
        return self._table(list(self.found.held_out)) if self.found.held_out else None

    @cached_property
    def all_rows(self) -> Table:
        """``table``, followed by the validation rows."""
        return self._table([*self.found.rows, *self.found.held_out])

    @property
    def options(self) -> dict[str, Any]:
        """With these, ``fit`` gives the answer from ``all_rows``."""
        request = self.request
        options: dict[str, Any] = {"algorithm": request.algorithm, "preset": "textbook"}
        if request.regression:
            options["max_depth"] = REGRESSION_DEPTH
        if held_out := len(self.found.held_out):
            numbers = range(request.rows + 1, request.rows + held_out + 1)
            options |= {"prune": "holdout", "validation": tuple(numbers)}
        return options

    @cached_property
    def model(self) -> Model:
        """The answer."""
        return fit(self.all_rows, **self.options)

    def questions(self, language: str | None = None) -> str:
        """The question sheet, as one HTML file that prints on A4."""
        return to_questions([self.sheet(language)], language or self.language)

    def solutions(self, language: str | None = None) -> str:
        """The worked solution, likewise."""
        return to_solutions(self.sheet(language), language or self.language)

    def sheet(self, language: str | None = None) -> Sheet:
        one_of("language", language := language or self.language, LANGUAGES)
        worded = self if language == self.language else replace(self, language=language)
        label = Message("exercise.label", code=self.code)
        return Sheet(worded.model.fitted, self.story, label, self.request.disagree)

    def __repr__(self) -> str:
        return f"<Exercise {self.code}>"

    def _table(self, rows: list[Row]) -> Table:
        columns = dict(
            self._column(feature, [row.cells[place] for row in rows])
            for place, feature in enumerate(self.found.features)
        )
        targets = [row.target for row in rows]
        if self.request.regression:
            (target,) = self._words("amount")
            columns[target] = targets
        else:
            target, classes = self._column(Feature("classes", 2), list(targets))
            columns[target] = classes
        task: Task = "regression" if self.request.regression else "classification"
        name = translate(self.language, "exercise.label", code=self.code)
        return Table.from_frame(pd.DataFrame(columns), target, task, name=name)

    def _column(self, feature: Feature, cells: list[int | None]) -> tuple[str, Any]:
        name, *values = self._words(feature.key)
        texts = [None if cell is None else values[cell] for cell in cells]
        return name, pd.to_numeric(pd.Series(texts)) if feature.is_numeric else pd.Categorical(
            texts, values
        )

    def _words(self, key: str) -> list[str]:
        """A column's name, and then its values."""
        return translate(self.language, f"themes.{self.found.theme}.{key}").split("|")
