import importlib.util

import pytest

from tests import driving


@pytest.fixture(scope="session")
def browser():
    if not driving.CHROMIUM or not importlib.util.find_spec("playwright"):
        pytest.skip("needs Playwright, and Chromium on PATH or in DTVIZ_CHROMIUM")
    with driving.chromium() as launched:
        yield launched


@pytest.fixture(scope="session")
def url(browser):
    with driving.app() as address:
        yield address


@pytest.fixture
def visit(browser, url):
    """Opens a path of the shared server, or a whole address, in a new window."""
    visitors = []

    def open_window(where="/", **how):
        visitors.append(driving.Visitor(browser, url + where if where[0] == "/" else where, **how))
        return visitors[-1]

    yield open_window
    for visitor in visitors:
        visitor.context.close()
        assert visitor.errors == []
        assert visitor.outside_requests == []
