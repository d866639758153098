"""Weka's example tables, from where Debian puts them."""

from pathlib import Path

import arff
import pandas as pd

FOLDER = Path("/usr/share/doc/weka/examples")
WITH_CLASSES = (
    "weather.nominal",
    "weather.numeric",
    "contact-lenses",
    "iris",
    "labor",
    "vote",
    "soybean",
    "breast-cancer",
    "credit-g",
    "diabetes",
    "glass",
    "ionosphere",
    "segment-challenge",
)
WITH_NUMBERS = ("cpu", "cpu.with.vendor")


def example(name):
    """With its declared categories, and its last column renamed ``y``."""
    read = arff.loads(
        (FOLDER / f"{name}.arff").read_text().replace("\t", " ").replace(" integer", " real")
    )
    frame = pd.DataFrame(read["data"])
    for number, (_, kind) in enumerate(read["attributes"]):
        frame[number] = frame[number].astype(
            pd.CategoricalDtype(kind) if isinstance(kind, list) else float
        )
    return frame.set_axis([*(f"x{number}" for number in frame.columns[:-1]), "y"], axis=1)
