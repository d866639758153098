"""A fit reports how far it is, and can be given up on."""

import pytest

from dtviz.learn.fitting import learn
from dtviz.learn.options import resolve
from dtviz.table.training import dataset_of
from tests.random_tables import NUMERIC, random_table


class GivenUpError(Exception):
    pass


@pytest.fixture
def fit_with(monkeypatch):
    for module in ("threads", "training_rows"):
        monkeypatch.setattr(f"dtviz.learn.engine.{module}.WORTH_A_THREAD", 200)
    dataset = dataset_of(random_table(0, rows=2000, gaps=0.05, kinds=NUMERIC), "y")
    options = resolve(dataset, "c45", "practical", {"threads": 2})
    return lambda progress: learn(dataset, options, progress)


def test_progress_rises_to_the_end(fit_with):
    reports = []
    fit_with(reports.append)
    assert reports[0] < 0.5
    assert reports[-1] == 1
    assert reports == pytest.approx(sorted(reports))


def test_raising_from_the_report_ends_the_fit(fit_with):
    def give_up(done):
        raise GivenUpError

    with pytest.raises(GivenUpError):
        fit_with(give_up)
