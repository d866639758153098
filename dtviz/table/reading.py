"""Reads a file of any supported format into a table."""

from dtviz.dataset.schema import Task
from dtviz.dataset.weights import Weighting
from dtviz.table.columns.assembly import Choices
from dtviz.table.formats import FileOptions, Source, load
from dtviz.table.table import Table
from dtviz.table.upload import Upload


def read_table(
    source: Source,
    *,
    target: str | None = None,
    task: Task | None = None,
    count: str | None = None,
    weight: str | None = None,
    sheet: str | int | None = None,
    encoding: str | None = None,
    header: int | bool | None = None,
    separator: str | None = None,
    day_first: bool | None = None,
    labels: Source | None = None,
    name: str | None = None,
) -> Table:
    """Reads a table from a file, and guesses whatever is left as None.

    Args:
        source: A path, bytes or an open file. The format is told from the content.
        target: The name of the column to predict.
        task: ``"classification"`` or ``"regression"``.
        count: The column that says how many identical cases each row stands for.
        weight: The column of survey or importance weights.
        sheet: A sheet's name, or its position from 0.
        encoding: The name of a Python codec, such as ``"gb18030"``.
        header: Whether there is a header, or its row number counted from 1.
        separator: One character; a space stands for any run of spaces.
        day_first: Whether 03/04/2024 is the third of April.
        labels: The catalog of a SAS file's value labels, if it does not lie beside that file.
        name: What to call the table, if not by its file's name.

    Raises:
        DataError: The file cannot be used. The message names the cause and the place.
    """
    catalog = load(labels)[0] if labels is not None else None
    options = FileOptions(sheet, encoding, header, separator, day_first, labels=catalog)
    given: dict[Weighting, str | None] = {"count": count, "weight": weight}
    weighting = {role: column for role, column in given.items() if column is not None}
    return Table.read(Upload.of(source, options, name), Choices(target, task, weighting=weighting))
