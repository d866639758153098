"""Seeded random tables with numbers, categories and gaps, whose target is the column ``y``."""

import numpy as np
import pandas as pd

NUMERIC = ("real", "rounded", "whole")
MIXED = (*NUMERIC, "category", "category")


def random_table(
    seed, *, rows=None, columns=None, task="classification", classes=None, gaps=None, kinds=MIXED
):
    """What is left out is drawn from the seed too. Some declared categories may go unused.

    ``gaps`` is the share of feature cells that are missing. Besides those in ``MIXED``, a kind of
    column may be "close": numbers about a millionth apart.
    """
    random = np.random.default_rng(seed)
    rows = rows or int(random.integers(8, 120))
    columns = columns or int(random.integers(2, 7))
    classes = classes or int(random.integers(2, 5))
    gaps = float(random.choice([0, 0.1, 0.25])) if gaps is None else gaps

    frame, score = {}, random.normal(size=rows)
    for number in range(columns):
        cells, effect = _column(random, random.choice(kinds), rows)
        score += effect * random.uniform(0, 1.5)
        frame[f"x{number}"] = cells.mask(random.random(rows) < gaps)
    if task == "regression":
        return pd.DataFrame(frame).assign(y=score.round(3))
    codes = np.searchsorted(
        np.quantile(score, np.sort(random.uniform(0.1, 0.9, classes - 1))), score
    )
    labels = [f"class{code}" for code in range(classes)]
    target = pd.Categorical.from_codes(random.permutation(classes)[codes], labels)
    return pd.DataFrame(frame).assign(y=target)


def _column(random, kind, rows):
    """Its cells, and what each adds to the target."""
    if kind == "category":
        count = int(random.integers(2, 7))
        codes = random.choice(count, rows, p=random.dirichlet(np.full(count, 2.0)))
        cells = pd.Categorical.from_codes(codes, [f"v{code}" for code in range(count)])
        return pd.Series(cells), random.normal(size=count)[codes]
    values = random.normal(size=rows)
    cells = {
        "real": values,
        "rounded": values.round(1),
        "whole": (2 * values).round(),
        "close": values.round(1) + random.integers(30, size=rows) * 7.3e-7,
    }
    return pd.Series(cells[kind] + 0.0), values
