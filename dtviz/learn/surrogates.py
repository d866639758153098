"""Surrogate splits: splits on other features that send most rows the same way as the node's own.

CART follows the best of them when a value is missing (Breiman et al. 1984, section 5.3). Each row
that the node's split can place votes with its weight: for the first branch, or against it.
"""

from typing import NamedTuple

from dtviz.kernels import Floats, Ints, Longs, Record, Records, inline_kernel, kernel, loop
from dtviz.learn.cuts import cut_to_groups, is_cut_like_a_number
from dtviz.learn.engine.buffers import Context, Data, NodeRows, Output
from dtviz.learn.engine.sorted_feature import cases_of, span, value_at
from dtviz.learn.engine.sorting import RANK, ROW, count_known, run_end
from dtviz.learn.thresholds import midpoint
from dtviz.tree.splits import GROUPS, ONE_CUT, UNKNOWN, add_entry, start_split


class _Votes(NamedTuple):
    of_row: Floats  # its weight if it takes the first branch, minus that if the second, else 0
    total: float  # the weight of the rows that vote
    lead: float  # of the first branch over the second
    on_tie: int  # where all else ties, rpart takes the branch with the higher mean target
    tolerance: float


@inline_kernel
def find_surrogates(node: Record, rows: NodeRows, context: Context, out: Output) -> None:
    """Stores the best few that do better than sending every row to the larger branch."""
    data, buffers, tally = context.data, context.buffers, out.tallies[0]
    votes, found = (
        _count_votes(buffers.branches[: len(rows.ids)], rows, buffers.votes),
        buffers.surrogates,
    )
    for index in range(len(found)):
        start_split(found[index], index, ONE_CUT, 0)
        found[index]["agreement"], found[index]["flipped"] = 0.0, False
        if index == node["feature"]:
            continue
        if is_cut_like_a_number(index, context):
            _best_cut(rows.lists[span(index, rows)], found[index], rows, votes, data)
        else:
            _follow_majorities(
                rows.lists[span(index, rows)], found[index], rows, votes, data, out.entries[:0]
            )

    node["first_surrogate"], node["n_surrogates"] = tally["surrogates"], 0
    for _ in range(context.config.max_surrogates):
        best = 0
        for index in range(len(found)):
            if found[index]["agreement"] > found[best]["agreement"] + votes.tolerance:
                best = index
        if found[best]["agreement"] <= (votes.total + abs(votes.lead)) / 2 + votes.tolerance:
            break
        out.surrogates[tally["surrogates"]] = found[best]
        kept, found[best]["agreement"] = out.surrogates[tally["surrogates"]], 0.0
        kept["first_entry"], kept["strict"] = tally["entries"], True
        if not is_cut_like_a_number(best, context):
            _follow_majorities(rows.lists[span(best, rows)], kept, rows, votes, data, out.entries)
        elif data.features[best]["n_categories"]:
            cut_to_groups(kept, data.features[best]["n_categories"], out.entries)
        kept["agreement"] /= votes.total
        tally["entries"] += kept["n_entries"]
        tally["surrogates"] += 1
        node["n_surrogates"] += 1


@loop
def _count_votes(branches: Ints, rows: NodeRows, votes: Floats) -> _Votes:
    total = lead = targets = lead_targets = 0.0
    for row in range(len(rows.ids)):
        vote = 0.0 if branches[row] == UNKNOWN else rows.weights[row] * (1 - 2 * branches[row])
        votes[row], total, lead = vote, total + abs(vote), lead + vote
        targets += abs(vote) * (rows.targets[row] - rows.targets[0])
        lead_targets += vote * (rows.targets[row] - rows.targets[0])
    return _Votes(votes, total, lead, int(lead_targets * total < targets * lead), 1e-11 * total)


@kernel
def _with_a_value(column: Longs, votes: _Votes) -> tuple[Longs, float, float]:
    """The rows that have a value of this feature, the weight of their votes, and the lead."""
    n_known, total, lead = count_known(column), votes.total, votes.lead
    for place in range(n_known, len(column)):
        vote = votes.of_row[column[place] & ROW]
        total, lead = total - abs(vote), lead - vote
    return column[:n_known], total, lead


@loop
def _best_cut(whole: Longs, surrogate: Record, rows: NodeRows, votes: _Votes, data: Data) -> None:
    """With m the votes below a cut less those above it, (total + |m|) / 2 can agree."""
    column, total, lead = _with_a_value(whole, votes)
    first, last, cases = 0, len(column), 0.0
    while first < last and cases < 2:  # each side needs two rows that vote
        row, first = column[first] & ROW, first + 1
        cases += cases_of(row, rows.ids, data.counts) if votes.of_row[row] else 0.0
    cases = 0.0
    while last >= first and last > 0 and cases < 2:
        row, last = column[last - 1] & ROW, last - 1
        cases += cases_of(row, rows.ids, data.counts) if votes.of_row[row] else 0.0

    best, cut, below = abs(lead), 0, 0.0
    for place in range(last):
        below += votes.of_row[column[place] & ROW]
        margin = 2 * below - lead
        if (
            abs(margin) > best + votes.tolerance
            and place + 1 >= first
            and column[place] >> RANK != column[place + 1] >> RANK
        ):
            best, cut, surrogate["flipped"] = abs(margin), place + 1, margin < 0
    if cut:
        cells = data.x[surrogate["feature"]]
        surrogate["agreement"] = (total + best) / 2
        surrogate["below"] = value_at(column, cut - 1, rows.ids, cells)
        surrogate["above"] = value_at(column, cut, rows.ids, cells)
        surrogate["threshold"] = midpoint(surrogate["below"], surrogate["above"], True)


@loop
def _follow_majorities(
    whole: Longs, surrogate: Record, rows: NodeRows, votes: _Votes, data: Data, entries: Records
) -> None:
    """Each category goes the way that most of its rows go. Stores that, if given ``entries``."""
    column, total, lead = _with_a_value(whole, votes)
    on_tie = votes.on_tie if abs(lead) <= votes.tolerance else int(lead < 0)
    surrogate["form"], start = GROUPS, 0
    margins = agreeing = disagreeing = 0.0
    while start < len(column):
        end, margin, for_first, for_second = run_end(column, start), 0.0, 0.0, 0.0
        for place in range(start, end):
            vote = votes.of_row[column[place] & ROW]
            cases = cases_of(column[place] & ROW, rows.ids, data.counts)
            margin += vote
            for_first += cases * (vote > 0)
            for_second += cases * (vote < 0)
        branch = on_tie if abs(margin) <= votes.tolerance else int(margin < 0)
        margins += abs(margin)
        agreeing += for_second if branch else for_first
        disagreeing += for_first if branch else for_second
        if len(entries) and for_first + for_second:
            code = value_at(column, start, rows.ids, data.x[surrogate["feature"]])
            add_entry(surrogate, code, branch, entries)
        start = end
    # rpart asks for two rows of each kind, and so turns down a perfect surrogate.
    surrogate["agreement"] = (total + margins) / 2 if min(agreeing, disagreeing) >= 2 else 0.0
