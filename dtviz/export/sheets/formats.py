"""Writes a sheet as Markdown with LaTeX, or as HTML with MathML, which needs no script.

``say``, ``text`` and ``math`` make pieces in which users' text is escaped. The other methods take
such pieces.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import lru_cache
from pathlib import Path

lazy from latex2mathml.converter import convert

from dtviz.export.html_file import html_file
from dtviz.export.text import to_outline
from dtviz.i18n import Message, as_message
from dtviz.learn.fitting import Fit
from dtviz.render import markdown
from dtviz.render.picture.folding import Folding
from dtviz.render.picture.svg import draw
from dtviz.render.text_layout import markup

Cells = Sequence[str]

LINE_BREAK = "<br>"  # inside a cell, in both formats
# Where a line may break inside a name, so that its table fits the page.
_LONG_WORD = re.compile(r"(\S{24})(?=\S)")
_WORD_PART = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d][_.])(?=\w)")


class SheetFormat(ABC):
    def __init__(self, language: str) -> None:
        self.language = language

    def say(self, message: str | Message, /, **values: object) -> str:
        return self._from_markdown(as_message(message, **values).text(self.language, self.text))

    @abstractmethod
    def _from_markdown(self, text: str) -> str:
        """A catalogue's text may hold ``**bold**`` and ``$LaTeX$``."""

    @abstractmethod
    def text(self, text: str) -> str: ...

    @abstractmethod
    def math(self, latex: str) -> str: ...

    @abstractmethod
    def bold(self, piece: str) -> str: ...

    @abstractmethod
    def heading(self, piece: str, level: int = 2) -> str: ...

    @abstractmethod
    def paragraph(self, piece: str, style: str = "") -> str: ...

    @abstractmethod
    def formulas(self, latex: Sequence[str]) -> str: ...

    @abstractmethod
    def bullets(self, pieces: Cells) -> str: ...

    @abstractmethod
    def table(
        self, header: Cells, rows: Sequence[Cells], style: str = "", marked: Collection[int] = ()
    ) -> str:
        """``marked`` rows stand out, where the format allows."""

    @abstractmethod
    def tree(self, fit: Fit) -> str: ...

    def narrow_text(self, text: str) -> str:
        """For a table of many columns."""
        return self.text(text)

    def together(self, *blocks: str) -> str:
        """Blocks that a page break should not separate."""
        return "\n\n".join(filter(None, blocks))

    def beside(self, left: str, right: str) -> str:
        return self.together(left, right)


class Markdown(SheetFormat):
    def _from_markdown(self, text: str) -> str:
        return text

    def text(self, text: str) -> str:
        return re.sub(r"(?<=\s)\\:(?=\s)", ":", markdown.escape(text))  # as in counts: 3 : 2

    def math(self, latex: str) -> str:
        return f"${latex}$"

    def bold(self, piece: str) -> str:
        return f"**{piece}**"

    def heading(self, piece: str, level: int = 2) -> str:
        return f"{'#' * level} {piece}"

    def paragraph(self, piece: str, style: str = "") -> str:
        return piece

    def formulas(self, latex: Sequence[str]) -> str:
        return "\n\n".join(f"$${formula}$$" for formula in latex)

    def bullets(self, pieces: Cells) -> str:
        return "\n".join(f"- {piece}" for piece in pieces)

    def table(
        self, header: Cells, rows: Sequence[Cells], style: str = "", marked: Collection[int] = ()
    ) -> str:
        return markdown.table(header, rows, text_columns=len(header))

    def tree(self, fit: Fit) -> str:
        outline = to_outline(fit.tree, self.language)
        fence = "`" * max(3, *(len(run) + 1 for run in re.findall("`*", outline)))
        return f"{fence}\n{outline}\n{fence}"


class Html(SheetFormat):
    def _from_markdown(self, text: str) -> str:
        text = re.sub(r"\*\*(.+?)\*\*", lambda found: self.bold(found[1]), text)
        return re.sub(r"\$(.+?)\$", lambda found: self.math(found[1]), text)

    def text(self, text: str) -> str:
        pieces = _LONG_WORD.split(text)
        return (
            "<wbr>".join(map(markup, filter(None, pieces)))
            .replace("*", "&#42;")
            .replace("$", "&#36;")
        )

    def narrow_text(self, text: str) -> str:
        return "<wbr>".join(map(self.text, _WORD_PART.split(text)))

    def math(self, latex: str) -> str:
        return _mathml(latex)

    def bold(self, piece: str) -> str:
        return f"<b>{piece}</b>"

    def heading(self, piece: str, level: int = 2) -> str:
        return f"<h{level}>{piece}</h{level}>"

    def paragraph(self, piece: str, style: str = "") -> str:
        return f"<p{_class(style)}>{piece}</p>"

    def formulas(self, latex: Sequence[str]) -> str:
        return f'<div class="formulas">{"".join(map(_mathml, latex))}</div>'

    def bullets(self, pieces: Cells) -> str:
        return f"<ul>{_each('li', pieces)}</ul>"

    def numbered(self, pieces: Cells) -> str:
        return f"<ol>{_each('li', pieces)}</ol>"

    def table(
        self, header: Cells, rows: Sequence[Cells], style: str = "", marked: Collection[int] = ()
    ) -> str:
        body = "\n".join(
            f"<tr{_class('marked' * (place in marked))}>{_each('td', row)}</tr>"
            for place, row in enumerate(rows)
        )
        head = f"<thead><tr>{_each('th', header)}</tr></thead>"
        return f'<div class="table"><table{_class(style)}>{head}<tbody>{body}</tbody></table></div>'

    def tree(self, fit: Fit) -> str:
        return draw(Folding.whole(fit.tree).visible(), fit.options.criterion, self.language)

    def together(self, *blocks: str) -> str:
        return f'<div class="together">{super().together(*blocks)}</div>'

    def beside(self, left: str, right: str) -> str:
        return f'<div class="beside"><div>{left}</div><div>{right}</div></div>'

    def space(self) -> str:
        """A box to draw in."""
        return '<div class="space"></div>'

    def page(self, title: Message, sheets: Sequence[Cells]) -> str:
        """One file. Each sheet is a list of blocks, and starts on a new page."""
        body = _each("article", ["\n".join(blocks) for blocks in sheets])
        style = Path(__file__).with_name("sheet.css").read_text("utf-8")
        name = markup(title.text(self.language))
        return html_file(name, f"<body>\n{body}\n</body>", self.language, style=style)


def _each(tag: str, pieces: Cells) -> str:
    return "".join(f"<{tag}>{piece}</{tag}>" for piece in pieces)


def _class(style: str) -> str:
    return f' class="{style}"' if style else ""


@lru_cache(maxsize=256)
def _mathml(latex: str) -> str:
    # The converter leaves out the spaces that TeX sets, and breaks a name into letters.
    latex = latex.replace(r" \log_2 ", r" \,\log_2\, ").replace("= -", "= {-}")
    latex = re.sub(r"\\mathrm\{(.*?)\}", lambda m: rf"\text{{{m[1].replace(chr(92), '')}}}", latex)
    return convert(latex).replace(' xmlns="http://www.w3.org/1998/Math/MathML"', "")
