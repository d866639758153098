"""C4.5 against Weka's J48, and ID3 against its Id3, all in one run of Java."""

import json
import math
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

import dtviz
from tests.random_tables import MIXED, random_table
from tests.reference.examples import FOLDER, WITH_CLASSES, example

JAR = Path("/usr/share/java/weka.jar")

pytestmark = pytest.mark.skipif(
    not (JAR.exists() and FOLDER.exists() and shutil.which("javac")),
    reason="needs Debian's weka and default-jdk-headless",
)

SETTINGS = {
    "-C 0.25 -M 2": {},
    "-U -M 2": {"prune": None},
    "-C 0.05 -M 1": {"confidence": 0.05, "min_samples_leaf": 1},
    "-C 0.5 -M 5 -S": {"confidence": 0.5, "min_samples_leaf": 5, "subtree_raising": False},
}
SEEDS = range(300)
ID3_TABLES = ("weather.nominal", "contact-lenses", *(f"words{seed}" for seed in range(100)))


def as_arff(frame):
    lines = ["@relation table"]
    for name, cells in frame.items():
        kind = "numeric" if cells.dtype == float else f"{{{','.join(cells.cat.categories)}}}"
        lines.append(f"@attribute {name} {kind}")
    return "\n".join([*lines, "@data", frame.to_csv(header=False, index=False, na_rep="?")])


@pytest.fixture(scope="module")
def tables():
    found = {name: example(name) for name in WITH_CLASSES}
    for seed in SEEDS:
        rows = 1500 if seed % 30 == 0 else None
        found[f"mixed{seed}"] = random_table(seed, rows=rows, kinds=(*MIXED, "close"))
    for seed, name in enumerate(ID3_TABLES[2:]):
        found[name] = random_table(seed, gaps=0, kinds=["category"])
    return found


@pytest.fixture(scope="module")
def weka(tables, tmp_path_factory):
    """What Weka makes of each table, by its name and the learner with its options."""
    folder = tmp_path_factory.mktemp("weka")
    files = {name: (FOLDER if name in WITH_CLASSES else folder) / f"{name}.arff" for name in tables}
    for name in tables.keys() - WITH_CLASSES:
        files[name].write_text(as_arff(tables[name]))
    for_j48 = [name for name in tables if not name.startswith("words")]
    jobs = [(name, f"J48 {options}") for name in for_j48 for options in SETTINGS]
    jobs += [(name, "Id3") for name in ID3_TABLES]
    printed = subprocess.check_output(
        ["java", "-cp", JAR, Path(__file__).with_name("Trees.java")],
        input="\n".join("\t".join([str(files[name]), *learner.split()]) for name, learner in jobs),
        text=True,
    )
    return dict(zip(jobs, map(json.loads, printed.splitlines()), strict=True))


def assert_same_as_j48(node, theirs, name, frame):
    where = name, node.path
    assert list(node.class_weights.values()) == pytest.approx(theirs["weights"], abs=1e-9), where
    assert node.feature == (f"x{theirs['feature']}" if theirs["children"] else None), where
    if node.threshold is not None:
        # J48 lets values a millionth above its threshold go left; ours is the last of those.
        cells = frame[node.feature]
        assert node.threshold == cells[cells - theirs["threshold"] < 1e-6].max(), where
    for child, their_child in zip(node.children, theirs["children"], strict=True):
        assert_same_as_j48(child, their_child, name, frame)


def check_j48(name, options, tables, weka):
    theirs = weka[name, f"J48 {options}"]
    model = dtviz.fit(tables[name], "y", algorithm="c45", preset="practical", **SETTINGS[options])
    assert_same_as_j48(model.root, theirs["root"], name, tables[name])
    shares = model.predict_proba(tables[name][:50])
    np.testing.assert_allclose(shares, theirs["shares"], atol=1e-9, err_msg=name)


@pytest.mark.parametrize("options", SETTINGS)
@pytest.mark.parametrize("name", WITH_CLASSES)
def test_j48_on_wekas_examples(name, options, tables, weka):
    check_j48(name, options, tables, weka)


@pytest.mark.parametrize("options", SETTINGS)
def test_j48_on_random_tables(options, tables, weka):
    for seed in SEEDS:
        check_j48(f"mixed{seed}", options, tables, weka)


def first_difference_from_id3(node, theirs, classes):
    """The path of a node that Weka splits on another feature, and that feature."""
    feature = f"x{theirs['feature']}" if theirs["children"] else None
    if node.feature != feature:
        return node.path, feature
    if node.is_leaf:
        label = theirs["label"]  # an empty branch has none
        assert node.weight == 0 if math.isnan(label) else node.prediction == classes[int(label)]
    pairs = zip(node.children, theirs["children"], strict=True)
    return next(filter(None, (first_difference_from_id3(*pair, classes) for pair in pairs)), None)


def test_id3_on_complete_categorical_tables(tables, weka):
    """Id3 leaves an exact tie to rounding, so its choice among the tied is forced and followed."""
    identical = 0
    for name in ID3_TABLES:
        forced, theirs = {}, weka[name, "Id3"]["root"]
        model = dtviz.fit(tables[name], "y", algorithm="id3")
        while difference := first_difference_from_id3(model.root, theirs, model.classes):
            path, forced[path] = difference
            assert model.explain(path).features.loc[forced[path], "reason"] == "tied", name
            model = dtviz.fit(tables[name], "y", algorithm="id3", overrides=forced)
        identical += not forced
    print(f"Id3: {identical} of {len(ID3_TABLES)} identical, the others up to ties")
    assert identical > 0.9 * len(ID3_TABLES)
