"""Segments against pandas, SciPy and scikit-learn, with counts and weights too."""

import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn import metrics

import dtviz
from dtviz.analysis.evaluating.evaluation import cross_validate, score_on
from dtviz.analysis.segments import intervals
from dtviz.analysis.segments.finding import Finding
from dtviz.analysis.segments.leaves import Segments
from dtviz.dataset.encoding import Rows, encode_like
from dtviz.errors import DataError
from dtviz.render.scoreboard import main_scores
from dtviz.render.segments import finding_sentence, leaf_range
from dtviz.render.wording import shrinkage_note

SMALL = {"preset": "textbook", "max_depth": 2}


def people(rows=300, seed=0, numeric=False):
    random = np.random.default_rng(seed)
    calls, age = random.integers(0, 8, rows), random.uniform(18, 70, rows).round(1)
    chance = 0.05 + 0.5 * (calls >= 5) + 0.25 * (age < 30)
    y = np.where(random.random(rows) < chance, "Yes", "No")
    y = (100 * chance + random.gamma(2, 5, rows)).round(2) if numeric else y
    return pd.DataFrame({"calls": calls, "age": age, "y": y})


def leaf_of(model, frame):
    def walk(row):
        node = model.root
        while not node.is_leaf:
            node = node.children[int(row[node.feature] >= node.threshold)]
        return ".".join(map(str, node.path))

    return pd.Series([walk(row) for row in frame.to_dict("records")], frame.index)


def finding_of(model, test=None):
    fit = model.fitted
    held_out = test is not None and encode_like(Rows(test), fit.source)
    evaluation = score_on(fit, held_out) if held_out else cross_validate(fit)
    return Finding(Segments(fit.tree, fit.dataset), evaluation)


def test_rates_equal_a_group_by():
    frame, test = people(), people(200, 1)
    model = dtviz.fit(frame, "y", **SMALL)
    found = model.segments(test)
    groups = frame["y"].eq("Yes").groupby(leaf_of(model, frame))
    expected = groups.agg(["size", "sum", "mean"]).sort_values("mean", ascending=False)
    assert list(found.index) == list(expected.index)
    assert list(found["rows"]) == list(expected["size"])
    np.testing.assert_allclose(found["rate"], expected["mean"])
    np.testing.assert_allclose(found["lift"], expected["mean"] / frame["y"].eq("Yes").mean())
    np.testing.assert_allclose(found["captured"], expected["sum"].cumsum() / expected["sum"].sum())
    for leaf, (size, cases, _) in expected.iterrows():
        ends = stats.binomtest(int(cases), int(size)).proportion_ci(method="wilson")
        assert list(found.loc[leaf, ["low", "high"]]) == pytest.approx(list(ends))
    tested = test["y"].eq("Yes").groupby(leaf_of(model, test)).agg(["size", "mean"])
    np.testing.assert_allclose(found[["test_rows", "test_rate"]], tested.loc[found.index])


def test_means_equal_a_group_by():
    model = dtviz.fit(frame := people(numeric=True), "y", **SMALL)
    found, segments = model.segments(), Segments(model.tree, model.fitted.dataset)
    assert found["mean"].is_monotonic_decreasing
    for leaf, values in frame["y"].groupby(leaf_of(model, frame)):
        ends = stats.t.interval(0.95, len(values) - 1, values.mean(), values.sem())
        expected = [values.mean(), *ends, *values.quantile([0.25, 0.75])]
        columns = ["mean", "low", "high", "lower_quartile", "upper_quartile"]
        assert list(found.loc[leaf, columns]) == pytest.approx(expected)
        said = str(leaf_range(segments, model.node([int(step) for step in leaf.split(".")])))
        ends = [float(number) for number in re.findall(r"\d+(?:\.\d+)?", said)[-2:]]
        assert ends == pytest.approx([values.min(), values.max()], abs=0.051)


def test_students_interval_for_every_small_size():
    sizes = np.arange(2.0, 60)
    high = intervals.around_mean(np.zeros(58), sizes - 1, sizes)[1]
    np.testing.assert_allclose(high, stats.t.ppf(0.975, sizes - 1), rtol=1e-4)


def test_negative_values_have_no_lift():
    found = dtviz.fit(people(numeric=True).eval("y = y - 40"), "y", **SMALL).segments()
    assert found[["lift", "captured"]].isna().all(axis=None)


@pytest.mark.parametrize("numeric", [False, True])
def test_counts_equal_repeated_rows(numeric):
    frame = people(80, numeric=numeric).assign(n=np.arange(80) % 4)
    repeated = frame.loc[frame.index.repeat(frame["n"])].drop(columns="n").reset_index(drop=True)
    pd.testing.assert_frame_equal(
        dtviz.fit(frame, "y", count="n", **SMALL).segments(frame),
        dtviz.fit(repeated, "y", **SMALL).segments(repeated),
    )


