"""SQL that reads each cell as ``dataset/cells.py`` does, whether its column is typed or text.

SQL knows only the forms that the training cells took. A cell in another form is never taken for a
gap: its row is in doubt, and gets no prediction.
"""

import math
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from string import digits

from dtviz.dataset import cells
from dtviz.dataset.schema import Column
from dtviz.dataset.texts import SIGNS_OF_A_VALUE
from dtviz.export.code.sql_cautions import are_numbers, is_fragile, loaded_type
from dtviz.export.code.sql_dates import DIGIT, date_layouts
from dtviz.export.code.sql_dialects import BREAK, Dialect, indented

_COULD_BE_VALUE = f"*[{SIGNS_OF_A_VALUE}]*"
_CLOCKS = ("0:00", "00:00", "0:00:00", "00:00:00", "00:00:00.000000", "0 day 00:00:00")
_SPACES = "\t\n\r \u00a0\u200b\u3000\ufeff"
_TO_ONE_SPACE = (*"\t\n\r\u00a0\u3000", "  ", "  ")
_BEFORE_STOP = "[a-zA-ZÀ-힣][.。]"
_UNFOLDED = "*[０-９Ａ-Ｚａ-ｚ\u0300-\u036f]*"  # what only Unicode's rules would match


def cells_query(columns: Mapping[Column, Sequence[float]], dialect: Dialect) -> str:
    """A query with the columns' values under their own names, or with no row if one is in doubt.

    ``columns`` has each one's thresholds.
    """
    taken, stem = {c.name.lower().split("_")[0].rstrip(digits) for c in columns}, "x"
    while stem in taken:  # DuckDB would take a column for an alias of the same name
        stem += "x"
    readers = [_Reader(c, f"{stem}{n}", dialect, columns[c]) for n, c in enumerate(columns, 1)]
    dialect.require(
        sum(len(reader.steps) for reader in readers) + len(readers) <= dialect.most_columns
    )
    steps = []
    for number in range(max(len(reader.steps) for reader in readers)):
        items = [item for reader in readers for item in reader.steps[number : number + 1]]
        listed = indented(f",{BREAK}".join(["*"] * bool(number) + items))
        source = f"FROM step{number} " if number else ""
        steps.append(f"step{number + 1} AS (SELECT{listed}{source}{dialect.fence})")
    values = f",{BREAK}".join(f"{r.value} AS {dialect.name(r.column.name)}" for r in readers)
    doubts = f"{BREAK}OR ".join(doubt for reader in readers for doubt in reader.doubts)
    return (
        f"WITH {f',{BREAK}'.join(steps)}{BREAK}SELECT{indented(values)}FROM step{len(steps)}"
        f"{BREAK}WHERE ({indented(doubts)}) IS NOT TRUE"
    )


def _case(whens: Iterable[tuple[str, str]], otherwise: str = "NULL", of: str = "") -> str:
    lines = [f"WHEN {condition} THEN {result}" for condition, result in whens]
    if not lines:
        return otherwise
    lines += [f"ELSE {otherwise}"] * (otherwise != "NULL")
    head = f"CASE {of}".rstrip()
    return f"{head}{indented(BREAK.join(lines))}END" if lines[1:] else f"{head} {lines[0]} END"


