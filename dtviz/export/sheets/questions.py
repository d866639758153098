"""The question sheet: the table, the rules, the questions, and room for the answers."""

from collections.abc import Iterator, Sequence

from dtviz.export.sheets.formats import Html
from dtviz.export.sheets.sheet import (
    Sheet,
    formulas,
    refusal,
    rows_table,
    rules,
    title,
    validation_table,
)
from dtviz.i18n import Message, sentences


def to_questions(sheets: Sequence[Sheet], language: str = "en") -> str:
    """One HTML file, in which each sheet starts a new page."""
    out = Html(language)
    name = Message("sheet.questions_title", **sheets[0].facts)
    return out.page(name, [list(_blocks(out, sheet)) for sheet in sheets])


def _blocks(out: Html, sheet: Sheet) -> Iterator[str]:
    if error := refusal(fit := sheet.fit):
        raise error
    yield from title(out, sheet, "sheet.questions_title")
    yield out.paragraph(out.say("sheet.name_and_date"))
    task = Message("sheet.task", **sheet.facts)
    yield out.paragraph(out.say(sentences(sheet.story, task)))
    tables = [rows_table(out, fit.dataset)]
    if fit.held_out:
        tables.append(validation_table(out, fit.held_out))
    stated = [
        out.paragraph(out.bold(out.say("sheet.rules"))),
        out.bullets(list(map(out.say, rules(sheet)))),
        out.paragraph(out.bold(out.say("sheet.formulas"))),
        formulas(out, sheet),
    ]
    yield out.beside("".join(tables), "".join(stated))

    codes = ["impurity", "root", "grow"] + ["other_root"] * sheet.compares_roots
    codes += [str(fit.options.prune)] if fit.held_out else []
    asked = [out.say(f"sheet.ask.{code}", **sheet.facts) for code in codes]
    yield out.together(out.heading(out.say("sheet.questions")), out.numbered(asked))
    yield out.together(out.beside(_blank_scores(out, sheet), out.space()))


def _blank_scores(out: Html, sheet: Sheet) -> str:
    criterion = sheet.fit.options.criterion
    codes = [f"sheet.after.{criterion}", f"working.gain.{criterion}"]
    if sheet.compares_roots or sheet.measure.name == "gain_ratio":
        codes = [codes[1], "working.split_info", "working.gain_ratio"]
    rows = [[out.text(name), *[""] * len(codes)] for name in sheet.fit.tree.schema.names]
    return out.table([out.say("sheet.at_root"), *map(out.say, codes)], rows, "blank")