def test_weights_widen_the_interval_by_the_effective_size():
    frame = people().assign(w=np.random.default_rng(2).gamma(1, 1000, 300))
    model = dtviz.fit(frame, "y", weight="w", **SMALL)
    for leaf, rows in frame.groupby(leaf_of(model, frame)):
        found, size = model.segments().loc[leaf], rows["w"].sum() ** 2 / (rows["w"] ** 2).sum()
        assert found["rate"] == pytest.approx(np.average(rows["y"] == "Yes", weights=rows["w"]))
        end = found["high"]  # Wilson's ends are the rates from which the observed one is z away
        assert (end - found["rate"]) / np.sqrt(end * (1 - end) / size) == pytest.approx(1.959964)


@pytest.mark.parametrize("algorithm", ["cart", "c45"])
def test_a_count_can_be_checked_against_the_file(algorithm):
    frame = people()
    frame.loc[::5, "calls"] = np.nan
    model = dtviz.fit(frame, "y", algorithm=algorithm, preset="textbook", max_depth=1)
    found, segments = model.segments(), Segments(model.tree, model.fitted.dataset)
    assert list(found["rule"]) == ["calls is 5 or more", "calls is 4 or less"]
    by_rule = [(frame["calls"] >= 5).sum(), (frame["calls"] <= 4).sum()]
    assert list(found["rows"] - found["indirect_rows"]) == pytest.approx(by_rule)
    members = segments.members(1)
    assert members.index.is_unique
    assert set(frame.index[frame["calls"] >= 5] + 1) <= set(members.index)
    assert members["share"].sum() == pytest.approx(found["rows"].iloc[0])


def test_rules_read_as_people_write_them():
    def rules(cells, chosen, **options):
        frame = pd.DataFrame({"x": cells, "y": np.where(chosen, "a", "b")})
        return set(dtviz.fit(pd.concat([frame] * 10), "y", **options).segments()["rule"])

    states = pd.Series(["TX", "CA", "NY", "WA", "OH", "FL", "MI"])
    assert rules(states, states.isin(["TX", "CA"])) == {"x is TX or CA", "any x but TX or CA"}
    counts = pd.Series([0, 1, 2, 3, 4, 5, np.nan])
    assert rules(counts, counts == 0) == {"x is 0", "x is 1 or more (or empty)"}
    assert "x is 2 to 3" in rules(counts, counts.between(2, 3))
    assert rules(counts[:6] / 4, counts[:6] > 2) == {"x is under 0.625", "x is 0.625 or more"}
    sizes = pd.Categorical(list("ABCDEF"), ordered=True)
    assert rules(sizes, sizes > "C") == {"x is C or lower", "x is D or higher"}


@pytest.mark.parametrize("role", [None, "count", "weight"])
def test_auc_and_roc_equal_scikit_learns(role):
    frame, test = (people(200, seed).assign(w=1 + np.arange(200) % 5) for seed in (0, 1))
    frame, how = (frame, {role: "w"}) if role else (frame.drop(columns="w"), {})
    model, actual = dtviz.fit(frame, "y", **SMALL, **how), test["y"] == "Yes"
    given = {
        "y_score": model.predict_proba(test)["Yes"],
        "sample_weight": test["w"] if role else None,
    }
    compared = dtviz.compare(frame, "y", contenders={"cart": SMALL}, test=test, **how)
    assert compared.scores["auc"]["cart"] == pytest.approx(metrics.roc_auc_score(actual, **given))
    curve = finding_of(model, test).held_out.curve
    expected = metrics.roc_curve(actual, drop_intermediate=False, **given)[:2]
    np.testing.assert_allclose([curve.false_alarms, curve.captured], expected, atol=1e-12)

    compared = dtviz.compare(frame, "y", contenders={"cart": SMALL}, **how)
    folds = compared.contenders["cart"].evaluation
    is_yes = folds.actual == model.classes.index("Yes")
    auc = metrics.roc_auc_score(
        is_yes, folds.estimates.round(12), sample_weight=folds.rows.row_weights
    )
    assert compared.scores["auc"]["cart"] == pytest.approx(auc)


