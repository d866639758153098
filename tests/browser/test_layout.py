"""Every page can be read at every width, and worked without a mouse."""

from pathlib import Path

import pytest

from dtviz.i18n import translate
from dtviz.ui.pages import PAGES
from tests.made_up import csv_bytes, survey

FLAWS = (Path(__file__).parent / "flaws.js").read_text()
FOCUSED = """() => {
    let element = document.activeElement;
    while (element.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
    return element.ariaLabel ?? element.textContent;
}"""


@pytest.mark.parametrize(
    ("size", "language", "theme"), [((1280, 720), "en", "light"), ((390, 844), "zh", "dark")]
)
def test_nothing_is_cut_off_with_long_names_and_twelve_classes(visit, size, language, theme):
    visitor = visit("/data", size=size, locale=language, theme=theme)
    visitor.upload("survey.csv", csv_bytes(survey()))
    for page in PAGES:
        if page != "data":
            visitor.go(translate(language, f"app.page.{page}"))
        assert visitor.page.evaluate(FLAWS) == [], page
        if page == "predict":
            fields = visitor.main.get_by_test_id("stExpander")
            fields.scroll_into_view_if_needed()
            answer = visitor.main.locator(".st-key-first_answer").bounding_box()
            assert size[0] > 768 or 50 < answer["y"] < size[1] / 3, "the answer is out of sight"
        for tab in ("mistakes", "importance") if page == "compare" else ():
            visitor.press(translate(language, f"compare.tab.{tab}"))
            assert visitor.page.evaluate(FLAWS) == [], tab
    if size[0] < 768:
        visitor.click(visitor.page.get_by_test_id("stExpandSidebarButton"))
        assert visitor.page.evaluate(FLAWS) == [], "sidebar"


def tab_to(visitor, name):
    for _ in range(150):
        visitor.page.keyboard.press("Tab")
        if visitor.page.evaluate(FOCUSED).strip().endswith(name):
            return
    pytest.fail(f"Tab never reaches {name}")


def keys(visitor, *names):
    for name in names:
        visitor.page.keyboard.press(name)
        visitor.settle()


def test_from_the_columns_to_a_link_by_keys_alone(visit):
    visitor = visit("/data?sample=watermelon-3.0-en")
    tab_to(visitor, "See the tree")
    keys(visitor, "Tab", "Space", "ArrowDown", "Space")
    assert "6 features" in visitor.sidebar.inner_text()
    tab_to(visitor, "Thresholds")
    keys(visitor, "Enter")
    tab_to(visitor, "Move the threshold")
    keys(visitor, "ArrowRight")
    tab_to(visitor, "Split here instead")
    keys(visitor, "Enter")
    visitor.sees("chosen by hand")
    tab_to(visitor, "Share")
    keys(visitor, "Enter")
    tab_to(visitor, "Copy to clipboard")
