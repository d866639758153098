"""The two sheets and the Markdown solution, on tables that are not made-up exercises."""

import html
import re

import pandas as pd
import pytest

import dtviz
from dtviz.export.sheets.solution import worked_solution
from dtviz.table.samples import SAMPLES
from tests.calculator import adds_up
from tests.made_up import awkward, mixed


def _model(sample, **options):
    return dtviz.fit(dtviz.load_sample(sample), **options)


def _words(page):
    body = re.sub(r"<style>.*</style>|<wbr>|</?b>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", body)).split())


def test_the_melons_solution_is_short_and_has_the_books_figures():
    text = worked_solution(_model("watermelon-3.0", algorithm="id3").fitted)
    assert len(text.splitlines()) < 200
    assert "| 17 | 青绿 | 蜷缩 | 沉闷 | 稍糊 | 稍凹 | 硬滑 | 0.719 | 0.103 | 否 |" in text
    root = text.split("## Step")[1]
    cuts = [line.split(" | ")[1:] for line in root.splitlines() if "Threshold t of 密度" in line]
    assert sum(map(len, cuts)) == 16
    for feature, gain in {
        "纹理": "0.381",
        "脐部": "0.289",
        "密度": "0.262",
        "含糖率": "0.349",
    }.items():
        assert re.search(rf"^\| \**{feature}.* = {gain}\$ \|$", root, re.MULTILINE)


def test_every_grouping_has_li_hangs_gini_index():
    root = worked_solution(_model("loan").fitted).split("## Step")[1]
    indices = re.findall(r"= ([\d.]+)\$ \| \$", root)
    assert [round(float(n), 2) for n in indices] == [0.44, 0.48, 0.44, 0.32, 0.27, 0.32, 0.47, 0.36]


def test_zhous_pruning_example():
    held_out = {"prune": "holdout", "validation": [4, 5, 8, 9, 11, 12, 13]}
    model = _model("watermelon-2.0", algorithm="id3", overrides={(): "脐部"}, **held_out)
    assert "use this split, whatever its score: 脐部 = 凹陷" in _words(model.questions())
    assert "42.9% right (3 of 7) 57.1% right (4 of 7) Prune" in _words(model.solutions())


def test_the_questions_state_the_settings_and_give_nothing_away():
    page = _model("tennis-numeric", algorithm="c45", preset="practical", max_depth=3).questions()
    for stated in ("Max depth 3", "Min rows in a leaf 2", "Error-based pruning", "Confidence 0.25"):
        assert stated in _words(page)
    assert not re.search(r"<svg|0\.940|0\.247|✓", page)


@pytest.mark.parametrize(
    "name", [name for name in SAMPLES if not SAMPLES[name].translation or "-en" in name]
)
def test_every_small_sample_gets_both_sheets_and_a_large_one_is_refused(name):
    model = _model(name, algorithm=SAMPLES[name].algorithm, preset="textbook", max_depth=2)
    if len(dtviz.load_sample(name).frame) > 100:
        with pytest.raises(dtviz.DataError, match="at most 100 rows"):
            model.questions()
        return
    for page in (model.questions("zh"), model.solutions("zh")):
        assert "<math" in page
        assert not re.search(r"<script|src=|url\(|href=\"(?!data:)|\\[a-z]|\$|\*\*", page)


def test_markdown_still_works_out_a_small_tree_of_a_large_table():
    text = worked_solution(_model("penguins", preset="practical", max_depth=1).fitted)
    assert text.count("## Step") == 1
    assert "| Row |" not in text


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("preset", ["textbook", "practical"])
@pytest.mark.parametrize(
    ("algorithm", "n_classes"), [("id3", 9), ("c45", 2), ("cart", 3), ("cart", 0)]
)
def test_lines_add_up_on_random_tables_with_gaps(seed, preset, algorithm, n_classes):
    model = dtviz.fit(
        mixed(seed, 30, n_classes), "y", algorithm=algorithm, preset=preset, max_depth=2
    )
    workings = re.findall(r"\$([^$]* = [\d.]+)\$", worked_solution(model.fitted))
    assert workings or model.n_leaves == 1
    assert [working for working in workings if not adds_up(working)] == []


def test_users_text_stays_text():
    cells = ["<script>a</script>", "$x$ **y**", "a|b"] * 2
    frame = pd.DataFrame({"<i>$1 $2": cells, "y": ["<p>", "*", "*"] * 2})
    model = dtviz.fit(frame, "y", algorithm="id3")
    for page in (model.questions(), model.solutions()):
        assert not re.search("<script|<i>", page)
        assert all(text in _words(page) for text in ("<i>$1 $2", *cells))

    model = dtviz.fit(awkward(), "http://y -> z", algorithm="id3", max_depth=1)
    text = worked_solution(model.fitted, "zh").split("```")[-1]
    assert r"\$x\$" in text
    assert not re.search(
        "%|<b>|a_b", "".join(re.findall(r"(?<!\\)\$(.*?)(?<!\\)\$", text.replace("$$", "$")))
    )


def test_counts_costs_and_order_are_stated_and_used():
    sizes = pd.Categorical(list("SMLSML"), list("SML"), ordered=True)
    frame = pd.DataFrame({"size": sizes, "y": list("aaabbb"), "n": [5, 1, 4, 1, 3, 2]})
    model = dtviz.fit(frame, "y", count="n", costs={"b": 2}, max_depth=1)
    asked, solved = _words(model.questions()), _words(model.solutions())
    scale = 16 / (10 + 2 * 6)
    stated = ("size y n 1 S a 5", "size: S < M < L", f"a × {scale:.4f}, b × {2 * scale:.3f}")
    assert all(text in asked for text in stated)
    assert f"S ({5 * scale:.2f} : {2 * scale:.2f}) ≥ M" in solved
    assert f"≤ M ({6 * scale:.2f} : {8 * scale:.2f}) L" in solved
    assert "S, L" not in solved


def test_a_split_by_hand_into_bands_is_worked_out():
    model = _model("regression-5.2", overrides={(): ("x", [3.5, 6.5])}, max_depth=1)
    assert "(3; 4.72)" in _words(model.solutions())


def test_a_tuned_tree_with_gaps_gets_sheets():
    model = dtviz.fit(mixed(0, 80, 2), "y", preset="tuned", leaves=3)
    assert "form a branch of their own" in _words(model.questions())
    assert "and less the penalty" in _words(model.solutions())
