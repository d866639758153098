"""The lessons of ``data/lessons.toml``, and opening one."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from dtviz.paths import APP_ROOT
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.ui.state.settings import Settings
from dtviz.ui.state.workspace import Workspace


@dataclass(frozen=True)
class Lesson:
    sample: str
    page: str
    options: Mapping[str, Any]
    view: Mapping[str, Any] = field(default_factory=dict)
    feature: int | None = None

    @property
    def settings(self) -> Settings:
        return Settings.of(**{"preset": "textbook", **self.options})


LESSONS = {
    name: Lesson(**entry)
    for name, entry in tomllib.loads(
        (APP_ROOT / "data" / "lessons.toml").read_text("utf-8")
    ).items()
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
