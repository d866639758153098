"""The ``dtviz`` command: starts the app, or fits, compares and predicts without it."""

import argparse
import io
import os
import re
import shlex
import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from dtviz import compiler
from dtviz.analysis.explaining.cautions import Caution
from dtviz.errors import DataError
from dtviz.exercises import command as exercise_command
from dtviz.files import write_atomically
from dtviz.i18n import LANGUAGES, Message
from dtviz.learn.options import SIZE_LIMITS, SPECS
from dtviz.learn.recipes import PRESETS, RECIPES
from dtviz.limits import limits
from dtviz.model import Model, fit, load
from dtviz.render.text_layout import columns_of
from dtviz.table.formats import FileOptions
from dtviz.table.matching import read_rows
from dtviz.table.reading import read_table
from dtviz.table.samples import SAMPLES, load_sample
from dtviz.table.table import Table
from dtviz.table.upload import Upload
lazy from dtviz.comparing import compare
lazy from dtviz.export import scored
lazy from dtviz.export.code.sql import sql_cautions, to_sql
lazy from dtviz.export.code.sql_dialects import DIALECTS
lazy from dtviz.export.sheets.solution import worked_solution
lazy from dtviz.export.text import dict_text
lazy from dtviz.render.scoreboard import method_sentence, scoreboard
lazy from dtviz.ui.launcher import launch

Arguments = argparse.Namespace

FORMATS: dict[str, Callable[[Model, Arguments], str]] = {
    "text": lambda model, given: model.to_text(given.language),
    "rules": lambda model, given: model.to_rules(given.language),
    "dict": lambda model, _: dict_text(model.tree),
    "dot": lambda model, given: model.to_dot(given.language),
    "svg": lambda model, given: model.to_svg(given.language),
    "html": lambda model, given: model.to_html(given.language),
    "page": lambda model, given: model.to_page(given.language),
    "markdown": lambda model, given: worked_solution(model.fitted, given.language),
    "questions": lambda model, given: model.questions(given.language),
    "solutions": lambda model, given: model.solutions(given.language),
    "sql": lambda model, given: to_sql(model.tree, given.dialect, given.cleaned),
    "python": lambda model, _: model.to_python(),
    "json": lambda model, _: model.to_json(),
}
_BY_SUFFIX = {"md": "markdown", "py": "python", "gv": "dot", "htm": "html"}
_OTHER_FORMATS = re.compile(
    "xls[xm]?|ods|parquet|feather|tsv|arff|sav|dta|docx|pptx|pdf|png|zip|gz"
)
_READING = ("sheet", "encoding", "separator", "header", "day_first")
_LIMITS = (*SIZE_LIMITS, "min_samples_split", "min_samples_leaf")
_CLASS_OPTIONS = ("positive", "costs")
_PARSING: dict[str, dict[str, Any]] = {
    "whole": {"type": int},
    "number": {"type": float},
    "validation": {"type": float},
    "choice": {},
    "switch": {"action": argparse.BooleanOptionalAction},
}
_OPTIONS = {name: _PARSING[spec.kind] for name, spec in SPECS.items() if spec.kind in _PARSING}


def main(arguments: Sequence[str] | None = None) -> int:
    given = _parser().parse_args(arguments)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8")  # a Windows code page may lack the table's letters
    try:
        compiler.announce.set(partial(compiler.print_once, language=given.language))
        limits()  # a setting that cannot be read is refused before any work
        _check_output(given)
        given.command(given)
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (DataError, OSError) as error:
        text = error.message.text(given.language) if isinstance(error, DataError) else error
        print(f"dtviz: {text}", file=sys.stderr)
        return 1
    return 0


def _launch(given: Arguments) -> None:
    launch(given.host, given.port, headless=given.headless)


