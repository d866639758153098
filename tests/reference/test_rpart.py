"""CART against rpart: growth, surrogates and the cp table, all in one run of R."""

import json
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import dtviz
from dtviz.learn.fitting import pruning_path
from tests.learn.slow import SlowSplit
from tests.random_tables import random_table
from tests.reference.examples import FOLDER, WITH_CLASSES, WITH_NUMBERS, example
from tests.reference.following import TheirNode, count_ties

GROUPS = {
    "examples": (*WITH_CLASSES, *WITH_NUMBERS),
    "classification": [f"classification {seed}" for seed in range(60)],
    "regression": [f"regression {seed}" for seed in range(60)],
} | {
    variant: [f"{task} {seed} {variant}" for seed in range(15) for task in tasks]
    for variant, tasks in (
        ("weights", ("classification", "regression")),
        ("loss", ("classification",)),
        ("ordered", ("classification", "regression")),
    )
}


def table_named(name):
    """The table as R will see it: without blank rows and unused categories."""
    task, seed, variant = [*name.split(), "", ""][:3]
    # rpart's loss matrix does not weigh the votes for a surrogate, so those tables have no gaps.
    shape = {
        "rows": 60 + 3 * int(seed or 0),
        "task": task,
        "gaps": 0 if variant == "loss" else None,
    }
    frame = random_table(int(seed), **shape) if seed else example(name)
    frame = frame[frame.drop(columns="y").notna().any(axis=1)].reset_index(drop=True)
    for column, cells in frame.select_dtypes("category").items():
        used = cells.cat.remove_unused_categories()  # R sorts their names
        frame[column] = used.cat.rename_categories(levels(len(used.cat.categories)))
        if variant == "ordered" and column != "y":
            frame[column] = frame[column].cat.as_ordered()
    if variant == "weights":
        return frame.assign(w=np.random.default_rng(int(seed)).lognormal(size=len(frame)).round(3))
    return frame


def levels(count):
    return [f"L{number:03}" for number in range(count)]


def options_for(name, frame):
    split, leaf = (6, 2) if name.endswith(("0", "5")) else (20, 7)
    task = "regression" if frame["y"].dtype == float else "classification"
    sizes = {"min_samples_split": split, "min_samples_leaf": leaf, "max_depth": 30}
    options = {"preset": "practical", "task": task, **sizes}
    if name.endswith("loss"):  # missing the k-th class costs 1 + 2k, as in trees.R
        costs = {code: 1 + 2 * place for place, code in enumerate(frame["y"].cat.categories)}
        return options | {"costs": costs, "max_surrogates": 0, "min_samples_leaf": 3}
    return options | ({"weight": "w"} if "w" in frame else {})


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    """For each name: the table, our options, what rpart printed, and the ties followed."""
    probe = ["Rscript", "-e", "library(rpart)"]
    has_rpart = (
        shutil.which("Rscript") and not subprocess.run(probe, capture_output=True).returncode
    )
    if not (has_rpart and FOLDER.exists()):
        pytest.skip("needs Debian's r-cran-rpart, and weka for its example tables")
    folder, jobs, prepared = tmp_path_factory.mktemp("rpart"), [], {}
    for name in (name for names in GROUPS.values() for name in names):
        frame = table_named(name)
        options = options_for(name, frame)
        frame.to_csv(folder / f"{name}.csv", index=False)
        method = "anova" if options["task"] == "regression" else "class"
        sizes = f"{options['min_samples_split']},{options['min_samples_leaf']}"
        jobs.append(f"{name}.csv,{method},{sizes},{name.split()[-1]}\n")
        prepared[name] = frame, options
    (folder / "jobs.csv").write_text("".join(jobs))
    script = Path(__file__).with_name("trees.R")
    lines = subprocess.check_output(["Rscript", script], cwd=folder, text=True).splitlines()
    return {
        name: (*prepared[name], json.loads(line))
        for name, line in zip(prepared, lines, strict=True)
    }


def read_tree(printed):
    """Node n has the children 2n and 2n + 1. Each split is followed by its surrogates."""
    splits = iter(
        read_split(feature, split, printed["sides"])
        for feature, split in zip(printed["split_features"], printed["splits"], strict=True)
    )
    nodes = {}
    described = zip(printed["ids"], printed["features"], printed["n_surrogates"], strict=True)
    for number, feature, n_surrogates in described:
        node = nodes[number] = TheirNode([])
        if feature != "<leaf>":
            node.split = next(splits)
            node.surrogates = [next(splits) for _ in range(n_surrogates)]
        if number > 1:
            nodes[number // 2].children.append(node)
    for number, answer in zip(printed["ids"], printed["classes"], strict=False):
        nodes[number].answer = answer
    for row, end in enumerate(printed["ends"]):
        number = printed["ids"][end - 1]
        while number:
            nodes[number].rows.append(row)
            number //= 2
    return nodes[1]


def read_split(feature, printed, sides):
    _, kind, score, index, _ = printed
    if kind < 2:
        return SlowSplit(feature, index, flipped=kind > 0, score=score)
    pairs = list(zip(levels(kind), sides[index - 1], strict=False))
    groups = [[name for name, side in pairs if side == wanted] for wanted in (1, 3)]
    return SlowSplit(feature, groups=groups, score=score)


def compare_cp_tables(frame, options, table):
    """rpart's pruning is approximate, so its table may differ, but never for the better."""
    model = dtviz.fit(frame, "y", prune=None, **options)
    path = pruning_path(model.tree, model.options)
    cps, sizes, costs = np.array(table).T
    steps = path.steps[: (path.steps["alpha"] > (0.01 + 1e-9) * path.root_cost).sum() + 1]
    our_cps = np.maximum(steps["alpha"] / path.root_cost, 0.01)
    our_sizes, our_costs = steps["leaves"] - 1, steps["cost"] / path.root_cost
    assert dtviz.fit(frame, "y", **options).n_leaves == steps["leaves"].iloc[-1]
    for cp in (*np.maximum(cps, 0.01), *our_cps):
        assert (our_costs + cp * our_sizes).min() <= (costs + cp * sizes).min() + 1e-9
    if list(our_sizes) != list(sizes):
        return "other cp steps"
    assert list(our_costs) == pytest.approx(costs, abs=1e-9)
    if list(our_cps) == pytest.approx(np.maximum(cps, 0.01), abs=1e-9):
        return "same cp table"
    # A step's exact cp is the fall in cost per added split; rpart's own columns disagree here.
    assert list(cps[:-1]) != pytest.approx(-np.diff(costs) / np.diff(sizes), abs=1e-9)
    return "same cp steps"


@pytest.mark.parametrize("group", GROUPS)
def test_growth_surrogates_and_cp_table(group, cases):
    tally = Counter()
    for name in GROUPS[group]:
        frame, options, printed = cases[name]
        try:
            if count_ties(frame, read_tree(printed), prune=None, **options):
                tally["same up to ties"] += 1
            else:
                tally.update(["identical", compare_cp_tables(frame, options, printed["cp_table"])])
        except AssertionError as error:
            error.add_note(f"on the table {name}")
            raise
    print(f"rpart, {group}: {dict(tally)}")
    assert tally["same cp table"] > tally["identical"] / 2 > len(GROUPS[group]) / 5
