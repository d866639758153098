"""Seeded tables that are hard to export."""

import json
import random
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd
import pytest

import dtviz

NAMES = [
    'say "hi"',
    "it's `x`",
    "密度 (g/cm³)",
    "a\nb\\",
    "*/ -- %s ? :x $1",
    "select",
    "best",
    "class_0",
    '"""',
    "X1",
]
WORDS = ["O'Neil", 'a"b', "C:\\new\\", "清晰", "two\r\nlines", "", "nan", "%s */ --", '"""', "🍉"]

SETTINGS = {
    "id3": {"algorithm": "id3"},
    "c45": {"algorithm": "c45", "preset": "textbook"},
    "j48": {"algorithm": "c45", "preset": "practical"},
    "cart": {"algorithm": "cart", "preset": "textbook"},
    "rpart": {"algorithm": "cart", "preset": "practical"},
    "no-surrogates": {"algorithm": "cart", "preset": "textbook", "max_surrogates": 0},
    "regression": {"algorithm": "cart", "preset": "textbook", "task": "regression"},
    "tuned": {"preset": "tuned", "split_penalty": False, "min_samples_leaf": 2, "leaves": 12},
    "tuned-costs": {"preset": "tuned", "leaves": 6, "shrinkage": 10, "costs": {WORDS[0]: 7}},
    "c45-costs": {"algorithm": "c45", "preset": "textbook", "costs": {WORDS[0]: 7}},
    **{f"{name}-by-hand": {"algorithm": name, "overrides": {}} for name in ("id3", "c45", "cart")},
}


def hand_made(names, seed):
    """Groups, bands and a side for gaps, with dates and empty cells alone among them."""
    groups = names[3], [WORDS[:4], WORDS[4:5], WORDS[5:]]
    bands, dates = (names[0], [-0.2, 0.2]), (names[6], ["2024-02-27", "2024-03-03"])
    return [
        {(): (*groups, 1), (0,): bands, (2,): (*dates, 0)},
        {(): (names[2], []), (0,): (*bands, 1), (0, 1): groups},
        {(): (*bands, 2), (1,): (names[3], [WORDS[3:5]]), (2,): (names[0], [0.4], 0)},
    ][seed % 3]


def random_rows(rng, names, size, gaps, words):
    hidden = rng.normal(size=size)

    def near():
        return hidden + rng.normal(size=size)

    def pick(values):
        places = np.clip((near() + 3) / 6 * len(values), 0, len(values) - 1).astype(int)
        return pd.Series(values).take(places).reset_index(drop=True)

    columns = [
        near() / 3,
        pick([-np.inf, -1.7e308, -1e-310, 0.1, 0.1 + 2**-56, 1e22, np.inf]),
        pd.Series(near() * 3).round().astype("Int64"),
        pick(words).astype(object),
        pick(words[::-2]).astype(object),
        pick([True, False]).astype(object),
        pd.Timestamp("2024-02-29") + pd.to_timedelta((near() * 4).round() * 37, unit="h"),
    ]
    frame = pd.DataFrame(dict(zip(names, columns, strict=False)))
    return frame.mask(rng.random(frame.shape) < gaps), hidden


@pytest.fixture(params=SETTINGS)
def awkward(request):
    """Makes a model from a seed, with rows to try it on: gaps, unseen words, cells on its cuts."""

    def make(seed):
        rng, settings = np.random.default_rng(seed), SETTINGS[request.param]
        names = rng.permutation(NAMES).tolist()
        frame, hidden = random_rows(rng, names, 70, 0.1 * (seed % 2), WORDS)
        if "task" not in settings:
            classes = np.array(WORDS[: 2 + seed % 3])
            hidden = classes[(abs(hidden + 2) * len(classes) / 4).astype(int) % len(classes)]
        if "overrides" in settings:
            frame[names[3]] = pd.Categorical(frame[names[3]], WORDS)
            settings = settings | {"overrides": hand_made(names, seed)}
        model = dtviz.fit(frame.assign(target=hidden), "target", max_depth=3 + 4 * seed, **settings)

        rows, _ = random_rows(rng, names, 150, rng.random((150, 1)), [*WORDS, "unseen"])
        tree = model.tree
        on_cuts = []
        for tests in (tree.nodes[~tree.is_leaf], tree.surrogates):
            pairs = tests[["feature", "threshold"]][tests["feature"] < 2][:9].tolist()
            for feature, cut in pairs + [(0, -0.2), (0, 0.2)] * ("overrides" in settings):
                cells = [np.nextafter(cut, -np.inf), cut, np.nextafter(cut, np.inf)] * 3
                on_cuts.append(rows.sample(9, random_state=rng).assign(**{names[feature]: cells}))
        return model, pd.concat([frame, rows, *on_cuts], ignore_index=True)

    return make


