"""``compare``: several ways of fitting one table, side by side."""

from collections.abc import Mapping
from typing import Any

from dtviz.analysis.evaluating.comparison import (
    Comparison,
    Contender,
    FitArguments,
    usual_contenders,
)
from dtviz.analysis.evaluating.evaluation import FOLDS, cross_validate, score_on
from dtviz.compiler import clock
from dtviz.dataset.encoding import encode_like
from dtviz.dataset.frames import Frame
from dtviz.dataset.schema import Task
from dtviz.errors import DataError, require
from dtviz.learn.fitting import learn_as_told
from dtviz.learn.options import resolve
from dtviz.learn.recipes import RECIPES
from dtviz.table.formats import Source
from dtviz.table.matching import rows_of
from dtviz.table.table import Table
from dtviz.table.training import dataset_of


def compare(
    data: Table | Frame,
    target: str | None = None,
    *,
    task: Task | None = None,
    count: str | None = None,
    weight: str | None = None,
    preset: str = "auto",
    contenders: Mapping[str, FitArguments] | None = None,
    test: Table | Frame | Source | None = None,
    folds: int = FOLDS,
    **options: Any,
) -> Comparison:
    """Fits ID3, C4.5 and CART, and scores them on the same folds or on the rows of ``test``.

    ``contenders`` names other settings to compare, each as the keyword arguments of ``fit``.
    ``options`` go to all of them.
    """
    require("folds", folds, isinstance(folds, int) and folds >= 2, "whole", least=2)
    dataset = dataset_of(data, target, task, count, weight)
    held_out = None
    if test is not None:
        held_out = encode_like(rows_of(test, dataset.schema), dataset)
    results, failures = {}, {}
    for name, settings in (contenders or usual_contenders(dataset, preset)).items():
        given = {**options, **settings}
        algorithm = given.pop("algorithm", name if name in RECIPES else "cart")
        resolved = resolve(dataset, algorithm, given.pop("preset", preset), given)
        try:
            start = clock()
            fit = learn_as_told(dataset, resolved)
            seconds = max(clock() - start, 0.0)
            evaluation = score_on(fit, held_out) if held_out else cross_validate(fit, folds=folds)
        except DataError as error:  # one that outgrows a limit should not take the others with it
            failures[name], failure = error.message, error
            continue
        title = RECIPES[name].title if name == algorithm else name
        results[name] = Contender(title, fit, seconds, evaluation)
    if not results:
        raise failure
    return Comparison(results, failures)
