"""One visit in Firefox, through the parts that have JavaScript of their own."""

import pytest

from tests.firefox import FIREFOX, firefox
from tests.made_up import csv_bytes, customers


@pytest.mark.skipif(not FIREFOX, reason="needs Firefox")
def test_upload_click_reload_and_download(url, tmp_path):
    (file := tmp_path / "mine.csv").write_bytes(csv_bytes(customers(300)))
    with firefox() as window:
        window.open(f"{url}/data")
        window.type("input[type=file]", file)
        window.sees("300 rows")
        window.go("Tree")
        window.click('[data-node="0"]')
        window.find(".st-key-crumb1")

        window.send("Refresh")
        window.find("[data-testid=stSidebar]", "mine.csv")
        window.find(".st-key-crumb1")
        window.go("Share")
        window.click("button", "PNG")
        assert window.downloaded("*.png").startswith(b"\x89PNG")