def _edge_cases():
    """For each name, the training columns and some further rows."""
    day = pd.Timestamp("1969-12-31 23:59:59.250")
    many = [f"c{number}" for number in range(2000)]
    return {
        "one leaf": ({"a": [1.0, 2.0], "y": ["p", "p"]}, {"a": [np.nan]}),
        # The first class's ten shares of 0.05 add up to a hair less than a half.
        "tied classes": ({"a": list("abcdefghij") + ["z"] * 10, "y": [3] * 10 + [1] * 10}, {}),
        "empty branch": (
            {"a": pd.Categorical(list("uvv"), list("wuv")), "y": [True, False, False]},
            {"a": ["w", "unseen"]},
        ),
        "infinities": ({"a": [-np.inf, -1e308, 1e308, np.inf], "y": list("pqrs")}, {"a": [0.0]}),
        "huge integers": ({"a": [2**53, 2**53 + 2], "y": ["p", "q"]}, {"a": [2**53 + 1]}),
        "milliseconds": (
            {"a": day + pd.to_timedelta([0, 2, 1000, 1004], "ms"), "y": list("pqrs")},
            {"a": day + pd.to_timedelta([1, 500, 501, 502, 1001, 1002, 1003], "ms")},
        ),
        "numbered categories": (
            {"a": pd.Categorical([10, -2, 30]), "y": pd.Categorical([0.5, 1.5, 1e-7])},
            {"a": [4]},
        ),
        "2,000 categories": ({"a": many, "y": ["p", "q", "q", "p"] * 500}, {"a": ["unseen"]}),
        "130 classes": ({"a": many[:131], "y": [*many[:130], many[120]]}, {"a": ["unseen"]}),
    }


@pytest.fixture(params=list(product(_edge_cases(), ["id3", "cart"])), ids="-".join)
def edge_case(request):
    name, algorithm = request.param
    frame, more = map(pd.DataFrame, _edge_cases()[name])
    options = {"preset": "textbook", "task": "classification", "max_depth": 3}
    model = dtviz.fit(frame, "y", algorithm=algorithm, **options)
    cells = [*frame["a"][-140:], *more.get("a", ()), None]
    return model, pd.DataFrame({"a": pd.Series(cells, dtype=object)})


@pytest.fixture(scope="session")
def shaped():
    """Makes a model that would take long to grow, and rows for it, from its numbers of children.

    Each split cuts x0, x1 or x2, so that a row with n in all three ends in leaf number n.
    """

    def make(n_children, algorithm):
        frame = pd.DataFrame({"x0": [0, 1.0], "x1": 0.0, "x2": 0.0, "y": ["a", "b"]})
        small = dtviz.fit(frame, "y", algorithm=algorithm)
        nodes = np.zeros(len(n_children), small.tree.nodes.dtype)
        nodes["n_children"] = n_children
        nodes["first_child"] = 1 + np.cumsum(n_children) - n_children
        values = np.eye(2)[np.random.default_rng(0).integers(2, size=len(nodes))]
        tree = replace(small.tree, nodes=nodes, values=values).in_level_order()
        nodes = tree.nodes
        tree.values[:] = np.stack([tree.sum_over_leaves(v) for v in tree.values.T], axis=1)
        nodes["weight"] = nodes["size"] = tree.values.sum(axis=1)
        nodes["strict"], nodes["gap_branch"] = algorithm == "cart", -1
        nodes["errors"] = tree.values.min(axis=1)
        nodes["share"] = nodes["weight"] / nodes["weight"][nodes["parent"]]
        lowest = np.zeros(len(nodes))
        for level in tree.levels:
            inner = np.flatnonzero(nodes["n_children"][level]) + level.start
            first = nodes["first_child"][inner]
            lowest[first], lowest[first + 1] = lowest[inner], lowest[inner] + nodes["weight"][first]
            nodes["threshold"][inner] = lowest[first + 1] - 0.5
        nodes["below"], nodes["above"] = nodes["threshold"] - 0.5, nodes["threshold"] + 0.5
        nodes["feature"] = nodes["depth"] % 3
        cells = np.linspace(0, tree.n_leaves - 1, 12).round()
        rows = pd.DataFrame(dict.fromkeys(small.features, cells))
        return dtviz.Model(tree, small.options), rows.mask(np.tri(12, 3, -8, bool)[:, ::-1])

    return make


@pytest.fixture(scope="session")
def damage():
    """Gives copies of a JSON text, each with one entry somewhere changed or removed."""
    wrong = [None, True, -1, 0, 1, 2, 7, 2**31 - 1, 10**30, 0.5, 1e308, "", "inf", "date", [], {}]
    wrong += [[0], [[]], {"date": 1}, {"decimal": "sNaN"}, {"period": [1, []]}]

    def copies(text, count):
        rng = random.Random(0)
        for _ in range(count):
            content = entry = json.loads(text)
            while entry is content or (
                entry and isinstance(entry, dict | list) and rng.random() < 0.9
            ):
                holder = entry
                key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
                entry = holder[key]
            holder[key] = rng.choice(wrong)
            if rng.random() < 0.1:
                del holder[key]
            yield json.dumps(content).encode()

    return copies
