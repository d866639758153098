"""The Compare page's three columns, and where their trees first differ."""

from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import streamlit as st

from dtviz.analysis.evaluating.comparison import Comparison, Contender, usual_contenders
from dtviz.analysis.explaining.difference import Difference, first_difference
from dtviz.analysis.explaining.measures import own_measure
from dtviz.errors import DataError
from dtviz.i18n import Message, verbatim
from dtviz.learn.options import SIZE_LIMITS
from dtviz.learn.progress import part_of
from dtviz.learn.recipes import RECIPES
from dtviz.render.panels import legend_html, rival_bars
from dtviz.render.picture.legend import Legend
from dtviz.render.picture.svg import draw_within
from dtviz.render.scoreboard import held_out_sentence
from dtviz.ui import session
from dtviz.ui.session import plain, remembered, say, working, workspace
from dtviz.ui.state.settings import Settings
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.picture import THIRD, TreePicture
from dtviz.ui.widgets.settings_form import SettingsForm, describe

_SLOW_CELLS = 200_000


@dataclass(frozen=True)
class Entry:
    place: int
    settings: Settings
    title: Message
    fitted: Fitted


class Board:
    """The three columns, each fitted by its own settings."""

    def __init__(self) -> None:
        self.work = workspace()
        self.settings = [self.work.columns.get(p, usual) for p, usual in enumerate(self._usual())]
        self.titles = [self._title(place) for place in range(len(self.settings))]
        self.columns: list[Entry] = []
        self.failures: dict[int, Message] = {}
        self._fit_columns()
        self.pairs = {f"{a.place}-{b.place}": (a, b) for a, b in combinations(self.columns, 2)}
        self.pair = self.work.choice("pair", self.pairs, None) or self._first_to_differ()

    def _fit_columns(self) -> None:
        """On a large table, each tree is shown as soon as it is ready."""
        preview, cache = st.empty(), self.work.cache
        is_slow = self._is_large and not all(settings in cache.fits for settings in self.settings)
        areas = preview.container().columns(len(self.settings)) if is_slow else None
        for place, settings in enumerate(self.settings):
            with areas[place] if areas else nullcontext():
                try:
                    fitted = session.fitted(settings)
                except DataError as error:
                    self.failures[place] = error.message
                    continue
                self.columns.append(Entry(place, settings, self.titles[place], fitted))
                if areas:
                    st.subheader(say(self.titles[place]), anchor=False)
                    tree, criterion = fitted.fit.tree, fitted.fit.options.criterion
                    st.image(draw_within(tree, criterion, self.work.language, THIRD))
        preview.empty()

    @property
    def _is_large(self) -> bool:
        return self.work.cache.dataset.x.size > _SLOW_CELLS

    def trees(self) -> None:
        columns = {column.place: column for column in self.columns}
        legend = Legend.of(*(c.fitted.fit.tree for c in self.columns)) if columns else None
        if legend:
            st.html(f'<div class="dt-legend">{legend_html(legend, self.work.language)}</div>')
        n_leaves = max((column.fitted.fit.tree.n_leaves for column in self.columns), default=0)
        height = min(max(360, 42 * n_leaves + 20), 680)
        first_differing = {}
        if self.pair:
            whys = self._difference(self.pair).explanations
            first_differing = {
                c.place: why for c, why in zip(self.pairs[self.pair], whys, strict=False)
            }
        for place, area in enumerate(st.columns(len(self.settings))):
            with area:
                self._header(place)
                if place not in columns:
                    session.show_error(self.failures[place])
                    continue
                fitted, why = columns[place].fitted, first_differing.get(place)
                path = why.node.path if why else None
                room = THIRD._replace(height=height)
                key = f"column{place}"
                TreePicture(fitted, key, room, path, shared_legend=legend, height=height).show()
                if why:
                    st.space("stretch")  # the two rankings then stand side by side
                    st.caption(say("compare.ranking", measure=own_measure(why.fit).word))
                    st.html(rival_bars(why, self.work.language, most=4))

    def pick_pair(self) -> None:
        if len(self.pairs) > 1:
            names = {
                k: say("compare.pair", a=a.title, b=b.title) for k, (a, b) in self.pairs.items()
            }
            binding = remembered("pair", self.pair, list(names))
            st.pills(  # which can wrap, as long names must on a phone
                say("compare.pick_pair"),
                list(names),
                format_func=names.__getitem__,
                required=True,
                wrap=True,
                label_visibility="collapsed",
                **binding,
            )

    def where_they_differ(self) -> None:
        if self.pair:
            st.markdown(say(self._difference(self.pair).sentence))
        if self.work.cache.dataset.schema.task == "regression":
            st.caption(say("compare.only_cart"))

    def comparison(self) -> Comparison:
        """Scores the columns, on the test file if there is one."""
        test, contenders = self.work.test_rows, {}
        needed = not test and not all(column.fitted.is_scored for column in self.columns)
        with working("score.scoring", needed) as progress:
            for number, column in enumerate(self.columns):
                fitted = column.fitted
                evaluation = fitted.evaluation(part_of(progress, number, len(self.columns)), test)
                contenders[plain(column.title)] = Contender(
                    column.title, fitted.fit, fitted.seconds, evaluation
                )
                if needed and self._is_large:  # until the table of all the scores replaces it
                    st.markdown(f"**{say(column.title)}** · {say(held_out_sentence(evaluation))}")
        key = ("comparison", test, tuple(self.settings), self.work.language)
        return self.work.cache.compared.get(key, lambda: Comparison(contenders))

    def _usual(self) -> list[Settings]:
        """The tree in use, and others with its preset and size limits."""
        with suppress(DataError):  # its column will say why
            session.fitted()
        main = self.work.settings
        limits = {name: value for name, value in main.chosen if name in SIZE_LIMITS}
        usual = usual_contenders(self.work.cache.dataset, main.preset).values()
        columns = [Settings.of(**(limits | dict(one))).with_shared(main) for one in usual]
        columns[[column.algorithm for column in columns].index(main.algorithm)] = main
        return columns

    def _title(self, place: int) -> Message:
        """The algorithm, and whatever tells this column from the others."""
        settings = self.settings[place]
        name = RECIPES[settings.algorithm].title
        shared = tuple(
            n for n, v in settings.chosen if all((n, v) in s.chosen for s in self.settings)
        )
        traits = describe(settings, skip=shared)
        if len({other.preset for other in self.settings}) > 1 and settings.preset != "auto":
            traits.insert(0, Message(f"settings.presets.{settings.preset}"))
        if settings.overrides:
            traits.append(Message("tree.by_hand"))
        if settings in self.settings[:place]:
            traits.append(verbatim(str(place + 1)))
        return Message("compare.variant", name=name, traits=traits) if traits else verbatim(name)

    def _header(self, place: int) -> None:
        own, change = self.settings[place], partial(self.work.set_column, place)
        with st.container(horizontal=True, wrap=False, vertical_alignment="center"):
            st.subheader(say(self.titles[place]), anchor=False)
            menu = st.popover(
                say("compare.settings"), type="tertiary", key=f"menu{place}", on_change="rerun"
            )
        if menu.open:
            with menu:
                form = SettingsForm(f"column{place}", lambda: own, change, own.with_algorithm)
                form.main()
                form.details()
        with st.empty():
            if place in self.work.columns:
                with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                    st.caption(say("compare.detached"), width="content")
                    st.button(
                        say("compare.follow"),
                        f"follow{place}",
                        size="small",
                        on_click=change,
                        args=(None,),
                    )

    def _difference(self, pair: str) -> Difference:
        a, b = self.pairs[pair]
        key = "difference", a.settings, b.settings, str(a.title), str(b.title)
        find = partial(first_difference, a.fitted.fit, b.fitted.fit, (a.title, b.title))
        return self.work.cache.compared.get(key, find)

    def _first_to_differ(self) -> str | None:
        differing = (pair for pair in self.pairs if self._difference(pair).explanations)
        return next(differing, next(iter(self.pairs), None))