def test_the_total_cost_counts_missed_cases_and_wasted_rows():
    frame, test = people(), people(200, 1)
    model = dtviz.fit(frame, "y", costs={"Yes": 5}, **SMALL)
    finding = finding_of(model, test)
    for rows, curve in ((frame, finding.segments.curve), (test, finding.held_out.curve)):
        reached = leaf_of(model, rows).isin(model.segments().index[:2])
        is_yes = rows["y"] == "Yes"
        assert curve.costs[2] == pytest.approx(5 * sum(is_yes & ~reached) + sum(reached & ~is_yes))


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_test_file_is_counted_in_the_very_segments_that_were_chosen(count):
    model, test = dtviz.fit(people(), "y", **SMALL), people(200, 1).query("calls > 1")
    reached = leaf_of(model, test).isin(model.segments().index[:count])
    expected = finding_of(model, test).expected(count)
    found = sum(reached & (test["y"] == "Yes"))
    assert (expected.rows, expected.found) == pytest.approx((reached.sum(), found))


def test_a_test_file_with_no_row_in_the_top_segment_promises_nothing():
    model, test = dtviz.fit(people(), "y", **SMALL), people(200, 1).query("calls < 4 and age > 40")
    finding = finding_of(model, pd.concat([test, test.assign(age=test["age"] + 0.01)]))
    assert finding.expected(1).rows == 0
    assert str(finding_sentence(finding)).startswith("No group clearly stands out")


def test_the_expected_share_is_that_of_new_rows():
    model, new = dtviz.fit(people(1000), "y", **SMALL), people(5000, 1)
    finding = finding_of(model)
    count = finding.segments.n_top
    reached = leaf_of(model, new).isin(model.segments().index[:count])
    captured = reached[new["y"] == "Yes"].mean()
    assert finding.expected(count).captured == pytest.approx(captured, abs=0.04)
    assert re.fullmatch(
        r"The top (\d segments hold|segment holds) \d+% of the rows and \d+% of the “Yes”; "
        r"expect about \d+% on new rows.",
        str(finding_sentence(finding)),
    )


@pytest.mark.parametrize("numeric", [False, True])
def test_shuffled_targets_lie_on_the_diagonal_and_claim_nothing(numeric):
    depths, heights = np.linspace(0.1, 0.9, 9), []
    for seed in range(12):
        frame = people(300, seed, numeric)
        frame["y"] = np.random.default_rng(seed).permutation(frame["y"])
        finding = finding_of(dtviz.fit(frame, "y", preset="textbook", max_depth=4))
        heights.append([finding.held_out.curve.at(depth).captured for depth in depths])
        assert not re.search(r"\d", str(finding_sentence(finding)))
    np.testing.assert_allclose(np.mean(heights, axis=0), depths, atol=0.035)


def test_of_many_classes_the_rarest_is_the_default():
    penguins = dtviz.load_sample("penguins")
    assert "“Chinstrap”; expect" in dtviz.fit(penguins, **SMALL).to_html()
    assert "“Gentoo”; expect" in dtviz.fit(penguins, positive="Gentoo", **SMALL).to_html()


def test_few_rows_or_none_promise_nothing():
    model = dtviz.fit(dtviz.load_sample("tennis"))
    assert "too few rows to say" in model.to_html()
    loaded = dtviz.load(model.to_json().encode())
    assert "not been checked on new rows" in loaded.to_html()
    for method in (loaded.segments, loaded.stability):
        with pytest.raises(DataError, match="rows"):
            method()


def test_trees_with_different_aims_are_ranked_by_accuracy():
    contenders = {"costly": SMALL | {"costs": {"Yes": 20}}, "plain": SMALL}
    compared = dtviz.compare(people(), "y", contenders=contenders)
    best = compared.scores["accuracy"]
    assert re.match(
        rf"{best.idxmax()} leads by .* accuracy is {best.max():.1%}", str(compared.verdict)
    )


def test_empty_cells_are_not_listed_as_one_more_exception():
    homes = ["owner", "rent", "parents", "hotel", "boat", None] * 40
    frame = pd.DataFrame({"home": homes, "y": ["good" if h == "owner" else "bad" for h in homes]})
    rules = dtviz.fit(frame, "y", positive="bad").segments()["rule"].tolist()
    assert rules == ["home is empty or anything but owner", "home is owner"]


def test_a_leaf_says_why_its_answer_is_not_its_own_majority():
    frame = pd.DataFrame({"x": ["p"] * 90 + ["q"] * 10, "y": ["good"] * 90 + ["bad"] * 10})
    model = dtviz.fit(frame, "y", preset="tuned", shrinkage=100)
    large, small = sorted(model.root.children, key=lambda leaf: -leaf.weight)
    assert "is “good” despite these counts" in str(shrinkage_note(small))
    assert "despite" not in str(shrinkage_note(large))


def test_with_costs_the_main_scores_have_the_cost_even_beside_a_rare_class():
    frame = people(600).query("calls < 5 or age > 60")
    compared = dtviz.compare(frame, "y", contenders={"cart": SMALL | {"costs": {"Yes": 20}}})
    titles = [row[0] for row in main_scores(compared, "en")[1]]
    assert titles[:2] == ["AUC", "Cost per row"]
