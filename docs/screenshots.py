"""Makes the manual's screenshots. Run from the project's root: ``python -m docs.screenshots``."""

from pathlib import Path

from PIL import Image

from tests import driving
from tests.made_up import csv_bytes, customers

FOLDER = Path(__file__).parent / "images"
VIEWS = {
    "tree": "/?sample=penguins&algorithm=cart&preset=textbook&max_leaves=7&node=0",
    "gains-zh": "/gains?sample=watermelon-3.0&lang=zh",
    "thresholds": "/thresholds?sample=penguins&algorithm=c45",
    "compare": "/compare?sample=watermelon-3.0-en",
    "prune": "/prune?sample=penguins&algorithm=cart&preset=textbook",
    "data": "/data",
}

if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    with driving.app() as url, driving.chromium() as browser:
        for name, path in VIEWS.items():
            visitor = driving.Visitor(
                browser, url + path, size=(1400, 780 if name == "tree" else 840)
            )
            if name == "data":
                visitor.upload("customers.csv", csv_bytes(customers()))
            visitor.page.wait_for_timeout(1000)
            visitor.page.screenshot(path=(file := FOLDER / f"{name}.png"))
            Image.open(file).save(file, optimize=True)
            visitor.context.close()