class _Reader:
    """One column's steps, each of which may use those before it."""

    def __init__(self, column: Column, alias: str, dialect: Dialect, cuts: Sequence[float]) -> None:
        self.column, self.form, self.alias, self.dialect = column, column.format, alias, dialect
        self.steps: list[str] = []
        self.doubts: list[str] = []
        name = dialect.name(column.name)
        self.raw, self.typed, self.type = f"{alias}_cell", f"{alias}_typed", f"{alias}_type"
        first = [
            f"{dialect.as_text(name)} AS {self.raw}",
            f"{dialect.type_of(name)} AS {self.type}",
        ]
        if column.kind != "date":
            first.append(f"{dialect.typed_number(name)} AS {self.typed}")
        self.steps.append(f",{BREAK}".join(first))
        self.text = self.step("text", f"trim({self.raw}, {dialect.characters(_SPACES)})")
        if column.kind == "categorical":
            self.value = self.step("value", self._category())
            return
        value = self._number(cuts) if column.kind == "numeric" else self._date()
        self.value = self.step("value", value)
        gaps = [cell for cell in self.form.unusual if self._literal(cell) == "NULL"]
        listed = f" AND {self.text} NOT IN ({self._texts(gaps)})" if gaps else ""
        self.doubts.append(
            f"{self.value} IS NULL AND {dialect.like(self.text, _COULD_BE_VALUE)}{listed}"
        )
        ranges = (" AND ".join(map(dialect.real, ends)) for ends in self.form.missing_ranges)
        if unanswered := [(f"{self.value} BETWEEN {ends}", "NULL") for ends in ranges]:
            self.value = self.step("answer", _case(unanswered, self.value))

    def step(self, name: str, expression: str) -> str:
        self.steps.append(f"{expression} AS {self.alias}_{name}")
        return f"{self.alias}_{name}"

    def _texts(self, texts: Iterable[str]) -> str:
        return ", ".join(map(self.dialect.text, texts))

    def _literal(self, cell: str) -> str:
        if self.column.kind == "date":
            moment = cells.read_date(cell, self.form)
            return self.dialect.moment(moment.isoformat(" ")) if moment else "NULL"
        number = cells.read_number(cell, self.form)
        return "NULL" if math.isnan(number) else self.dialect.real(number)

    def _unless_unusual(self, usual: str) -> str:
        whens = ((self.dialect.text(cell), self._literal(cell)) for cell in self.form.unusual)
        return _case(whens, usual, self.text)

    def _number(self, cuts: Sequence[float]) -> str:
        form, sql, text = self.form, self.dialect, self.text
        signs = self._signs()
        marks = "".join(sorted({*"".join(signs)} - {"#"}))
        body = self.step("digits", f"trim({text}, {sql.text(marks)})")
        plain = []
        for mark in dict.fromkeys(filter(None, (form.thousands, ".,"[form.decimal == "."]))):
            ungrouped = f"replace({body}, {sql.text(mark)}, '')"
            ungrouped = f"replace({ungrouped}, ',', '.')" if form.decimal == "," else ungrouped
            plain.append((sql.is_grouped(body, mark, form.decimal), ungrouped))
        if form.decimal == ",":
            plain.append((sql.like(body, "*,[0-9]*"), f"replace({body}, ',', '.')"))
        affix = f"replace({text}, {body}, '#')"

        def by_affix(part: int) -> str:
            parts = sorted({pair[part] for pair in signs.values()})
            affixes = (self._texts(a for a in signs if signs[a][part] == p) for p in parts)
            return _case(
                (f"{affix} IN ({a})", f"'{p}'") for a, p in zip(affixes, parts, strict=True)
            )

        scale = f" || {by_affix(1)}" if any(exponent for _, exponent in signs.values()) else ""
        plain_text = self.step("plain", f"{by_affix(0)} || {_case(plain, body)}{scale}")
        number = sql.exactly(sql.to_number(plain_text), cuts)
        value = f"COALESCE({self.typed}, {number})"
        is_percent = sql.like(text, "*[%％]*")
        if form.percent == "shares" or form.share_limit:
            value = self.step("number", value)
            is_share = f"NOT {is_percent} AND abs({value}) <= {sql.real(form.share_limit)}"
            whens = [(is_percent, f"round({value} * 1e10) / 1e12")] * (form.percent == "shares")
            whens += [(is_share, f"round({value} * 1e12) / 1e10")] * bool(form.share_limit)
            value = _case(whens, value)
        if form.fragile:
            least = f"abs({self.alias}_value) > 0 AND abs({self.alias}_value)"
            by_share = f"NOT {is_percent} AND {least} <= {sql.real(form.largest_share)}"
            by_point = f"{self.type} IN ({self._texts(sql.fractional_types)}) AND {least} < 1000"
            self.doubts.append(by_share if form.largest_share else by_point)
        elif form.no_decimals:
            self.doubts.append(f"{self.typed} <> round({self.typed})")
        infinite = f"lower({body}) IN ('inf', 'infinity', '∞')"
        infinity = _case(
            ((f"'{s}#'", sql.real(float(f"{s}inf"))) for s in ("", "+", "-")), of=affix
        )
        dashes = sorted({way.replace("#", "-").replace(" ", "") for way in signs})
        zeros = [dash for dash in dashes if cells.read_number(dash, form) == 0]
        is_zero = [(f"replace({text}, ' ', '') IN ({self._texts(zeros)})", "0")] * bool(zeros)
        return self._unless_unusual(_case([*self._clocks(), *is_zero, (infinite, infinity)], value))

    def _signs(self) -> dict[str, tuple[str, str]]:
        """For each affix that a number may have, the minus sign and the exponent that it gives."""
        signs, form = {}, self.form._replace(missing_ranges=())
        for affix in ("#", "#%", *self.form.affixes):
            bare = re.sub(r"[-+()]", "", affix)
            for way in (affix, bare, f"+{bare}", f"-{bare}", bare.replace("#", "-#"), f"({bare})"):
                value = cells.read_number(way.replace("#", f"1{form.decimal}00"), form)
                if not math.isnan(value):
                    exponent = round(math.log10(abs(value))) if abs(value) >= 1000 else 0
                    signs[way] = "-" * (value < 0), f"e{exponent}" * bool(exponent)
        return signs

    def _clocks(self) -> Iterator[tuple[str, str]]:
        shapes = {*self.form.patterns, *_CLOCKS} if self.form.clock or self.form.patterns else ()
        for shape in sorted(shapes):
            if not (found := cells.CLOCK.fullmatch(shape)):
                continue
            sixties = found.start("minutes"), found.start("seconds")
            glob = "".join(
                "[0-5]" if p in sixties else DIGIT if c == "0" else c for p, c in enumerate(shape)
            )
            days, hours, minutes, seconds = (
                self.dialect.cast_real(
                    f"substr({self.text}, {found.start(f) + 1}, {len(found[f])})"
                )
                if found[f]
                else "0"
                for f in ("days", "hours", "minutes", "seconds")
            )
            hours = _of_twelve(hours, found["half"]) if found["half"] else hours
            micro = f"(({days} * 24 + {hours}) * 60 + {minutes}) * 6e7 + round({seconds} * 1e6)"
            yield self.dialect.like(f"lower({self.text})", glob), f"({micro}) / 1e6"

    def _date(self) -> str:
        form, sql, whens = self.form, self.dialect, []
        text = self.step("small", f"lower({self.text})")
        for pattern in form.patterns or ("%m/%d/%Y",):
            is_day_first = cells.puts_day_first(pattern.replace("%", ""), form)
            for glob, fields in date_layouts(
                cells.with_day_first(pattern) if is_day_first else pattern
            ):
                whens.append((sql.like(text, glob), self._iso(text, fields)))
        iso = self.step("iso", _case(whens, self.text))
        if any(re.search("%[bB]", pattern) for pattern in form.patterns):
            names = enumerate(cells.MONTHS.split("|"), 1)
            month = _case(
                ((f"'{n[:3]}'", f"'{k:02}'") for k, n in names), of=f"substr({iso}, 6, 3)"
            )
            iso = self.step(
                "dated", f"COALESCE(substr({iso}, 1, 5) || {month} || substr({iso}, 9), {iso})"
            )
        if is_fragile(self.column, sql):
            self.doubts.append(f"{self.type} = '{loaded_type(self.column)}'")
        return self._unless_unusual(sql.to_moment(iso))

    def _iso(self, text: str, fields: Mapping[str, tuple[int, int]]) -> str:
        """The cell as 2024-03-16 08:30:00, or as 2024-mar-16 if its month has a name."""

        def part(name: str, default: str = "'00'") -> str:
            start, width = fields.get(name, (0, 0))
            return (
                "'0' || " * (width == 1) + f"substr({text}, {start}, {width})" if width else default
            )

        year, hour = part("Y"), part("H")
        if "y" in fields:
            century, first = divmod(self.form.first_year, 100)
            early = _case(
                [(f"{part('y')} < '{first:02}'", f"'{century + 1:02}'")], f"'{century:02}'"
            )
            year = f"{early} || {part('y')}"
        if "I" in fields:
            number = _case([(f"{part('p')} = 'pm'", "112")], "100")
            twelve = f"CAST(replace({part('I')}, '12', '00') AS INTEGER)"
            hour = f"substr(CAST({twelve} + {number} AS TEXT), 2)"
        name = fields.get("b") or fields.get("B")
        month = f"substr({text}, {name[0]}, 3)" if name else part("m")
        parts = [year, "'-'", month, "'-'", part("d", "'01'")]
        parts += ["' '", hour, "':'", part("M"), "':'", part("S")] * ("M" in fields)
        return " || ".join(parts)

    def _category(self) -> str:
        sql, text = self.dialect, self.text
        categories = cells.Categories(self.column.categories, self.form)
        literals: dict[int | None, str] = {
            None: "NULL",
            **dict(enumerate(sql.literals(self.column))),
        }
        numbers = {key: code for key, code in categories.spelt.items() if isinstance(key, float)}
        exact, signs = categories.written, []
        if self.form.verbatim:  # but a loader may have made a number or a truth value of the word
            number, key = self.typed, _case([(f"lower({self.type}) = 'boolean'", self.raw)])
            by_key = {w: categories.spelt[w] for w in cells.TRUTHS if w in categories.spelt}
        else:
            number = f"COALESCE({self.typed}, {sql.exactly(sql.to_number(text), list(numbers))})"
            key, (by_key, exact) = self._spelling_key(), _lookups(categories)
            signs = [sql.like(text, _UNFOLDED), sql.like(text, "*     *")]
        sql.require(len(by_key) + len(exact) <= sql.most_comparisons)
        found = _case([(f"{self.raw} IS NOT NULL", literals[categories.other])] * self.form.others)
        found = _case(((sql.real(n), literals[c]) for n, c in numbers.items()), found, number)
        found = _case(((sql.text(k), literals[code]) for k, code in by_key.items()), found, key)
        trimmed = {word for word in exact if word == word.strip(_SPACES) and not self.form.verbatim}
        for cell, is_trimmed in ((text, True), (self.raw, False)):
            whens = (word for word in exact if (word in trimmed) == is_trimmed)
            found = _case(((sql.text(w), literals[exact[w]]) for w in whens), found, cell)
        if not numbers:  # a loader has made a number of a word
            signs.append(f"{self.typed} IS NOT NULL")
        signs += [f"{self.type} IN ('DATE', 'TIME', 'TIMESTAMP')"] * sql.guesses_dates
        self.doubts.append(f"{self.alias}_value IS NULL AND ({' OR '.join(signs) or 'FALSE'})")
        if is_fragile(self.column, sql):
            self.doubts.append(
                f"{self.typed} IS NOT NULL" if are_numbers(self.column) else f"{self.raw} IS NULL"
            )
        return found

    def _spelling_key(self) -> str:
        """As much of ``cells.spelling_key`` as SQL can do."""
        sql, single = self.dialect, self.text
        for spaces in _TO_ONE_SPACE:
            single = f"replace({single}, {sql.characters(spaces)}, ' ')"
        single = self.step("spaced", single)
        has_stop = sql.like(self.text, f"*{_BEFORE_STOP}")
        word = self.step(
            "word", _case([(has_stop, f"substr({single}, 1, length({single}) - 1)")], single)
        )
        return _case([(f"length({word}) = 1", word)], sql.lower(word))


