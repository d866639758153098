"""The whole tree can be read at a glance, as measured in the browser."""

import pandas as pd
import pytest

import dtviz
from dtviz.export.project import Project, to_json
from dtviz.i18n import translate
from tests import driving
from tests.made_up import csv_bytes

# Two real tables, with names as long as people give them.
TABLES = {
    "en": ("penguins.csv", "IslandWhereObserved", [
        "SpeciesOfPenguin", "IslandWhereObserved", "Culmen Length (mm)", "Culmen Depth (mm)",
        "FlipperLengthMillimetres", "body_mass_in_grams", "Sex", "YearOfTheExpedition",
    ]),
    "zh": ("fuel-economy.csv", "高速公路每加仑英里数", [
        "汽车生产厂商的名称", "车身类型与级别", "发动机排量（升）", "发动机的气缸数量",
        "变速箱的类型", "车轮的驱动方式", "车型上市的年份", "高速公路每加仑英里数",
    ]),
}  # fmt: skip
MEASURE = """(port) => {
    const inside = (a, b) => a.left >= b.left && a.right <= b.right && a.top >= b.top && a.bottom <= b.bottom;
    const frames = [port.getBoundingClientRect(), new DOMRect(0, 0, innerWidth, innerHeight)];
    const isSeen = (part) => frames.every((frame) => inside(part.getBoundingClientRect(), frame));
    const texts = [...port.querySelectorAll("text")].filter((text) => text.getBBox().width);
    const nodes = [...port.querySelectorAll("[data-node]")];
    const spills = (node) => [...node.querySelectorAll("text")].some((text) => text.getBBox().width
        && !text.closest(".fold") && text.getBBox().width > node.querySelector(".ring").getBBox().width);
    return {
        leaves: nodes.filter((node) => !node.hasAttribute("aria-expanded") && isSeen(node)).length,
        unseen: texts.filter((text) => !isSeen(text)).length,
        spilling: nodes.filter(spills).length,
        type: Math.min(...texts.map((text) => parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a)),
        words: texts.map((text) => text.textContent).join("|"),
    };
}"""  # noqa: E501


def open_tree(visit, language, size, leaves=None, **view):
    file, target, names = TABLES[language]
    frame = pd.read_csv(driving.ROOT / "data" / file).set_axis(names, axis=1)
    table = dtviz.read_table(csv_bytes(frame), target=target)
    options = {"max_leaves": leaves} if leaves else {}
    visitor = visit("/data", size=size, locale=language)
    project = Project(table, "cart", "textbook", options, "tree", (), view)
    visitor.upload("project.json", to_json(project).encode())
    visitor.node("").wait_for()
    visitor.settle()
    return visitor, dtviz.fit(table, preset="textbook", **options)


def is_inside(inner, outer):
    return all(
        outer[at] <= inner[at] and inner[at] + inner[size] <= outer[at] + outer[size]
        for at, size in (("x", "width"), ("y", "height"))
    )


@pytest.mark.parametrize("language", TABLES)
@pytest.mark.parametrize(("size", "leaves"), [((1440, 900), 24), ((1280, 720), 16)])
def test_every_leaf_is_in_view_in_readable_type(visit, language, size, leaves):
    visitor, model = open_tree(visit, language, size, leaves)
    assert model.n_leaves >= leaves - 1
    seen = visitor.page.locator(".port").evaluate(MEASURE)
    assert (seen["leaves"], seen["unseen"], seen["spilling"]) == (model.n_leaves, 0, 0)
    assert seen["type"] >= 11
    assert all(model.tree.schema.names[n] in seen["words"] for n in model.tree.asked)


def test_opening_finding_switching_and_the_whole_window(visit):
    visitor, _ = open_tree(visit, "zh", (1280, 720))
    page, port = visitor.page, visitor.page.locator(".port")
    for _ in range(3):
        folded = page.locator('[data-node][aria-expanded="false"]').last
        path = folded.get_attribute("data-node")
        folded.dispatch_event("click")
        visitor.settle()
        for child in (f"{path}.0", f"{path}.1"):
            assert is_inside(visitor.node(child).bounding_box(), port.bounding_box())

    page.locator(".tools select").select_option(label="变速箱的类型")
    visitor.settle()
    found = page.locator("[data-node].lit:not([aria-expanded=true])").all()
    assert found
    assert all("变速箱的类型" in leaf.get_attribute("aria-label") for leaf in found)

    visitor.click(page.locator("button[name=expand]"))
    assert port.bounding_box()["width"] == 1280
    assert port.bounding_box()["height"] > 640
    page.keyboard.press("Escape")
    visitor.click(page.locator("button[name=down]"))
    assert port.bounding_box()["width"] < 700
    assert page.locator(".port > svg").get_attribute("data-direction") == "down"


@pytest.mark.parametrize(("language", "size"), [("en", (1280, 720)), ("zh", (390, 844))])
def test_guess_first_is_in_view_and_gives_nothing_away(visit, language, size):
    visitor, model = open_tree(visit, language, size, stepping=True, guess_first=True, step=1)
    window = {"x": 0, "y": 0, "width": size[0], "height": size[1]}
    group = visitor.main.get_by_test_id("stButtonGroup")
    choices = group.locator("button").all()
    assert model.root.children[0].feature in [choice.inner_text() for choice in choices]
    for part in (group.get_by_text(translate(language, "steps.ask")), *choices):
        assert is_inside(part.bounding_box(), window)
        assert is_inside(part.bounding_box(), group.bounding_box())

    waiting = visitor.node("1")
    assert waiting.get_attribute("aria-label") == translate(language, "picture.undecided")
    assert not waiting.locator(".decided >> visible=true").count()
    visitor.click(waiting)
    assert waiting.get_attribute("aria-current") == "true"


def test_a_finger_moves_the_picture(visit):
    visitor = visit("/?sample=penguins", size=(390, 844))
    port, before = visitor.page.locator(".port").bounding_box(), visitor.node("").bounding_box()
    screen = visitor.context.new_cdp_session(visitor.page)
    for step, kind in enumerate(["touchStart", *["touchMove"] * 6]):
        finger = {"x": 150 + 10 * step, "y": port["y"] + 150 - 15 * step}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    visitor.settle()
    after = visitor.node("").bounding_box()
    assert (after["x"] - before["x"], after["y"] - before["y"]) == pytest.approx((60, -90), abs=2)
    assert visitor.page.locator(".port").bounding_box() == port


def test_a_region_selects_its_leaf_and_the_home_page_leads_to_the_upload(visit):
    visitor = visit("/?sample=iris&max_depth=2")
    visitor.press("Regions")
    assert visitor.main.locator(".annotation-text").all_text_contents() == ["2.45", "1.75"]
    visitor.click_mark(".shapelayer path", 0)
    visitor.sees("Leaf: setosa")
    assert visitor.node("0").get_attribute("aria-current") == "true"

    visitor.press("Use your own table")
    assert visitor.main.locator("input[type=file]").count()
    grid = visitor.main.get_by_test_id("stDataFrame").last
    grid.hover()
    toolbar = grid.get_by_test_id("stElementToolbarButtonContainer").bounding_box()
    switch = visitor.main.get_by_text("Edit cells").bounding_box()
    assert switch["x"] + switch["width"] < toolbar["x"]
