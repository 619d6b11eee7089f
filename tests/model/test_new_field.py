"""The architecture page's recipe for a new field works, on a copy of the source."""

import re
import shutil
from pathlib import Path

import pytest

import dibs

PAGE = Path(__file__).parents[2] / "docs/architecture.md"


def edit(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    copy = tmp_path_factory.mktemp("source") / "dibs"
    shutil.copytree(Path(dibs.__file__).parent, copy)
    (declaration,) = re.findall(r"(?ms)^```python\n(.*?)^```$", PAGE.read_text(encoding="utf-8"))
    edit(copy / "model/fields.py", "\nFIELDS = (", f"\n{declaration}FIELDS = (ESTIMATE,")
    api = copy / "workspace/api.py"
    edit(api, " implements: str | None = None,", " implements=None, estimate=None,")
    edit(api, " implements=implements,", " implements=implements, estimate=estimate,")
    return copy.parent


@pytest.fixture(autouse=True)
def with_the_field(source, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(source))


@pytest.mark.parametrize("place", [(), ("--vault", "notes", "-p", "Home")], ids=["ticket", "task"])
def test_it_has_an_option_a_check_and_a_place_in_json_and_in_queries(repo, place):
    repo.write("notes/Home/index.md", "")
    repo.dibs("add", "Long", "--estimate", "10", *place)
    repo.dibs("add", "Short", "--estimate", "2", *place)
    cards = repo.json("list", "--sort", "estimate", *place)
    assert [(card["title"], card["estimate"]) for card in cards] == [("Short", 2), ("Long", 10)]
    assert "a number" in repo.refused("add", "Vague", "--estimate", "soon", *place)


def test_it_merges_by_its_rule(repo):
    repo.dibs("init")
    ticket = repo.json("add", "Export", "--estimate", "5")["id"]
    repo.commit()
    branch = repo.worktree("branch")
    for side, days in ((repo, "8"), (branch, "3")):
        side.dibs("edit", ticket, "--estimate", days)
        side.commit()
    repo.git("merge", "branch")
    assert repo.json("show", ticket)["estimate"] == 3