def _of_twelve(hours: str, half: str) -> str:
    return f"(CASE {hours} WHEN 12 THEN 0 ELSE {hours} END + {12 * (half == 'pm')})"


def _lookups(categories: cells.Categories) -> tuple[dict[str, int], dict[str, int | None]]:
    """The categories by the key that SQL makes of a cell, and the cells that this would misplace.

    SQL folds only ASCII letters, so the other ways to write a word are listed.
    """

    def key_of(cell: str) -> str:
        word = cell.strip(_SPACES)
        for spaces in _TO_ONE_SPACE:
            word = word.replace(spaces, " ")
        word = word[:-1] if re.search(_BEFORE_STOP + r"\Z", word) else word
        return word if len(word) == 1 else word.encode(errors="replace").lower().decode()

    known = [*reversed(categories.written)]
    for word in [word for word in known if not word.isascii()]:
        forms = (unicodedata.normalize(form, word) for form in ("NFKC", "NFD"))
        known += [*forms, word.lower(), word.upper(), word.title(), word.capitalize()]
    known += [f"'{word}" for word in known if re.match("[-+=@].*[^0-9]", word)]
    known += [truth for truth in cells.TRUTHS if truth in categories.spelt]
    by_key: dict[str, int] = {}
    exact: dict[str, int | None] = {}
    for word in known:
        code, key = categories.find(word), key_of(word)
        if code is not None and code == categories.spelt.get(cells.spelling_key(word), code):
            by_key.setdefault(key, code)
    for word in known:
        code = categories.find(word)
        if code != by_key.get(key_of(word), categories.other):
            exact[word] = code
    return by_key, exact
