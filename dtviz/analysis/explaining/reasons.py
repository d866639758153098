"""Puts the recorded reasons into sentences: why a feature won or lost, why growth stopped."""

import numpy as np

from dtviz.analysis.evaluating.metrics import losses
from dtviz.analysis.explaining.explanation import Explanation
from dtviz.analysis.explaining.measures import (
    Measure,
    RankedFeature,
    algorithms_choice,
    gain_text,
    own_measure,
    ranking,
)
from dtviz.dataset.weights import weighted_sum
from dtviz.i18n import Message, sentences
from dtviz.learn.fitting import Fit, Origin
from dtviz.tree.node import Node
from dtviz.tree.numbers import amount, in_unit, percent, told_apart
from dtviz.tree.routing import predict
from dtviz.tree.splits import UNKNOWN

_BARRED = ("below_average", "too_few_rows", "penalty", "chance")
_MOST_NAMED = 5


def verdict(why: Explanation) -> Message:
    """Why the node is split as it is, or is a leaf."""
    main = why_leaf(why.fit, why.node) if why.node.is_leaf else _why_won(why)
    return sentences(main, Message("why.moved") if why.moved else None, _other_rows(why))


def _other_rows(why: Explanation) -> Message | None:
    if not (why.fit.origin and "other_rows" in why.fit.origin.causes):
        return None
    rows = why.as_grown.weight
    return Message("imported.scored_on", rows=amount(rows)) if rows else Message("imported.no_row")


def why_lost(why: Explanation, feature: str) -> Message:
    """A few words, to follow the feature's name."""
    one = why.scores()[feature]
    gain, average = told_apart([one.gain, why.average_gain or 0.0])
    penalty = gain_text(why, one.penalty)
    code = one.reason + "_after_penalty" * (one.reason == "below_average" and one.penalty > 0)
    return Message(f"why.lost.{code}", gain=gain, average=average, penalty=penalty)


def under_other_measure(why: Explanation, measure: Measure) -> Message | None:
    """What a measure that the fit does not use would have picked."""
    best = next(iter(ranking(why, measure, usual=True).values()))
    if measure == own_measure(why.fit) or best.score <= 0:
        return None
    return Message(
        "why.other_agrees" if best.chosen and not why.node.by_hand else "why.other_differs",
        measure=measure.word,
        feature=with_cut(best) if why.node.by_hand else best.name,
        score=best.text,
        algorithm=why.fit.options.title_of(why.fit.tree),
        own=own_measure(why.fit).word,
    )


def with_cut(one: RankedFeature) -> Message | str:
    return Message("why.at_cut", feature=one.name, cut=one.cut) if one.cut else one.name


def _why_by_hand(why: Explanation, own: RankedFeature) -> Message:
    facts = {"feature": with_cut(own), "measure": _measure_word(why.fit), "score": own.text}
    if (usual := algorithms_choice(why)) is None:
        return Message("why.by_hand_alone", **facts)
    rival = with_cut(usual)
    if usual.name == own.name:
        given, best = why.split_table(own.name), why.try_out(own.name)
        if given and best and np.array_equal(given.row_branches, best.row_branches):
            return Message("why.by_hand_same", **facts)
        if usual.cut in ("", own.cut):
            rival = Message("why.split_otherwise", feature=own.name)
    return Message("why.by_hand_over", rival=rival, rival_score=usual.text, **facts)


def weighting_note(fit: Fit) -> Message | None:
    """That the figures are not those of plain counts of rows."""
    name = None if fit.dataset.weights is None else fit.dataset.roles.get("weight")
    weights = Message("why.weights", name=name) if name else None
    costs = None if fit.grown.costs is None else Message("why.costs")
    return sentences(weights, costs) if weights or costs else None


def _measure_word(fit: Fit) -> Message:
    word = own_measure(fit).word
    return Message("why.penalised", measure=word) if fit.config.split_penalty else word


def _why_won(why: Explanation) -> Message:
    ranked = ranking(why)
    winner = ranked.pop(str(why.node.feature))
    facts = {"feature": winner.name, "measure": _measure_word(why.fit), "score": winner.text}
    rivals = ranked.values()
    if why.fit.origin:
        return _why_imported(why, why.fit.origin, winner, list(rivals))
    if why.node.by_hand:
        return _why_by_hand(why, winner)

    barred = next((r for r in rivals if r.reason in _BARRED and r.score > winner.score), None)
    second = next((r for r in rivals if r.reason not in (*_BARRED, "constant")), None)
    if tied := [one.name for one in rivals if one.tied]:
        named = tied if len(tied) <= _MOST_NAMED else [*tied[:_MOST_NAMED], "…"]
        main = Message("why.won_tie", rivals=named, **facts)
    elif second is None:
        main = Message("why.won_alone", **facts)
    else:
        code = "why.won_among" if barred else "why.won"
        if why.criterion == "variance" and not barred:
            code = "why.explains_beyond_chance" if winner.penalty else "why.explains"
        main = Message(code, rival=second.name, rival_score=second.text, **facts)
    if barred is None:
        return main
    reason = why_lost(why, barred.name)
    higher = Message("why.higher_but_barred", feature=barred.name, score=barred.text, reason=reason)
    return sentences(main, higher)


