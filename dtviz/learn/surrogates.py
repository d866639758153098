"""CART's answer to a missing cell: tests on other features that best mimic the split.

Agreement is counted in rows, among those that the split itself can place.
"""

import math

from dtviz.kernels import Floats, Ints, Longs, Record, kernel
from dtviz.learn.config import GrowthConfig
from dtviz.learn.engine.buffers import Data, Output, Rows, Scratch
from dtviz.learn.engine.sorting import RANK, ROW, count_known, run_end
from dtviz.learn.thresholds import midpoint
from dtviz.tree.routing import UNKNOWN


@kernel
def find_surrogates(
    node: Record,
    rows: Rows,
    data: Data,
    config: GrowthConfig,
    scratch: Scratch,
    out: Output,
    tally: Record,
) -> None:
    """Stores the best few. ``scratch.branches`` holds the split's own branch for each row."""
    size, votes, surrogates = len(rows.ids), scratch.places, scratch.surrogates
    placed, lead, total, lead_total = 0, 0, 0.0, 0.0
    for row in range(size):  # a row votes +1 for the first branch and -1 for the second
        vote = 0 if scratch.branches[row] == UNKNOWN else 1 - 2 * int(scratch.branches[row])
        votes[row] = vote
        placed, lead = placed + abs(vote), lead + vote
        total += abs(vote) * (rows.targets[row] - rows.targets[0])
        lead_total += vote * (rows.targets[row] - rows.targets[0])
    # Where all else ties, rpart sends a category to the side of the higher mean target.
    last_resort = int(lead_total * placed < total * lead)
    larger_side = (placed + abs(lead)) // 2

    for feature in range(len(surrogates)):
        stand_in = surrogates[feature]
        stand_in["agreement"] = 0.0
        if feature != node["feature"]:
            _best_surrogate(
                stand_in, feature, placed, lead, last_resort, rows, data, config, votes, out, -1
            )

    node["surrogate_start"], node["surrogate_count"] = tally["surrogates"], 0
    for _ in range(config.max_surrogates):
        best = 0
        for feature in range(len(surrogates)):
            if surrogates[feature]["agreement"] > surrogates[best]["agreement"]:
                best = feature
        if surrogates[best]["agreement"] <= larger_side:
            break
        surrogates[best]["agreement"] = 0.0
        kept = out.surrogates[tally["surrogates"]]
        _best_surrogate(
            kept, best, placed, lead, last_resort, rows, data, config, votes, out, tally["groups"]
        )
        kept["agreement"] /= placed
        tally["groups"] += kept["group_count"]
        tally["surrogates"] += 1
        node["surrogate_count"] += 1


@kernel
def _best_surrogate(
    test: Record,
    feature: int,
    placed: int,
    lead: int,
    last_resort: int,
    rows: Rows,
    data: Data,
    config: GrowthConfig,
    votes: Ints,
    out: Output,
    store_at: int,
) -> None:
    """The best test on one feature. Its groups are stored unless ``store_at`` is negative."""
    whole = rows.lists[feature * len(rows.ids) : (feature + 1) * len(rows.ids)]
    column, cells = whole[: count_known(whole)], data.x[feature]
    for place in range(len(column), len(whole)):
        vote = int(votes[whole[place] & ROW])
        placed, lead = placed - abs(vote), lead - vote
    test["feature"], test["threshold"], test["flipped"] = feature, math.nan, False
    test["group_start"], test["group_count"], test["agreement"] = max(store_at, 0), 0, 0.0
    test["below"] = test["above"] = math.nan
    if placed < 4:
        return
    if data.n_categories[feature]:
        on_tie = last_resort if lead == 0 else int(lead < 0)
        agree = _follow_majorities(
            test, column, rows.ids, cells, votes, on_tie, out.groups, store_at
        )
        test["agreement"] = agree if 2 <= agree <= placed - 2 else 0
        return
    cut = _best_cut(test, column, votes, placed, lead)
    if cut > 0:
        test["below"] = cells[rows.ids[column[cut - 1] & ROW]]
        test["above"] = cells[rows.ids[column[cut] & ROW]]
        test["threshold"] = midpoint(test["below"], test["above"], config.strict)


@kernel
def _best_cut(test: Record, column: Longs, votes: Ints, placed: int, lead: int) -> int:
    """With m the votes below a cut less those above, (placed + |m|) / 2 rows can agree."""
    best, found, below, seen = abs(lead), 0, 0, 0
    for place in range(len(column) - 1):
        vote = int(votes[column[place] & ROW])
        below += vote
        seen += vote & 1
        margin = 2 * below - lead
        if (
            abs(margin) > best
            and 2 <= seen <= placed - 2
            and column[place] >> RANK != column[place + 1] >> RANK
        ):
            best, found, test["flipped"] = abs(margin), place + 1, margin < 0
    if found:
        test["agreement"] = (placed + best) // 2
    return found


@kernel
def _follow_majorities(
    test: Record,
    column: Longs,
    ids: Ints,
    cells: Floats,
    votes: Ints,
    on_tie: int,
    groups: Ints,
    store_at: int,
) -> int:
    agree, start = 0, 0
    while start < len(column):
        end, seen, lead = run_end(column, start), 0, 0
        for place in range(start, end):
            vote = int(votes[column[place] & ROW])
            seen, lead = seen + abs(vote), lead + vote
        agree += (seen + abs(lead)) // 2
        if seen and store_at >= 0:
            branch = on_tie if lead == 0 else int(lead < 0)
            category = int(cells[ids[column[start] & ROW]])
            groups[store_at + test["group_count"]] = 2 * category + branch
            test["group_count"] += 1
        start = end
    return agree
