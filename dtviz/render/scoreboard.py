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
    )


def rare_class_sentence(evaluation: Evaluation) -> Message | None:
    """Accuracy says little where always guessing the common class is mostly right."""
    if evaluation.rare_class is None:
        return None
    code, rows, called, right = evaluation.rare_class
    name = evaluation.rows.schema.class_names[code]
    if not called:
        return Message("score.rare_never", name=name, rows=rows)
    found, sure = percent(right / rows), percent(right / called)
    return Message("score.rare", name=name, rows=rows, found=found, sure=sure)


def method_sentence(evaluation: Evaluation) -> Message:
    rows = evaluation.rows.n_rows
    return Message(f"score.method.{evaluation.method}", folds=evaluation.n_groups, rows=rows)


def scoreboard(comparison: Comparison, language: str = "en") -> tuple[list[str], list[list[str]]]:
    """The header and the rows, as plain text. The last row is the baseline."""
    evaluation = next(iter(comparison.contenders.values())).evaluation
    metrics, headline = list(evaluation.scores), evaluation.headline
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
    baseline = evaluation.score_text(headline, evaluation.baseline)
    rows.append(
        [translate(language, f"score.baseline.{headline}"), baseline, *[""] * (len(columns) - 1)]
    )
    return ["", *(translate(language, f"score.column.{name}") for name in columns)], rows
