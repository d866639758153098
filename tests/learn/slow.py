"""ID3, textbook C4.5 and CART in the most obvious way: the yardstick for the real grower.

It is also the shortest way to learn the algorithms. Read ``impurity``, ``gain`` and ``split_info``,
then ``Slow.grow`` and ``Slow.choose``. The parts that only CART has can wait.

A row is a dictionary of its cells (None if missing), with its target under "y" and its weight
under "w". Every candidate split is made in full and measured from scratch.
"""

import math
from collections import Counter
from dataclasses import dataclass, field
from itertools import combinations, pairwise

import pandas as pd


@dataclass
class SlowSplit:
    feature: str
    threshold: float | None = None
    groups: list | None = None  # the categories of each branch
    flipped: bool = False
    score: float = 0.0  # the gain, or a surrogate's agreement

    def branch(self, row):
        if (cell := row[self.feature]) is None:
            return None
        if self.groups is None:
            return int(cell > self.threshold) ^ self.flipped
        return next((number for number, group in enumerate(self.groups) if cell in group), None)

    def parts(self, rows):
        count = len(self.groups) if self.groups else 2
        return [[row for row in rows if self.branch(row) == number] for number in range(count)]


@dataclass
class SlowNode:
    rows: list
    split: SlowSplit | None = None
    surrogates: list = field(default_factory=list)
    children: list = field(default_factory=list)


def records(frame):
    cells = frame.astype(object).where(frame.notna(), None)
    return [{"w": 1.0, **row} for row in cells.to_dict("records")]


def weight(rows):
    return sum(row["w"] for row in rows)


def entropy(amounts):
    total = sum(amounts)
    return -sum(part / total * math.log2(part / total) for part in amounts if part > 0)


def class_weights(rows):
    totals = Counter()
    for row in rows:
        totals[row["y"]] += row["w"]
    return totals


def impurity(rows, criterion):
    if not rows:
        return 0.0
    if criterion == "variance":
        mean = sum(row["w"] * row["y"] for row in rows) / weight(rows)
        return sum(row["w"] * (row["y"] - mean) ** 2 for row in rows) / weight(rows)
    amounts = list(class_weights(rows).values())
    if criterion == "entropy":
        return entropy(amounts)
    return 1 - sum((part / sum(amounts)) ** 2 for part in amounts)


def gain(split, rows, criterion):
    """The fall in impurity among the rows that have a value, times their share."""
    parts = split.parts(rows)
    known = [row for part in parts for row in part]
    after = sum(weight(part) * impurity(part, criterion) for part in parts)
    return (weight(known) * impurity(known, criterion) - after) / weight(rows)


def split_info(split, rows):
    """The entropy of the branch sizes, with the missing rows as one more branch."""
    missing = [row for row in rows if row[split.feature] is None]
    return entropy([weight(part) for part in (*split.parts(rows), missing)])


def first_best(items, score, tolerance):
    top = max(map(score, items), default=0)
    return next((item for item in items if score(item) >= top - tolerance), None)


