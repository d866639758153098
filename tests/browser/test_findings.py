"""What only a browser shows: a click on a segment, the menu's room, and the report in print."""

import re

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.ui.pages import PAGES


def test_a_segment_selects_its_leaf_and_the_answers_are_above_the_fold(visit):
    visitor = visit("/segments?sample=iris&algorithm=cart", size=(1280, 720))
    assert visitor.page.get_by_test_id("stTopNavLink").locator("visible=true").count() == len(PAGES)
    visitor.click(visitor.page.locator('tr[data-place="0"]'))
    visitor.go("Tree")
    visitor.sees("Leaf: setosa")
    visitor.go("Compare")
    scores = visitor.main.locator(".st-key-best table").bounding_box()
    assert scores["y"] + scores["height"] < 400


@pytest.mark.parametrize("size", [(1280, 720), (390, 844)])
def test_a_long_table_of_segments_ends_at_a_whole_row_and_says_so(visit, size):
    visitor = visit("/segments?sample=staff&v=2", size=size)
    frame = visitor.main.locator(".frame")
    boxes = [one.bounding_box() for one in (frame, *frame.locator("tbody tr").all())]
    end, *ends = (box["y"] + box["height"] for box in boxes)
    assert min(abs(end - one) for one in ends[:-1]) < 2
    assert frame.evaluate("frame => frame.scrollWidth <= frame.clientWidth")
    assert visitor.main.get_by_text("see more segments").is_visible()


def test_the_report_of_twelve_leaves_prints_on_one_page(visit):
    model = dtviz.fit(dtviz.load_sample("fuel-economy"), preset="textbook", max_leaves=12)
    page = visit("/data").context.new_page()
    page.set_content(model.to_html())
    assert page.locator("[data-node]").count() == model.n_nodes == 23
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1


def test_so_does_one_with_long_lists_of_categories_and_large_amounts(visit):
    random = np.random.default_rng(0)
    towns, area = random.integers(30, size=2000), random.integers(500, 3000, 2000)
    names = [f"District_number_{town}_of_the_city" for town in towns]
    frame = pd.DataFrame({"town": names, "area": area, "price": 1e5 * area * (9 + towns * 7 % 30)})
    page = visit("/data").context.new_page()
    page.set_content(dtviz.fit(frame, "price", max_leaves=12).to_html())
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 1
