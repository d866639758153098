import pytest
from streamlit.testing.v1 import AppTest

from tests.driving import ROOT


class App:
    """The app under AppTest, with a shorter way to its widgets."""

    def __init__(self, **query):
        self.test = AppTest.from_file(str(ROOT / "app.py"), default_timeout=90)
        self.test.query_params.update(query)
        self.run()

    @property
    def work(self):
        return self.test.session_state["workspace"]

    @property
    def text(self):
        kinds = (
            "title",
            "header",
            "subheader",
            "markdown",
            "caption",
            "info",
            "warning",
            "success",
            "error",
        )
        texts = [element.value for kind in kinds for element in self.test.get(kind)]
        return "\n".join(texts).replace("\\", "").replace("*", "").replace("\u2060", "")

    def run(self):
        self.test.run()
        assert not self.test.exception  # the log has the traceback
        return self

    def go(self, page, **view):
        self.work.view |= view
        self.test.switch_page(f"pages/{page}.py")
        return self.run()

    def set(self, kind, name, value):
        next(w for w in self.test.get(kind) if w.key and w.key.split(":")[0] == name).set_value(
            value
        )
        return self.run()

    def press(self, label):
        next(button for button in self.test.button if button.label == label).click()
        return self.run()

    def upload(self, name, data):
        self.test.get("file_uploader")[0].set_value((name, data, "text/csv"))
        return self.run()


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr("dtviz.warmup.start", lambda: None)
    monkeypatch.setattr("dtviz.ui.screens.stability.N_TREES", 3)
    return App
