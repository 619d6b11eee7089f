import pytest

from dibs.rfds import citations, names
from dibs.rfds.document import head as document
from dibs.rfds.document import states
from dibs.rfds.document.phases import find_phases


@pytest.mark.parametrize(
    ("text", "cited"),
    [
        ("See RFD 1015.", ["1015"]),
        ("see RFD\n1015. Then", ["1015"]),
        ("> see RFD \r\n> 1015", ["1015"]),
        ("// see RFD\n    // 1015", ["1015"]),
        ("RFD\xa01015's, (RFD-1016)", ["1015", "1016"]),
        ("RFDs 1015, 1016 and\n1017 say", ["1015", "1016", "1017"]),
        ("RFD 1015, 2026", ["1015"]),
        ("In RFD 1015, 1000 users took RFD 1016 to 1024 bytes", ["1015", "1016"]),
        ("RFD 2015, 2026-03-04", ["2015"]),
        ("RFD 1015, 1016 and 1017; RFD 7 and 8 others", ["1015", "1016", "1017", "7"]),
        ("RFD 1015/1016, RFDs 1-2, RFD 1017-2", ["1015", "1016", "1", "2", "1017"]),
        ("RFD1015, RFD #7, RFD#8, RFD3", ["1015", "7", "8"]),
        ("an RFD\n\n1015 people", []),
        ("1. Write an RFD\n2. Discuss it", []),
        ("XRFD 1015, RFD 107c, RFD 1.5, ADR 7", []),
    ],
)
def test_what_is_a_citation(text, cited):
    found = list(citations.find_citations(text))
    assert [text[c.digits_start : c.end] for c in found] == [c.digits for c in found] == cited


@pytest.mark.parametrize("value", ["RFD 1015", "1015", "rfd 1015", "[RFD 1015](x.md)", "#1015"])
def test_a_tickets_field_names_an_rfd_however_it_is_typed(value):
    assert citations.numbers_in_field(value) == {1015}


@pytest.mark.parametrize(
    ("name", "digits"),
    [
        ("0005-use-queues.md", "0005"),
        ("5-a.md", "5"),
        ("0000-use-madr.md", "0000"),
        ("007-mail-template.md", "007"),
        ("2026-plan.md", "2026"),
        ("000-design-template.md", None),
        ("template.md", None),
        ("2026-03-04-outage.md", None),
        ("20260304-outage.md", None),
        ("0005-diagram.png", None),
    ],
)
def test_which_files_take_a_number(name, digits):
    assert ((names.plain_file("", name) or [None])[0] or None) == digits


@pytest.mark.parametrize(
    ("text", "title", "state"),
    [
        ("# 5. Use it\n\nDate: 2026-01-05\n\n## Status\n\nAccepted\n", "Use it", "Accepted"),
        ("# 5. A\n\n## Status\nSuperseded by [7. B](0007-b.md)\n", "A", "Superseded"),
        ("# 5. A\n\n## Status\n\n## Context\n\nWords\n", "A", None),
        ('---\n# note\nstatus: "accepted" # why\n---\n# 12 factors\n', "12 factors", "accepted"),
        ("---\ntitle: In front\nstatus: on hold\n---\nWords\n", "In front", "on hold"),
        ("#\xa0RFD\xa00005:\xa0A\n\n**State:**\xa0moved\n", "A", "moved"),
        ("# ADR-0005: A\n\n* Status: rejected\n", "A", "rejected"),
        ("<!--\n# no\n-->\n# RFD 005: A\n\n- **Status**: In Review\n", "A", "In Review"),
        ("0005 - A\n========\n\n| Status | **Done** |\n", "A", "Done"),
        ("# A\n\n| Date | Status |\n|--|--|\n| 2026 | Done |\n", "A", "Done"),
        ("# A\n\n| Status | Done |\n|--|--|\n| Date | 2026 |\n", "A", "Done"),
        ("# A\n\n| Part | Owner | Status |\n|-|-|-|\n| a | b | c |\n| d | e | f |\n", "A", None),
        ("A\n===\n\nStatus\n------\n\nContext\n-------\n", "A", None),
        ("# A\n\n## Status\n\nDone\n---\n", "A", "Done"),
        ("# 2024: the plan\n\n## Notes\n\nStatus: none\n", "2024: the plan", None),
    ],
)
def test_each_tools_style_gives_its_title_and_state(text, title, state):
    assert document.title_and_state(text, "0005") == (title, state)
    changed = document.with_state(document.with_title(text, "0005", "New: one"), "Later")
    assert document.title_and_state(changed, "0005") == ("New: one", "Later")


@pytest.mark.parametrize(
    "plan",
    [
        "### Phase 1: Read\n\nText.\n\n#### Part\n\n### Phase 2 - Write\n\n### Risks\n",
        "### 1. Read\n\n```\n### Fenced\n```\n\n### 2. Write\n",
        "Intro.\n\n1. Read\n   - inner\n2. Write.\n",
        "- **Phase 1:** Read\n- **Phase 2: Write**, then rest\n",
    ],
)
def test_phases_are_subsections_or_items(plan):
    text = f"# A\n\n### Before\n\n## Implementation Plan\n\n{plan}\n## After\n\n### Phase 9: No\n"
    assert [(p.label, p.title) for p in find_phases(text)] == [("1", "Read"), ("2", "Write")]


@pytest.mark.parametrize(
    "piece",
    ["RFD ", "RFD" + " " * 999, "<!--", " ", "\n", "*", "## Status\n", "---\n", "|", "|-\n", "~"],
)
def test_a_megabyte_of_almost_anything_is_read_in_one_pass(piece):
    text = piece * (2**20 // len(piece)) + "\n"
    assert not list(citations.find_citations(text))
    assert document.title_and_state(text, "1") == ("", None)
    assert not find_phases(text)
    assert states.find_state(f"**State:** {text}") is not None
