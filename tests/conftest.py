"""What all the tests share."""

import os

import pytest

from tests.databases import database  # noqa: F401 - a fixture


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs every program that a test can use, so there a skip is a failure."""
    report = yield
    if report.skipped and os.environ.get("DTVIZ_FAIL_ON_SKIP"):
        report.outcome, report.longrepr = "failed", f"Skipped: {report.longrepr}"
    return report
