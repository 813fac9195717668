"""The manual's examples run, and its links lead somewhere."""

import re
import shutil

import numpy
import pytest
from conftest import ENGLISH, ROOT, write_rows

import keygist
from keygist.jobs.options import TAKEN
from keygist.runtime.folder import BUNDLED

PAGES = [*ROOT.glob("README*.md"), *sorted(ROOT.glob("docs/*.md"))]
RUNNABLE = "README README.zh api explaining headlines keywords scoring summaries".split()


def prose(page):
    return re.sub("(?ms)^```.*?^```", "", page.read_text("utf-8"))


@pytest.mark.parametrize("page", [p for p in PAGES if p.stem in RUNNABLE], ids=lambda p: p.stem)
def test_the_python_examples_run(page, tmp_path, monkeypatch):
    """Among the files and names that they speak of."""
    monkeypatch.chdir(tmp_path)
    for name in ("mine", "kign"):
        shutil.copytree(BUNDLED / "headline-en", tmp_path / "runs" / name)
    shutil.copytree(ROOT / "examples", "reports", ignore=shutil.ignore_patterns("*.csv"))
    rows = [{"text": ENGLISH, "summary": "Ferries go electric"}]
    write_rows(tmp_path / "test.jsonl", rows)
    (tmp_path / "news.csv").write_text("text\nThe ferry is late.\n")
    examples = re.findall("(?ms)^```python\n(.*?)^```", page.read_text("utf-8"))
    assert examples
    for example in examples:
        exec(example, {"keygist": keygist, "numpy": numpy, "text": ENGLISH, "rows": rows})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall("(?m)^#+ (.*)", prose(target))
            slugs = [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings]
            assert anchor in slugs, path


def test_the_reference_names_every_export_and_option():
    words = set(re.findall(r"`(\w+)", (ROOT / "docs/api.md").read_text("utf-8")))
    options = {name for job in TAKEN if job != "graph" for name in TAKEN[job]}
    assert {*keygist.__all__, *options} - words == set()
