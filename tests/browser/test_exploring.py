"""The tree picture, the charts and the editors, which only a browser can try."""

import io

import pandas as pd
import pytest
from PIL import Image

from tests import driving
from tests.made_up import AWKWARD_NAMES, awkward, csv_bytes, customers


def test_upload_to_tree_to_bars_to_curve(visit):
    workbook = io.BytesIO()
    pd.read_csv(driving.ROOT / "data" / "watermelon-3.0-en.csv").to_excel(workbook, index=False)
    visitor = visit("/data")
    visitor.upload("melons.xlsx", workbook.getvalue())
    visitor.upload("broken.csv", b"a,b\n1,2\n1,2,3\n4,5\n")
    visitor.sees("Line 3 has 3 values, not 2")
    visitor.press("See the tree")
    assert "melons.xlsx" in visitor.sidebar.inner_text()

    visitor.click(visitor.node("0"))
    visitor.sees("density has the highest gain, 0.764")
    visitor.go("Gains")
    assert visitor.main.locator(".bars .point").count() == 8
    visitor.click_bar("navel")
    visitor.sees("navel gains less")
    visitor.choose("Feature", "stem")
    visitor.click_bar("navel")
    visitor.sees("navel gains less")
    visitor.click_bar("density")
    visitor.sees("the best is 0.3815, with a gain of 0.764")
    visitor.click_mark(".scatterlayer .point", 3)
    visitor.sees("density ≤ 0.4965")
    visitor.main.get_by_role("slider").press("ArrowLeft")
    visitor.sees("density ≤ 0.42")


def test_a_direct_link_to_a_freshly_started_server(visit):
    with driving.app() as url:
        visitor = visit(f"{url}/gains?sample=watermelon-3.0&algorithm=c45&lang=zh")
        visitor.sees("含糖率 的增益率最大，为 0.400")
        assert visitor.page.get_by_test_id("stTopNavLink").filter(has_text="划分点").count()
        visitor.context.close()


def test_keyboard_folding_and_zoom(visit):
    visitor = visit("/?sample=watermelon-2.0-en")
    visitor.node("").focus()
    for key in ("ArrowDown", "ArrowRight", "Enter"):
        visitor.page.keyboard.press(key)
    visitor.sees("Split on touch")
    visitor.page.keyboard.press("-")
    visitor.node("1.0").wait_for(state="detached")
    assert "2 leaves" in visitor.node("1").text_content()
    visitor.page.keyboard.press("Enter")
    visitor.node("1.0").wait_for()

    width = visitor.node("").bounding_box()["width"]
    visitor.click(visitor.page.get_by_role("button", name="Zoom in"))
    visitor.click(visitor.node("2"))
    visitor.sees("all the rows here are of one class")
    assert visitor.node("").bounding_box()["width"] == pytest.approx(1.3 * width, rel=0.02)


def test_forcing_and_undoing_a_split(visit):
    visitor = visit("/gains?sample=watermelon-2.0-en")
    visitor.click_bar("navel")
    visitor.press("Split on it instead")
    visitor.sees("navel was chosen by hand")
    assert "optimistic" in visitor.text
    visitor.go("Tree")
    assert "by hand" in visitor.node("").text_content()
    visitor.press("Undo")
    visitor.sees("Split on texture")

    visitor.click(visitor.node("0"))
    visitor.press("Take navel instead")
    visitor.sees("Split on navel")
    visitor.press("Reset")
    visitor.sees("Split on stem")


def test_guessing_first_and_playing(visit):
    visitor = visit("/?sample=tennis")
    visitor.press("Step by step")
    visitor.press("Guess first")
    assert "outlook" not in visitor.node("").get_attribute("aria-label")
    assert "highest gain" not in visitor.text
    visitor.press("wind")
    visitor.sees("No, the split is on outlook.")
    visitor.press("Guess first")
    visitor.press("Play")
    visitor.sees("Step 3 of 3")


@pytest.mark.parametrize(
    ("locale", "gains", "show"), [("en", "Gains", "The arithmetic"), ("zh", "增益", "计算过程")]
)
def test_users_text_stays_text(visit, locale, gains, show):
    visitor = visit("/data", locale=locale)
    visitor.upload("*odd*.csv", csv_bytes(awkward()))
    visitor.go(gains)
    visitor.press(show)
    assert set(visitor.main.locator(".ytick text").all_text_contents()) >= set(AWKWARD_NAMES[:6])
    for name in AWKWARD_NAMES:
        visitor.choose({"en": "Feature", "zh": "特征"}[locale], name)
        visitor.sees(name)
        assert name in [
            t.replace("\u2060", "") for t in visitor.main.locator("strong").all_inner_texts()
        ]
        assert visitor.main.locator(".katex-display").count() >= 4
        assert not visitor.main.locator(".katex-error").count()
    assert not visitor.main.locator("img, a").count()
    assert not any("nope" in request for request in visitor.requests)


def test_comparing(visit):
    visitor = visit("/compare?sample=watermelon-3.0-en")
    visitor.sees("these scores prove little")
    roots = [root.text_content() for root in visitor.node("").all()]
    assert ["texture" in roots[0], "sugar" in roots[1], len(roots)] == [True, True, 3]
    visitor.press("Mistakes")
    visitor.main.locator(".heatmaplayer image").nth(2).wait_for(state="attached")

    visitor.click(visitor.main.get_by_test_id("stPopover").nth(1))
    visitor.press("Practical", visitor.page.get_by_test_id("stPopoverBody"))
    visitor.sees("C4.5 (Practical)")
    assert "texture" in visitor.node("").nth(1).text_content()


