"""Held-out scores in words and as a table."""

import math

from dtviz.analysis.evaluating.comparison import Comparison
from dtviz.analysis.evaluating.evaluation import Evaluation
from dtviz.dataset.cells import label
from dtviz.i18n import Message, translate
from dtviz.tree.numbers import percent, quantity


def held_out_sentence(evaluation: Evaluation) -> Message:
    """The main score against the baseline."""
    metric, classes = evaluation.headline, evaluation.rows.schema.classes
    guess = evaluation.guess
    return Message(
        f"score.line.{metric}",
        how=Message(f"score.how.{evaluation.method}", folds=evaluation.n_groups),
        value=evaluation.score_text(metric, evaluation.scores[metric]),
        baseline=evaluation.score_text(metric, evaluation.baseline),
        guess=label(classes[int(guess)]) if classes else quantity(guess, evaluation.baseline),
        name=label(classes[evaluation.tree.schema.positive or 0]) if classes else "",
        share=percent(evaluation.scores.get("auc", 0)),
    )


def rare_class_sentence(evaluation: Evaluation) -> Message | None:
    """How many rows of the class of interest the tree's answers find, where that matters."""
    code = evaluation.tree.schema.positive
    if code is None or evaluation.headline == "accuracy" or evaluation.method == "leave_one_out":
        return None
    table, name = evaluation.confusion, evaluation.rows.schema.class_names[code]
    rows, called, right = table[code].sum(), table[:, code].sum(), table[code, code]
    if not rows:
        return None
    if not called:
        return Message("score.rare_never", name=name, rows=round(rows))
    found, sure = percent(right / rows), percent(right / called)
    return Message("score.rare", name=name, rows=round(rows), found=found, sure=sure)


def method_sentence(evaluation: Evaluation) -> Message:
    rows = evaluation.rows.n_cases
    return Message(f"score.method.{evaluation.method}", folds=evaluation.n_groups, rows=rows)


def scoreboard(comparison: Comparison, language: str = "en") -> tuple[list[str], list[list[str]]]:
    """The header and the rows, as plain text. The last row is the baseline."""
    evaluation = next(iter(comparison.contenders.values())).evaluation
    metrics, headline = list(evaluation.scores), evaluation.plain_metric
    columns = [*metrics, f"training_{headline}", "leaves", "depth", "seconds"]
    rows = []
    for name, scores in comparison.scores.to_dict("index").items():
        title = Message("score.name", name=comparison.contenders[str(name)].title)
        cells = [title.text(language)]
        for metric in metrics:
            cells.append(evaluation.score_text(metric, scores[metric]))
            if math.isfinite(spread := scores[f"{metric}_spread"]):
                cells[-1] += " ± " + evaluation.score_text(metric, spread)
        cells.append(evaluation.score_text(headline, scores[f"training_{headline}"]))
        seconds = scores["seconds"]
        took = f"{seconds:.1f} s" if seconds >= 1 else f"{max(seconds * 1000, 1):.0f} ms"
        took = "–" if math.isnan(seconds) else took
        rows.append([*cells, f"{scores['leaves']:,}", str(scores["depth"]), took])
    baselines = {name: evaluation.score_text(name, v) for name, v in evaluation.baselines.items()}
    title_code = f"score.baseline.{'cost' if 'cost' in baselines else headline}"
    rows.append([translate(language, title_code), *(baselines.get(name, "") for name in columns)])
    return ["", *(translate(language, f"score.column.{name}") for name in columns)], rows