def _check_output(given: Arguments) -> None:
    if (output := given.output) is None:
        return
    for name in (given.file, getattr(given, "model", None)):
        if (
            name
            and (read := Path(name).expanduser()).is_file()
            and output.exists()
            and output.samefile(read)
        ):
            raise DataError("export.onto_input", path=str(output))
    suffix = output.suffix.lower().lstrip(".")
    if suffix in ("png", "jpg", "jpeg", "pdf") and given.command is _fit:
        raise DataError("export.not_a_picture_format", suffix=suffix)
    is_tree = suffix in (*FORMATS, *_BY_SUFFIX) and suffix != "text"
    if _OTHER_FORMATS.fullmatch(suffix) or (suffix == "csv" if given.command is _fit else is_tree):
        code = "export.not_a_tree_format" if given.command is _fit else "export.not_csv"
        raise DataError(code, suffix=suffix)


def _fit(given: Arguments) -> None:
    options = _given(given, (*_OPTIONS, *_CLASS_OPTIONS))
    if options.get("prune") == "none":
        options["prune"] = None
    form = given.format or _format_of(given.output)
    model = fit(_table(given), algorithm=given.algorithm, preset=given.preset, **options)
    _tell([_with_remedy(caution) for caution in model.notices], given.language)
    if form == "sql" and not given.cleaned:
        _tell(sql_cautions(model.tree, given.dialect), given.language)
    _write(given, (FORMATS[form](model, given).rstrip("\n") + "\n").encode())


def _with_remedy(caution: Caution) -> Message:
    words = [f"--leave-out={shlex.quote(caution.leave_out)}"] if caution.leave_out else []
    for name, value in caution.options.items():
        flag = f"--{'no-' * (value is False)}{name.replace('_', '-')}"
        words.append(flag if isinstance(value, bool) else f"{flag} {value or 'none'}")
    facts = {"caution": caution, "remedy": caution.remedy, "arguments": " ".join(words)}
    return Message("caution.on_command", **facts)


def _given(given: Arguments, names: Sequence[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(given, name)) is not None}


def _costs(text: str) -> dict[str, float] | str:
    """``Yes=10,Maybe=2``, or ``balanced``."""
    pairs = re.findall(r"\s*(.+?)=([^=,]+)(?:,|$)", text)
    return {name: float(cost) for name, cost in pairs} if pairs else text


def _format_of(output: Path | None) -> str:
    suffix = output.suffix.lower().lstrip(".") if output else ""
    return _BY_SUFFIX.get(suffix, suffix if suffix in FORMATS else "text")


def _compare(given: Arguments) -> None:
    table, language = _table(given), given.language
    options = FileOptions(
        given.test_sheet, given.encoding, given.test_header, day_first=given.test_day_first
    )
    test = Upload.of(given.test, options) if given.test else None
    comparison = compare(
        table, preset=given.preset, test=test, **_given(given, (*_LIMITS, *_CLASS_OPTIONS))
    )
    _tell([*comparison.notices, *comparison.failures.values()], language)
    header, rows_of_text = scoreboard(comparison, language)
    lines = [header, *rows_of_text]
    widths = [max(map(columns_of, column)) for column in zip(*lines, strict=True)]
    for cells in lines:
        padded = (c + " " * (w - columns_of(c)) for c, w in zip(cells, widths, strict=True))
        print("  ".join(padded).rstrip())
    evaluation = next(iter(comparison.contenders.values())).evaluation
    print(f"\n{method_sentence(evaluation).text(language)}\n{comparison.verdict.text(language)}\n")
    for difference in comparison.differences.values():
        print(difference.sentence.text(language))


def _predict(given: Arguments) -> None:
    tree = load(given.model).tree
    upload = Upload.of(given.file, FileOptions(**{name: getattr(given, name) for name in _READING}))
    frame, notices = scored.scored(tree, read_rows(upload, tree.schema), given.language)
    _tell(notices, given.language)
    data = scored.to_csv(frame)
    _write(given, data if given.output else data.removeprefix("\ufeff".encode()))


def _clean(given: Arguments) -> None:
    _write(given, scored.cleaned_csv(_table(given)))


def _table(given: Arguments) -> Table:
    if given.file in SAMPLES and not Path(given.file).exists():
        table = load_sample(given.file)
        if given.target or given.task:
            table = table.with_target(given.target or table.target, given.task)
        table = table.with_count(given.count) if given.count else table
        table = table.with_weight(given.weight) if given.weight else table
    else:
        names = ("target", "task", "count", "weight", *_READING)
        table = read_table(given.file, **{name: getattr(given, name) for name in names})
    notices = [table.parts.guess] if table.parts.guess else []
    for column in given.use:
        table = table.with_use(column, True)
    for column in given.leave_out:
        table = table.with_use(column, False)
    _tell(list(dict.fromkeys(notices + table.notices)), given.language)
    return table