def test_predicting_lights_the_paths(visit):
    visitor = visit("/predict?sample=watermelon-3.0-en")
    visitor.sees("texture is clear, and density is over 0.3815")
    assert visitor.page.locator("[data-node].lit").count() == 3
    visitor.type("density", "")
    visitor.sees("a weighted average of 2 leaves")
    assert visitor.page.locator(".lit-share").all_text_contents() == ["22%", "78%"]


def test_pruning_by_a_point_of_the_curve(visit):
    visitor = visit("/prune?sample=penguins&algorithm=cart&preset=textbook")
    visitor.click_mark(".scatterlayer .trace:nth-child(2) .point", 1)
    visitor.sees("2 leaves: error")
    assert visitor.page.locator("[data-cut]").count() > 0
    visitor.press("Use this tree")
    visitor.sees("2 leaves, depth 1")


def test_typing_a_table_from_nothing(visit):
    visitor = visit("/data")
    visitor.press("Type a table")
    visitor.type("Column names, with commas between them and the target last", "wind, play")
    for row, cells in enumerate([("weak", "yes"), ("strong", "no"), ("weak", "yes")]):
        for x, text in zip((200, 900), cells, strict=True):
            visitor.click_cell(row, x)
            visitor.page.keyboard.press("Enter")
            visitor.page.locator(".gdg-input").fill(text)
            visitor.page.keyboard.press("Enter")
            visitor.settle()
    visitor.sees("3 rows, 2 columns")
    visitor.go("Tree")
    visitor.sees("Split on wind")


def test_back_keeps_an_upload_and_reload_keeps_a_sample(visit):
    visitor = visit("/?sample=tennis")
    visitor.click(visitor.node("2"))
    visitor.go("Gains")
    visitor.page.reload()
    visitor.sees("Why wind?")
    visitor.go("Data")
    visitor.upload("mine.csv", csv_bytes(customers(60)))
    assert "?" not in visitor.page.url
    visitor.page.go_back()
    visitor.settle()
    assert "mine.csv" in visitor.sidebar.inner_text()


def test_a_link_outlives_the_server(visit):
    port = driving.free_port()
    with driving.app(port) as url:
        sender = visit(f"{url}/thresholds?sample=penguins&algorithm=c45&max_depth=3&node=0")
        sender.main.get_by_role("slider").press("ArrowRight")
        sender.settle()
        sender.press("Split here instead")
        sender.sees("1 node chosen by hand")
        seen = sender.text
        sender.go("Share")
        link = sender.main.locator("code").first.inner_text()
        sender.context.close()
    with driving.app(port):
        receiver = visit(link)
        receiver.sees("1 node chosen by hand")
        assert receiver.text == seen
        receiver.context.close()


def test_two_visitors_keep_their_own_tables(visit):
    one, other = visit("/data"), visit("/data")
    one.upload("table.csv", csv_bytes(customers(300)))
    other.upload("table.csv", csv_bytes(awkward()))
    for visitor in (one, other):
        visitor.go("Tree")
    assert "Churn" in one.text
    assert "Churn" not in other.text
    assert "$x$" not in one.text
    assert "Watermelon" in visit("/").sidebar.inner_text()


def test_downloads_open(visit):
    visitor = visit("/share?sample=watermelon-2.0&algorithm=c45&max_depth=2")
    assert "纹理" in visitor.download("SVG").decode()
    assert visitor.download("DOT").startswith(b"digraph")
    image = Image.open(io.BytesIO(visitor.download("PNG")))
    assert image.width > 900
    assert len(image.getcolors(1 << 20)) > 50
    visitor.press("Save for later")
    project = visitor.download("Project file")

    other = visit("/data")
    other.upload("project.json", project)
    other.sees("C4.5 tree for “好瓜”")
    assert "depth 2" in other.text


def test_a_download_waits_for_a_slow_browser_while_others_click(visit):
    slow, other = visit("/share?sample=tennis"), visit("/?sample=tennis")
    slow.page.evaluate(
        "() => { HTMLAnchorElement.prototype.click = function () { window.asked = this.href } }"
    )
    slow.main.get_by_role("button").filter(has_text="DOT").first.click()
    address = slow.page.wait_for_function("window.asked").json_value()
    for path in ("0", "1", "2"):
        other.click(other.node(path))
    assert slow.page.request.get(address).body().startswith(b"digraph")


def test_a_refused_name_is_taken_back_and_edits_outlive_a_reload(visit):
    visitor, asked = visit("/data?sample=tennis"), []

    def rename(row, name):
        visitor.click_cell(row, 130)
        visitor.page.keyboard.press("Enter")
        field = visitor.page.locator("textarea.gdg-input")
        field.fill(name)
        visitor.settle()
        field.press("Enter")
        visitor.settle()

    rename(0, "wind")
    assert "already called wind" in visitor.page.get_by_test_id("stToast").inner_text()
    rename(2, "damp")
    visitor.go("Gains")
    assert {"outlook", "damp"} < set(visitor.main.locator(".ytick text").all_text_contents())
    visitor.page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    visitor.page.reload()
    visitor.sees("damp")
    assert asked == []


def test_a_double_click_on_stop_here_is_undone_at_once(visit):
    visitor = visit("/?sample=watermelon-2.0-en&algorithm=id3")
    visitor.click(visitor.node("0"))
    visitor.main.get_by_text("Stop here", exact=True).dblclick()
    visitor.sees("1 node chosen by hand")
    visitor.press("Undo")
    assert "chosen by hand" not in visitor.text
