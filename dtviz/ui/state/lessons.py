"""Starting points for a class: each a sample, settings and a page."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from dtviz.table.samples import SAMPLES, load_sample
from dtviz.ui.state.settings import Settings
from dtviz.ui.state.workspace import Workspace


@dataclass(frozen=True)
class Lesson:
    sample: str
    settings: Settings
    page: str
    feature: int | None = None  # the one to show, by its place, since its name is translated
    view: Mapping[str, bool] = field(default_factory=dict)


_WORKING = {"open.working.show": True}

LESSONS = {
    "root": Lesson("watermelon-2.0", Settings("id3"), "gains", view=_WORKING),
    "cut": Lesson("watermelon-3.0", Settings("id3"), "thresholds", feature=6),
    "identifier": Lesson("watermelon-id", Settings("id3"), "gains"),
    "missing": Lesson("watermelon-2.0-alpha", Settings("id3"), "tree"),
    "pruning": Lesson("penguins", Settings("cart", "textbook"), "prune"),
    "xor": Lesson("xor", Settings.of("id3", min_gain=0.0), "tree"),
    "regression": Lesson("regression-5.2", Settings.of("cart", max_depth=2), "thresholds"),
}


def start(work: Workspace, name: str) -> str:
    """Opens a lesson in the visitor's language, and returns its page."""
    lesson = LESSONS[name]
    sample = SAMPLES[lesson.sample]
    translated = sample.translation if sample.language != work.language else None
    with work.change():
        work.open(load_sample(translated or sample.name), lesson.settings.algorithm)
        work.configure(lesson.settings)
    work.lesson, work.view = name, dict(lesson.view)
    if lesson.feature is not None:
        work.view["feature"] = work.table.features[lesson.feature]
    return lesson.page