def _tell(notices: Sequence[Message], language: str) -> None:
    for notice in notices:
        print(f"dtviz: {notice.text(language)}", file=sys.stderr)


def _write(given: Arguments, data: bytes) -> None:
    if given.output:
        write_atomically(given.output, data)
    else:
        sys.stdout.buffer.write(data)
        sys.stdout.flush()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser("dtviz", description="With no command, starts the app.")
    parser.add_argument("--port", type=int, help="default: the first free one from 8501")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on")
    parser.add_argument("--headless", action="store_true", help="do not open a browser")
    parser.set_defaults(command=_launch, language="en", output=None)
    commands = parser.add_subparsers(title="commands")
    fitting = commands.add_parser("fit", help="print or write the tree of a table")
    comparing = commands.add_parser("compare", help="compare ID3, C4.5 and CART on a table")
    predicting = commands.add_parser("predict", help="add a saved model's predictions to a table")
    predicting.add_argument("model", help="a file written by: dtviz fit FILE -o MODEL.json")

    cleaning = commands.add_parser("clean", help="write a table with plain numbers and ISO dates")
    runs = {fitting: _fit, comparing: _compare, predicting: _predict, cleaning: _clean}
    for command, run in runs.items():
        command.set_defaults(command=run)
        command.add_argument("file", help="a table" + " or a sample's name" * (run != _predict))
        command.add_argument("--language", choices=LANGUAGES, default="en")
        _add_reading(command, "")
        command.add_argument("--separator")
        command.add_argument("--encoding", help="such as gb18030")
    for command in (fitting, comparing, cleaning):
        command.add_argument("--target", help="the column to predict")
        command.add_argument("--task", choices=("classification", "regression"))
        command.add_argument("--count", metavar="COLUMN", help="how many cases a row stands for")
        command.add_argument("--weight", metavar="COLUMN", help="how much a row matters")
        for name, purpose in (("--use", "put a column back"), ("--leave-out", "leave one out")):
            command.add_argument(name, action="append", default=[], metavar="COLUMN", help=purpose)
    for command in (fitting, comparing):
        command.add_argument("--preset", choices=PRESETS, default="auto")
        command.add_argument("--positive", metavar="CLASS", help="the class of interest")
        command.add_argument("--costs", type=_costs, help="of missing a class: Yes=10, or balanced")
        for name in _OPTIONS if command is fitting else _LIMITS:
            command.add_argument("--" + name.replace("_", "-"), **_OPTIONS[name])
    for command in (fitting, predicting, cleaning):
        command.add_argument(
            "-o",
            "--output",
            type=lambda text: Path(text).expanduser(),
            help="write here instead of printing",
        )
    fitting.add_argument("--algorithm", choices=RECIPES, default="cart")
    fitting.add_argument("--format", choices=FORMATS, help="default: by the output's suffix")
    fitting.add_argument("--dialect", choices=DIALECTS, default="sqlite")
    fitting.add_argument("--cleaned", action="store_true", help="SQL for what dtviz clean writes")
    exercise_command.add_to(commands.add_parser("exercise", help="write sheets for homework"))
    _add_reading(comparing, "test-")
    comparing.add_argument("--test", metavar="FILE", help="score on these rows, not by folds")
    return parser


def _add_reading(command: argparse.ArgumentParser, prefix: str) -> None:
    command.add_argument(f"--{prefix}sheet")
    command.add_argument(
        f"--{prefix}header", type=_header, metavar="ROW", help="from 1; 0 for none"
    )
    for first, example in (("day", "3 April"), ("month", "4 March")):
        command.add_argument(
            f"--{prefix}{first}-first",
            dest=f"{prefix}day_first".replace("-", "_"),
            action="store_const",
            const=first == "day",
            help=f"03/04/2024 is {example}",
        )


def _header(text: str) -> int | bool:
    """Row 0 stands for no header."""
    return int(text) or False
