"""The examples in the docs run, and the docs' links and limits are true."""

import inspect
import re
import shlex
import shutil
from dataclasses import asdict

import pytest

import dtviz
from dtviz import charts, estimators
from dtviz.cli import main
from dtviz.limits import Limits
from tests.driving import ROOT

PAGES = [*sorted(ROOT.glob("README*.md")), *sorted(ROOT.glob("docs/*.md"))]


def _blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "data", tmp_path / "data")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    names = {}
    for block in _blocks(page, "python"):
        exec(block, names)
    for line in "".join(_blocks(page, "sh")).splitlines():
        if re.match("dtviz (fit|compare|predict|exercise)", line):
            assert main(shlex.split(line, comments=True)[1:]) == 0, line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


def test_the_stated_limits_are_those_in_force():
    manual = (ROOT / "docs" / "hosting.md").read_text("utf-8")
    stated = re.findall(r"\| `DTVIZ_MAX_(\w+)` \|.*?\| ([\d,]+) \|", manual)
    assert {name.lower(): int(value.replace(",", "")) for name, value in stated} == asdict(Limits())


@pytest.mark.parametrize(
    "owner",
    [dtviz, dtviz.Model, dtviz.Table, dtviz.Exercise, charts, estimators.CARTClassifier],
    ids=lambda owner: owner.__name__,
)
def test_a_notebook_can_show_each_public_signature(owner):
    """That evaluates the annotations, and ``pd.Series[float]`` exists only for type checkers."""
    public = [one for name, one in inspect.getmembers(owner, callable) if name[0] != "_"]
    assert [inspect.signature(one) for one in public if inspect.isroutine(one)]
