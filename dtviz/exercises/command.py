"""``dtviz exercise``: writes a sheet for each student, and one answer key."""

import argparse
from dataclasses import replace
from pathlib import Path

from dtviz.errors import DataError
from dtviz.exercises.exercise import Exercise, for_a_class, new_seed
from dtviz.exercises.request import ALGORITHMS, EXTRAS, USUAL_ROWS, Request
from dtviz.export.sheets.questions import to_questions
from dtviz.export.sheets.solution import to_answer_key
from dtviz.files import write_atomically
from dtviz.i18n import LANGUAGES, Message, translate

_HELP = {
    "numeric": "one feature is a number",
    "missing": "one cell is empty",
    "regression": "the target is a number (CART)",
    "validation": "add validation rows, to prune with",
    "disagree": "ID3 and C4.5 choose different roots",
}


def add_to(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "For a table of your own: dtviz fit FILE --format questions (or solutions)"
    parser.set_defaults(command=_run)
    parser.add_argument("--algorithm", choices=ALGORITHMS, help="default: id3")
    parser.add_argument("--students", type=int, help="each gets a different table")
    parser.add_argument("--rows", type=int, default=USUAL_ROWS)
    parser.add_argument("--seed", type=int, help="default: a new one")
    for name in EXTRAS:
        parser.add_argument(f"--{name}", action="store_true", help=_HELP[name])
    parser.add_argument("--language", choices=LANGUAGES, default="en")
    parser.add_argument("--one-file", action="store_true", help="all the sheets, to print at once")
    parser.add_argument("-o", "--output", dest="folder", help="a folder; default: exercise-CODE")


def _run(given: argparse.Namespace) -> None:
    request = Request(
        given.algorithm or ("cart" if given.regression else "id3"),
        new_seed() if given.seed is None else given.seed,
        given.rows,
        **{name: getattr(given, name) for name in EXTRAS},
    )
    if given.students is None:
        one = Exercise.of(request, given.language)
        files = {"questions.html": one.questions(), "solutions.html": one.solutions()}
    else:
        files = _class_files(request, given.students, given.language, given.one_file)
    folder = Path(given.folder or f"exercise-{request.code}").expanduser()
    _write(folder, files)
    print(translate(given.language, "exercise.written", count=len(files), folder=str(folder)))


def _class_files(request: Request, students: int, language: str, one_file: bool) -> dict[str, str]:
    sheets = [
        replace(one.sheet(), label=Message("exercise.student_label", number=number, code=one.code))
        for number, one in enumerate(for_a_class(request, students, language), 1)
    ]
    files = {"answer-key.html": to_answer_key(sheets, language)}
    if one_file:
        return files | {"questions.html": to_questions(sheets, language)}
    return files | {
        f"questions-{number:0{len(str(students))}}.html": to_questions([sheet], language)
        for number, sheet in enumerate(sheets, 1)
    }


def _write(folder: Path, files: dict[str, str]) -> None:
    """The sheets that are there may have been handed out, so none is replaced by another."""
    contents = {folder / name: text.encode() for name, text in files.items()}
    for path, data in contents.items():
        if path.exists() and path.read_bytes() != data:
            raise DataError("exercise.refused.exists", path=str(path))
    folder.mkdir(parents=True, exist_ok=True)
    for path, data in contents.items():
        write_atomically(path, data)
