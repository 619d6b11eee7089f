"""Heads that could be misread, so that a change would overwrite something else."""

import pytest

from dibs.rfds.document import additions, fields, relations
from dibs.rfds.document import head as document
from tests.support.rfds import rfds, write_site

FIELDS, MORE = "- Start Date: 2020-01-02\n\n", "\n\nProse.\n\n# 2. Motivation\n"


@pytest.mark.parametrize(
    "text",
    [
        *(f"# {words}{MORE}" for words in ("1. Summary", "[Summary](#summary)", "📝 Summary")),
        f"# Summary {{#summary}}{MORE}",
        f"{FIELDS}# Contexte{MORE}",
        "Prose.\n\n# Appendix\n\nMore.\n",
        "# Meta\n- Status: Approved\n\n# Summary\n",
    ],
)
def test_a_retitle_leaves_a_sections_heading(text):
    title, state = document.title_and_state(text, "0001", "use-queues")
    changed = document.with_title(text, "0001", "New", "use-queues")
    assert (title, changed) == ("", f"# New\n\n{text}")
    assert document.title_and_state(changed, "0001", "new") == ("New", state)


@pytest.mark.parametrize(
    ("text", "old"),
    [
        (f"{FIELDS}# Use a queue{MORE}", "Use a queue"),
        (f"{FIELDS}# Stop polling\n\n# Summary\n", "Stop polling"),
        ("# Use queues #\n", "Use queues"),
        ("---\ntitle: Use queues\n---\n\n# Requirements\n\nProse.\n", "Use queues"),
        ("+++\nweight = 1\n+++\n\n# Use queues\n", "Use queues"),
    ],
)
def test_a_retitle_changes_only_the_title(text, old):
    assert document.title_of(text, "0001", "use-queues") == old
    assert document.with_title(text, "0001", "New", "use-queues") == text.replace(old, "New")


@pytest.mark.parametrize(
    "form",
    [
        *(f"{name}\n\n@" for name in ("## **Status**", "## 1. Status", "## 🚦 Status ##")),
        "#### Status\n\n@",
        "## Metadata\n\n- Status: @",
        "<!--\nStatus: proposed | accepted\n-->\n\nStatus: @",
        "<!--\n## Status\n\nOld\n-->\n\n## Status\n\n@",
        "* Status: <!-- one of these --> @",
        "Status: Proposed → @",
        "## Status\n\nDate: 2020-01-02\n\n@",
        "## Status\n\nThis ADR is @, see below.",
        "## Status\n\n![@](https://example.org/status-@-green)",
        "## Status\n\n| Status | Owner |\n|---|---|\n| @ | Bo |",
        "## Design\n\n### State\n\nA reducer holds the list.\n\n## Status\n\n@",
    ],
)
def test_only_the_state_changes(form):
    text = f"# Use queues\n\n{form}\n\n## Context\n"
    old = text.replace("@", "Accepted")
    assert document.title_and_state(old, "0001")[1] == "Accepted"
    assert additions.with_state(old, "Rejected") == text.replace("@", "Rejected")
    linked = additions.with_relation(old, "amends", "ADR 2", "ADR 2")
    assert [each.target for each in relations.find_relations(linked)] == ["ADR 2"]


@pytest.mark.parametrize(
    "words",
    [
        "## Context\n\nNone.\n\n## State\n\nWe keep it in Redis.",
        "## Design\n\n### Status\n\nJobs have a status field.",
        "## Status\n\nThe team is still talking.",
        "State: we keep it in Redis.",
    ],
)
def test_a_new_state_overwrites_no_prose(words):
    changed = additions.with_state(f"# Use queues\n\n{words}\n", "Rejected")
    assert document.title_and_state(changed, "0001")[1] == "Rejected"
    assert words.split("\n")[-1].removeprefix("State: ") in changed


@pytest.mark.parametrize(
    ("new", "boxes"),
    [("Rejected", "- [x] Rejected\n"), ("Later", "- [ ] Rejected\n- [x] Later\n")],
)
def test_the_tick_moves_in_a_list_of_choices(new, boxes):
    start = "# Use queues\n\n## Status\n\n- [ ] Proposed\n"
    text = f"{start}- [x] Accepted\n- [ ] Rejected\n"
    assert document.title_and_state(text, "0001")[1] == "Accepted"
    assert additions.with_state(text, new) == f"{start}- [ ] Accepted\n{boxes}"


@pytest.mark.parametrize(
    "text",
    [
        "# A\n\n## Context\n\nNone.\n\n## Date\n\n2020-01-02\n\n## Authors\n\n- Ann\n- Bo\n\nOr.\n",
        "# A\n\n- Authors:\n  - Ann\n  - Bo\n- Date: 2020-01-02\n",
        "---\ndate: 2020-01-02\nauthors:\n  - name: Ann\n  - Bo\n---\n# A\n",
    ],
)
def test_the_date_and_the_authors(text):
    assert fields.date_and_authors(text) == ("2020-01-02", ("Ann", "Bo"))


@pytest.mark.parametrize("has_register", [False, True])
def test_a_title_keeps_a_last_mark_that_would_close_its_heading(folder, has_register):
    if has_register:
        write_site(folder, {1000: "a"})
    made = rfds(folder).new("Dial #")
    assert made.title == "Dial #"
    for title in ("Dial ##", "C#", "Dial #"):
        assert rfds(folder).retitle(made.number, title).title == title
        assert rfds(folder).list()[-1].title == title
