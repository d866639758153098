"""Each lesson shows what its text claims."""

from itertools import pairwise

import pytest

import dtviz
from dtviz.analysis.evaluating.evaluation import cross_validate
from dtviz.analysis.evaluating.pruning_curve import cost_complexity_curve
from dtviz.analysis.stability.trees import Bagging
from dtviz.i18n import translate
from dtviz.ui.pages import PAGES
from dtviz.ui.state import lessons
from dtviz.ui.state.workspace import Workspace

_NAMING_FEATURES = ("root", "identifier", "xor")  # so their Chinese texts are checked too


class Opened:
    def __init__(self, name, language):
        self.work = Workspace(dtviz.load_sample("tennis"), "cart", language)
        self.page = lessons.start(self.work, name)
        self.text = translate(language, f"lessons.{name}.text")

    @property
    def model(self):
        return dtviz.Model.of(self.work.fitted().fit)

    @property
    def accuracy(self):
        held_out = cross_validate(self.model.fitted)
        return (held_out.predicted == held_out.rows.y).mean()


def _root(lesson):
    assert lesson.model.root.feature in ("texture", "纹理")
    assert lesson.model.root.feature in lesson.text


def _cut(lesson):
    feature = lesson.work.view["feature"]
    values = sorted(lesson.work.table.frame[feature])
    midpoints = [(low + high) / 2 for low, high in pairwise(values)]
    assert lesson.model.explain().curve(feature)["threshold"].tolist() == pytest.approx(midpoints)


def _identifier(lesson):
    assert len(lesson.model.root.children) == 17
    lesson.work.configure(lesson.work.settings_of("c45"))
    _root(lesson)


def _missing(lesson):
    assert all(child.weight % 1 for child in lesson.model.root.children)


def _xor(lesson):
    switch, _, time = lesson.model.features
    assert lesson.model.explain().features["gain"].iloc[:2].tolist() == pytest.approx([0, 0])
    assert (lesson.model.root.feature, lesson.model.n_leaves) == (time, 8)
    assert 0.5 < lesson.accuracy < 0.9
    lesson.work.override(lesson.model.explain(), switch)
    assert (lesson.model.n_leaves, lesson.accuracy) == (4, 1)
    assert all(word in lesson.text for word in (switch, time, "8", "4"))


def _regression(lesson):
    frame, root = lesson.work.table.frame, lesson.model.root
    means = frame.groupby(frame["x"] > root.threshold)["y"].mean().tolist()
    assert [child.prediction for child in root.children] == pytest.approx(means)


def _pruning(lesson):
    curve = cost_complexity_curve(lesson.model.fitted)
    errors, noise = curve.steps["held_out"], curve.steps["standard_error"].max()
    assert curve.steps["training"].is_monotonic_decreasing
    assert curve.steps["training"].iloc[-1] == 0
    assert min(errors.iloc[0], errors.iloc[-1]) > errors.min() + 3 * noise
    assert 3 <= curve.steps["leaves"][curve.choice] <= 12
    used = [sorted(fit.tree.asked) for fit in (curve.fit_at(curve.choice), lesson.model.fitted)]
    assert used == [[0, 1], [0, 1, 2, 3]]  # the last two are sleep and travel


def _regions(lesson):
    years, hits = lesson.model.features
    root = lesson.model.root
    assert (root.feature, root.threshold) == (years, 4.5)
    assert [child.feature for child in root.children] == [None, hits]
    assert lesson.work.view["regions"]
    lesson.work.configure(lesson.work.settings.with_options(max_leaves=4))
    assert lesson.model.n_leaves == 4


def _instability(lesson):
    assert lesson.model.stability(resamples=60)["wins"].max() < 0.7
    bagged = Bagging(lesson.model.fitted, 40).finish().evaluation
    assert (bagged.predicted == bagged.rows.y).mean() > lesson.accuracy + 0.04


def _rare(lesson):
    assert round((lesson.work.table.frame["Left"] == "Yes").mean(), 2) == 0.13
    assert all(share in lesson.text for share in ("13%", "87%"))
    assert 0.86 < lesson.accuracy < 0.91
    assert (lesson.model.segments()["rate"].iloc[:2] > 0.5).all()


@pytest.mark.parametrize(
    ("name", "language"),
    [*((name, "en") for name in lessons.LESSONS), *((name, "zh") for name in _NAMING_FEATURES)],
)
def test_claim(name, language):
    """A new lesson fails here until it has a check of its own."""
    lesson = Opened(name, language)
    assert lesson.page in PAGES
    globals()[f"_{name}"](lesson)