class Slow:
    def __init__(
        self,
        frame,
        algorithm,
        *,
        criterion=None,
        max_depth=math.inf,
        min_samples_split=0,
        min_samples_leaf=0,
        min_gain=None,
        average_gain=False,
        max_surrogates=5,
    ):
        self.frame, self.algorithm, self.cart = frame, algorithm, algorithm == "cart"
        self.features = [name for name in frame.columns if name != "y"]
        self.categories = {
            name: list(cells.cat.categories)
            for name, cells in frame.items()
            if isinstance(cells.dtype, pd.CategoricalDtype)
        }
        self.classes = self.categories.get("y")
        usual = "variance" if not self.classes else "gini" if self.cart else "entropy"
        self.criterion, self.max_depth = criterion or usual, max_depth
        self.min_split, self.min_leaf = min_samples_split, min_samples_leaf
        self.min_gain = min_gain if min_gain is not None or self.cart else 1e-6
        self.average_gain, self.max_surrogates = average_gain, max_surrogates

    def tree(self):
        rows = records(self.frame)
        if self.cart:
            rows = [row for row in rows if any(row[name] is not None for name in self.features)]
        return self.grow(rows, 0)

    def grow(self, rows, depth):
        """Stop, or else choose a split, divide the rows, and grow each branch."""
        pure = len({row["y"] for row in rows}) < 2
        if pure or depth >= self.max_depth or weight(rows) < self.min_split - 1e-9:
            return SlowNode(rows)
        if not (split := self.choose(rows)):
            return SlowNode(rows)
        node, parts = SlowNode(rows, split), split.parts(rows)
        sizes = [weight(part) for part in parts]
        if self.cart:
            node.surrogates = self.surrogates(split, rows)
        for row in rows:
            if split.branch(row) is not None:
                continue
            if self.cart:  # the first surrogate that can place the row, or the larger branch
                answers = [surrogate.branch(row) for surrogate in node.surrogates]
                answers.append(int(sizes[1] > sizes[0]))
                parts[next(answer for answer in answers if answer is not None)].append(row)
                continue
            for part, size in zip(parts, sizes, strict=True):  # a fraction down every branch
                if size:
                    part.append({**row, "w": row["w"] * size / sum(sizes)})
        node.children = [self.grow(part, depth + 1) for part in parts]
        return node

    def tolerance(self, rows):
        return 1e-9 * (impurity(rows, self.criterion) if self.cart else 1)

    def choose(self, rows):
        """The highest gain wins; for C4.5, the highest gain ratio."""
        tolerance = self.tolerance(rows)
        rivals = [best for name in self.features if (best := self.best_on(name, rows))]
        if self.average_gain and rivals:
            average = sum(rival.score for rival in rivals) / len(rivals)
            rivals = [rival for rival in rivals if rival.score >= average - 1e-9]
        top = max((rival.score for rival in rivals), default=0)
        if self.min_gain != 0 and (top <= tolerance or top < (self.min_gain or 0)):
            return None
        if self.algorithm == "c45" and top > tolerance:
            rivals = [rival for rival in rivals if rival.score > tolerance]
            return first_best(rivals, lambda q: q.score / split_info(q, rows), tolerance)
        return first_best(rivals, lambda split: split.score, tolerance)

    def best_on(self, feature, rows):
        allowed = []
        for split in self.splits(feature, rows):
            if all(weight(part) >= self.min_leaf - 1e-9 for part in split.parts(rows) if part):
                split.score = gain(split, rows, self.criterion)
                allowed.append(split)
        return first_best(allowed, lambda split: split.score, self.tolerance(rows))

    def splits(self, feature, rows):
        present = {row[feature] for row in rows} - {None}
        if feature not in self.categories:
            return [SlowSplit(feature, (a + b) / 2) for a, b in pairwise(sorted(present))]
        if len(present) < 2:
            return []
        if not self.cart:
            return [SlowSplit(feature, groups=[[name] for name in self.categories[feature]])]
        present = [name for name in self.categories[feature] if name in present]
        splits = []
        for group in self.groupings(feature, present, rows):
            groups = [[n for n in present if (n in group) == side] for side in (False, True)]
            groups.sort(key=lambda names: self.mean([r for r in rows if r[feature] in names]))
            splits.append(SlowSplit(feature, groups=groups))
        return splits

    def groupings(self, feature, present, rows):
        if len(self.classes or ()) > 2:
            grays = [step ^ (step >> 1) for step in range(1, 2 ** (len(present) - 1))]
            return [[n for bit, n in enumerate(present) if gray >> bit & 1] for gray in grays]
        sign = -1 if self.classes else 1
        order = sorted(
            present, key=lambda n: sign * self.mean([r for r in rows if r[feature] == n])
        )
        return [order[:count] for count in range(1, len(order))]

    def mean(self, rows):
        targets = [self.classes.index(row["y"]) if self.classes else row["y"] for row in rows]
        return round(sum(targets) / len(targets), 11)

    def surrogates(self, primary, rows):
        parts = primary.parts(rows)
        placed, found = parts[0] + parts[1], []
        for feature in self.features:
            if feature != primary.feature:
                possible = self.possible_surrogates(feature, primary, rows)
                for surrogate in possible:
                    agree = sum(surrogate.branch(row) == primary.branch(row) for row in placed)
                    surrogate.score = agree / len(placed)
                found.append(max(possible, key=lambda split: split.score, default=None))
        useful = [q for q in found if q and q.score > max(map(len, parts)) / len(placed)]
        return sorted(useful, key=lambda split: -split.score)[: self.max_surrogates]

    def possible_surrogates(self, feature, primary, rows):
        both = [row for row in rows if row[feature] is not None and primary.branch(row) is not None]
        if feature not in self.categories:
            return [
                SlowSplit(feature, cut.threshold, flipped=flipped)
                for cut in self.splits(feature, rows)
                if min(map(len, cut.parts(both))) >= 2
                for flipped in (False, True)
            ]
        means = [self.mean(part) for part in primary.parts(rows)]
        overall, groups = [len(part) for part in primary.parts(both)], [[], []]
        for name in self.categories[feature]:
            votes = [len(part) for part in primary.parts([r for r in both if r[feature] == name])]
            if sum(votes):
                first, second = zip(votes, overall, means, strict=True)
                groups[second >= first].append(name)
        split = SlowSplit(feature, groups=groups)
        agree = sum(split.branch(row) == primary.branch(row) for row in both)
        return [split] if 2 <= agree <= len(both) - 2 else []


def subsets(names):
    return (set(some) for size in range(1, len(names)) for some in combinations(names, size))


def best_grouping_gain(feature, rows, criterion):
    """Over every way to part the categories in two."""
    names = sorted({row[feature] for row in rows} - {None})
    splits = [SlowSplit(feature, groups=[group, set(names) - group]) for group in subsets(names)]
    return max(gain(split, rows, criterion) for split in splits)
