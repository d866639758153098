"""The parts of the Segments page."""

from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from dtviz.analysis.segments.finding import Finding
from dtviz.export.scored import to_csv
from dtviz.render.charts.segments import gains_chart
from dtviz.render.panels import table_html
from dtviz.render.scoreboard import method_sentence
from dtviz.render.segments import (
    STYLE,
    SegmentTable,
    as_frame,
    finding_sentence,
    reach_table,
    subject,
)
from dtviz.ui.pages import page
from dtviz.ui.session import (
    bound,
    briefly,
    chart,
    folded,
    plain,
    remembered,
    say,
    switch,
    working,
    workspace,
)
from dtviz.ui.state.table_cache import Fitted
from dtviz.ui.widgets.components import component
from dtviz.ui.widgets.downloads import download, download_rows

_MOST_SHOWN = 100  # segments


class SegmentsView:
    def __init__(self, fitted: Fitted) -> None:
        self.work, self.fitted, self.segments = workspace(), fitted, fitted.segments
        self.test = self.work.test_rows
        counts = range(1, self.segments.n_filled + 1)
        self.count: int = self.work.choice("depth", counts, self.segments.n_top)

    def pick_class(self) -> None:
        schema, work = self.segments.tree.schema, self.work
        if len(names := schema.class_names) < 2:
            return

        def change(name: str) -> None:
            work.configure(work.settings.with_options(positive=schema.classes[names.index(name)]))

        row = st.container(horizontal=True, width="content", vertical_alignment="center")
        row.caption(say("interest.class"), width="content")
        row.selectbox(
            say("interest.class"),
            names,
            format_func=briefly(names, 140),
            label_visibility="collapsed",
            width=190,
            **bound("segments.class", subject(self.segments), change),
        )

    def finding(self) -> Finding:
        fitted, test = self.fitted, self.test
        with working("score.scoring", not (test or fitted.is_scored)) as progress:
            evaluate = partial(fitted.evaluation, progress, test)
            return fitted.findings.get(test, lambda: Finding.of(self.segments, evaluate))

    def headline(self, finding: Finding) -> None:
        st.markdown(f"##### {say(finding_sentence(finding))}", anchors=False)

    def table(self) -> None:
        segments, work, test = self.segments, self.work, self.test
        key = "tested", work.test_file
        tested = self.fitted.memo.get(key, lambda: segments.on(test) if test else None)
        table = SegmentTable(segments, work.language, _MOST_SHOWN, tested)
        tree, node = segments.tree, segments.tree.nearest(work.node)
        shown = segments.leaves[:_MOST_SHOWN].tolist()
        selected = [leaf for leaf in shown if node and node in tree.lineage(leaf)]

        def pick() -> None:
            match st.session_state.get("segments", {}).get("picked"):
                case {"place": int(place)} if 0 <= place < len(shown):
                    work.select(segments.node(place).path)

        data = {"style": STYLE, "table": table.html(self.count, selected)}
        data["more"] = plain("segments.scroll")
        component("segments")(key="segments", data=data, on_picked_change=pick)
        st.caption(say(table.note))
        if unused := work.cache.dataset.n_cases - self.fitted.fit.dataset.n_cases:
            st.caption(say("segments.unused", count=unused))
        with st.container(horizontal=True, vertical_alignment="center"):
            frame = partial(as_frame, segments, tested, work.language)
            label = say("segments.download_table")
            download(label, lambda: to_csv(frame().reset_index()), "segments.csv")
            if selected:
                st.page_link(
                    page("tree"), label=say("segments.see"), icon=":material/account_tree:"
                )
            else:
                st.caption(say("segments.click"))

    def how_deep(self, finding: Finding) -> None:
        if self.segments.n_filled < 2:
            return
        area = None
        if self.segments.is_textbook_size:
            area = folded("segments.how_deep", ":material/show_chart:")
        else:
            st.subheader(say("segments.how_deep"), anchor=False)
        if area is None or area.open:
            left, right = (area or st).columns([5, 4], gap="medium")
            with left:
                self._chart(finding)
            with right:
                self._reach(finding)

    def _chart(self, finding: Finding) -> None:
        roc, evaluation = False, finding.evaluation
        if self.segments.code is not None and 0 < self.segments.overall < 1:
            names = {name: say(f"segments.chart.{name}") for name in ("gains", "roc")}
            binding = remembered("segments.chart", "gains", list(names))
            label = say("segments.chart.kind")
            roc = switch(label, names, label_visibility="collapsed", **binding) == "roc"
        chart(gains_chart(finding, self.count, self.work.language, roc=roc), "gains")
        if evaluation and finding.held_out:
            st.caption(say(method_sentence(evaluation)))
            if evaluation.method != "test" and self.fitted.fit.options.overrides:
                st.caption(say("score.optimistic"))
            if roc and (auc := evaluation.scores.get("auc")) is not None:
                st.caption(say("segments.auc", value=evaluation.score_text("auc", auc)))

    def _reach(self, finding: Finding) -> None:
        segments, cache = self.segments, self.work.cache
        binding = bound("depth", self.count, self.work.setter("depth"))
        st.slider(say("segments.depth"), 1, segments.n_filled, **binding)
        st.html(table_html(*reach_table(finding, self.count, self.work.language), last_faint=False))
        if segments.class_costs is not None:
            cheapest = int(np.argmin(segments.curve.costs))
            st.caption(say("segments.cost_note", name=subject(segments), count=cheapest))
        members = segments.members(self.count)
        members = members if (members["share"] < 1).any() else members[["segment"]]
        members.columns = pd.Index([plain(f"segments.column.{name}") for name in members])
        title = plain("node.row_number")

        def listed(most: int | None = None) -> pd.DataFrame:
            rows = pd.concat([members[:most], cache.own_rows(members.index[:most])], axis="columns")
            return rows.reset_index(names=title, allow_duplicates=True)

        label = say("segments.download_rows", count=len(members))
        download_rows(label, listed, listed(50), len(members), "segment-rows.csv", type="primary")
        if len(members) != round(reached := finding.in_training(self.count).rows):
            st.caption(say("segments.stand_for", count=len(members), reached=round(reached)))