def _why_imported(
    why: Explanation, origin: Origin, own: RankedFeature, rivals: list[RankedFeature]
) -> Message:
    facts = {"feature": own.name, "measure": own_measure(why.fit).word, "score": own.text}
    if not why.as_grown.weight:
        return Message("imported.split", feature=own.name)
    if own.reason == "chosen":
        if tied := [one.name for one in rivals if one.tied]:
            return Message("imported.won_tie", rivals=tied[:_MOST_NAMED], **facts)
        if second := next((r for r in rivals if r.reason not in (*_BARRED, "constant")), None):
            return Message("why.won", rival=second.name, rival_score=second.text, **facts)
        return Message("why.won_alone", **facts)
    gains = why.best_gains()
    best = why.fit.tree.schema.names[int(gains.argmax())]
    facts["score"], better = told_apart([own.gain, float(gains.max())])
    codes, encoding = list(origin.causes), origin.of_features.get(best)
    # A few imputed cells seldom decide, so they are named only if nothing else can be.
    codes += [encoding] if encoding and (encoding != "imputed" or not codes) else []
    codes = codes or ["rounding"]
    causes = [Message(f"imported.cause.{code}", feature=best) for code in codes]
    return sentences(
        Message("imported.not_best", **facts),
        Message(
            f"imported.better_{'split' if best == own.name else 'feature'}",
            rival=best,
            score=better,
        ),
        Message(f"imported.likely_{'causes' if causes[1:] else 'cause'}", causes=causes),
    )


def why_leaf(fit: Fit, leaf: Node) -> Message:
    options, record, stop = fit.options, leaf.record, leaf.stop
    regression = leaf.tree.schema.task == "regression"
    replaced = int(fit.grown.leaves_below[record["origin"]])
    figures = [float(record[field]) for field in ("as_leaf", "as_subtree")]
    if stop == "holdout_pruned" and fit.held_out:
        kind = "before" if options.prune == "holdout-pre" else "after"
        as_leaf, as_subtree = (held_out_score(fit, record[f]) for f in ("as_leaf", "as_subtree"))
        return Message(
            f"why.leaf.holdout_{kind}", leaves=replaced, as_leaf=as_leaf, as_subtree=as_subtree
        )
    if stop == "pure" and regression:
        stop = "same_value"
    if stop in ("pure", "empty") and record["errors"] > 1e-6:
        stop = "raised_into"
    by_gain = stop == "max_leaves" and options.preset == "tuned"
    cost = "squares" if regression else "impurity" if by_gain else options.cost
    # A sum of squares may have a dozen digits, so it is given as a share of the root's.
    total = float(leaf.tree.nodes["errors"][0]) if regression else 0.0
    texts = [percent(figure / total, 2) if total else amount(figure) for figure in figures]
    return Message(
        f"why.leaf.{stop}",
        leaves=replaced,
        as_leaf=texts[0],
        as_subtree=texts[1],
        cost=Message(f"why.cost.{cost}"),
        depth=options.max_depth,
        most=options.leaves or options.max_leaves,
        rows=amount(float(record["size"])),
        size=fit.tree.n_leaves,
        budget=fit.config.max_leaves,
        least=max(options.min_samples_split or 0, 2 * (options.min_samples_leaf or 0)),
        min_gain=options.min_gain or 0.0,
        feature=Node(fit.grown, int(record["origin"])).feature or "",
    )


def held_out_score(fit: Fit, loss: float) -> Message:
    """The accuracy or error on the rows held out for pruning, from their total loss."""
    held_out, costs = fit.held_out or fit.dataset, fit.tree.costs
    rows, weight = held_out.n_cases, float(held_out.weights_with(costs).sum())
    if fit.tree.schema.task == "regression":
        rmse, form = (max(loss, 0) / weight) ** 0.5, fit.tree.schema.target.format
        return Message("why.held_out_error", rmse=in_unit(rmse, fit.tree.spread / 10, form))
    if held_out.weights is not None or costs is not None:
        return Message("why.held_out_weighted", share=percent(1 - loss / weight, 1))
    right = round(rows - loss)
    return Message("why.held_out_accuracy", share=percent(right / rows, 1), right=right, rows=rows)


def pruning_score(fit: Fit) -> Message | None:
    """How the tree does on the rows that were held out to prune it."""
    if not (rows := fit.held_out):
        return None
    each = losses(rows.y, predict(fit.tree, rows.x), rows.schema.task)
    return held_out_score(fit, weighted_sum(each, rows.weights_with(fit.tree.costs)))


def where_missing_went(why: Explanation) -> Message | None:
    """For a split that met rows without its value."""
    node = why.node
    if node.feature is None or why.scores()[node.feature].known_share >= 1:
        return None
    split = why.split_table(node.feature)
    if split is None or not (split.row_branches == UNKNOWN).any():
        return None
    facts = {"rows": amount(split.missing_rows), "feature": node.feature}
    if not node.tree.fractional:
        stand_ins = [
            Message("why.surrogate", rule=s.branches[0].message(4), agreement=percent(s.agreement))
            for s in node.surrogates
        ]
        first = node.branches[0].message(4)
        code = "why.missing_surrogates" if stand_ins else "why.missing_larger"
        return Message(code, surrogates=stand_ins, first=first, **facts)
    children = sorted(node.children, key=lambda child: -child.record["share"])[:_MOST_NAMED]
    shares = [
        Message("why.share", share=percent(child.record["share"]), branch=condition.edge())
        for child in children
        if child.record["share"] and (condition := child.condition)
    ]
    return Message("why.missing_shares", shares=shares, **facts)
