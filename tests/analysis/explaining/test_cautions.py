"""A caution comes where it matters, its remedy works, and ordinary tables get none."""

import numpy as np
import pandas as pd
import pytest

import dtviz
from dtviz.cli import main
from dtviz.table.samples import SAMPLES
from tests.driving import ROOT

CASES = ROOT / "tests/table/cases"


def kinds(model):
    return [caution.kind for caution in model.notices]


def noise(rows=200):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 3)), columns=list("abc"))
    return frame.assign(y=rng.choice(["p", "q"], rows, p=[0.9, 0.1]))


@pytest.mark.parametrize("name", SAMPLES)
def test_the_samples_get_none(name):
    assert kinds(dtviz.fit(dtviz.load_sample(name), algorithm=SAMPLES[name].algorithm)) == []


@pytest.mark.parametrize("algorithm", ["id3", "c45", "cart"])
def test_a_column_that_gives_the_class_away(algorithm):
    table = dtviz.read_table(CASES / "leak_score.csv")
    (caution,) = dtviz.fit(table, algorithm=algorithm).notices
    assert str(caution).startswith("old_model_score alone predicts churn almost perfectly")
    assert "leak" not in kinds(dtviz.fit(table.with_use(caution.leave_out, False)))


def test_a_column_computed_from_a_numeric_target():
    frame = noise(400).assign(y=lambda rows: rows["a"].rank(), cents=lambda rows: 100 * rows["y"])
    assert [c.leave_out for c in dtviz.fit(frame.drop(columns="a"), "y").notices] == ["cents"]


def test_a_leak_that_stands_in_the_table_as_a_code_and_as_its_label():
    frame = noise(300).assign(code=np.arange(300) % 6)
    frame = frame.assign(label=frame["code"].map("grade {}".format), y=frame["code"] > 3)
    (first,) = dtviz.fit(frame, "y").notices
    (second,) = dtviz.fit(frame.drop(columns=first.leave_out), "y").notices
    assert {first.leave_out, second.leave_out} == {"code", "label"}


def test_classes_that_lie_far_apart_are_no_leak():
    iris = dtviz.load_sample("iris")
    frame = iris.frame[iris.features].assign(y=np.arange(150) < 50)
    assert kinds(dtviz.fit(frame, "y")) == []


def test_copies_and_their_remedy():
    table = dtviz.read_table(CASES / "repeated_rows.csv")
    caution = dtviz.fit(table).notices[-1]
    assert str(caution).startswith("150 of the 200 rows repeat an earlier row")
    model = dtviz.fit(table, **caution.options)
    assert (model.root.weight, "copies" in kinds(model)) == (50, False)


def test_some_rows_pasted_twice_are_copies_but_many_rows_of_zeros_are_not():
    frame = noise()
    assert "copies" in kinds(dtviz.fit(pd.concat([frame, frame[:50]]), "y"))
    frame.loc[:80, list("abc")] = 0.0
    assert "copies" not in kinds(dtviz.fit(frame, "y"))


@pytest.mark.parametrize("options", [{}, {"preset": "practical"}, {"algorithm": "c45"}])
def test_a_single_leaf_offers_the_best_splits(options):
    (caution,) = dtviz.fit(noise(), "y", **options).notices
    assert "on unseen rows" in str(caution)
    assert 2 <= dtviz.fit(noise(), "y", **options, **caution.options).n_leaves <= 4


@pytest.mark.parametrize("asked", [{"max_depth": 0}, {"max_leaves": 1}, {"overrides": {(): None}}])
def test_a_leaf_that_was_asked_for_needs_no_caution(asked):
    assert kinds(dtviz.fit(dtviz.load_sample("iris"), **asked)) == []


def test_the_command_names_arguments_that_work(tmp_path, capsys):
    noise().to_csv(path := tmp_path / "noise.csv", index=False)
    for algorithm in ("cart", "c45"):
        command = ["fit", str(path), "--algorithm", algorithm, "--format", "rules"]
        assert main(command) == 0
        remedy = capsys.readouterr().err.split("Show the best splits anyway: ")[1].split()
        assert main([*command, *remedy]) == 0
        assert capsys.readouterr().out.count("If ") > 1


@pytest.mark.parametrize(("role", "rows"), [("count", "6 of 8"), ("weight", "1.5 of 2")])
def test_the_command_takes_counts_and_weights(tmp_path, capsys, role, rows):
    (path := tmp_path / "t.csv").write_text("x,k,y\na,6,p\na,2,q\n")
    assert main(["fit", str(path), f"--{role}", "k", "--target", "y", "--use", "x"]) == 0
    assert rows in capsys.readouterr().out
