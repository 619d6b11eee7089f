import pytest

from tests.support.rfds import adr, rfds

ONE, TWO = "0001", "0002"
STATED = {
    "## Status\n\nAccepted\n\nSupersedes [1. A](0001-a.md)\n\nAmended by [2. B](0002-b.md)\n": [
        ("supersedes", ONE),
        ("amended-by", TWO),
    ],
    "## Status\n\nSuperceded by [2. B \\[x\\]](./0002-b.md#why)\n": [("superseded-by", TWO)],
    "## Status\n\nAccepted. Extends ADR-1 and ADR-2.\n": [("extends", ONE), ("extends", TWO)],
    "* Status: superseded by [ADR-0002](0002-b.md)\n": [("superseded-by", TWO)],
    "**Status**: Superseded by\nADR-002\n": [("superseded-by", TWO)],
    "- **Required by**: [ADR 001],\n  [ADR 002]\n": [("required-by", ONE), ("required-by", TWO)],
    "| Status | Accepted |\n|---|---|\n| Requires | 1 |\n": [("requires", ONE)],
    "## Context\n\nWhy.\n\n## Links\n\n* Amends [A](0001-a.md)\n": [("amends", ONE)],
    ":::note\nThis ADR has been superseded by [ADR2](0002-b.md).\n": [("superseded-by", TWO)],
    "## Status\n\nSuperceded by [ADR 2. B](0002-b.html)\n": [("superseded-by", TWO)],
    "**Status**: [SUPERSEDED by ADR-002]\n": [("superseded-by", TWO)],
    "* Status: [superseded by ADR-0002](0002-b.md)\n": [("superseded-by", TWO)],
    "Supersedes: ADR 9\n": [("supersedes", "9")],
    "Requires 2, or more, nodes. ADR 2 amends ADR 1.\n": [],
    "## Context\n\nExtends ADR 1 in spirit.\n": [],
    "<!-- Supersedes ADR 1 -->\n\n```\nAmends ADR 1\n```\n": [],
    "Status: Accepted (was: Superseded by ADR 2)\n": [],
}


@pytest.fixture
def third(folder):
    folder.write("doc/adr/0001-a.md", adr(1, "A"))
    folder.write("doc/adr/0002-b.md", adr(2, "B"))

    def read(text):
        folder.write("doc/adr/0003-c.md", text)
        return rfds(folder).list()[2]

    return read


@pytest.mark.parametrize("text", STATED)
def test_a_relation_is_read_where_a_document_states_it_and_not_in_prose(third, text):
    assert list(third(f"# C\n\n{text}").links) == STATED[text]


def test_relations_are_read_from_front_matter(third):
    keys = "status: superseded by ADR-0002\namends: [1, ADR-2]\nrequired_by:\n  - 0001-a.md\n"
    assert set(third(f"---\n{keys}---\n# C\n").links) == {
        ("superseded-by", TWO),
        ("amends", ONE),
        ("amends", TWO),
        ("required-by", ONE),
    }


@pytest.mark.parametrize(
    "text",
    [
        "# C\n\n- **Authors**: Ada, Bo\n- **Date**: 2026-01-05\n",
        "# C\n\n**Date:** 2026-01-05 **Author:** [Ada](https://example.org) and Bo\n",
        "# C\n\n| Date | Authors | Status |\n|---|---|---|\n| 2026-01-05 | Ada, Bo | Done |\n",
        "---\ndate: 2026-01-05T10:00:00Z\ndecision-makers:\n  - Ada\n  - Bo\n---\n# C\n",
        "# C\n\nDate\n----\n\n2026-01-05\n\nAuthors\n-------\n\n- Ada\n- Bo\n",
        "# C\n\n## Date: 2026-01-05\n\n## Authors: Ada, Bo\n",
        '+++\ndate = 2026-01-05T10:00:00Z\nauthors = [\n  "Ada",\n  "Bo",\n]\n+++\n# C\n',
        "- Start Date: 2026-01-05\n- Authors: Ada,\n  Bo\n\n# Summary\n",
    ],
)
def test_the_date_and_the_authors_are_read_in_every_style(third, text):
    found = third(text)
    assert (found.date, found.authors, found.label) == ("2026-01-05", ("Ada", "Bo"), "ADR 0003")


def test_front_matter_in_toml_is_read_changed_and_copied(folder):
    head = (
        '+++\nnote = """\ntitle = "No"\n"""\ntitle = {}  # ours\n\n'
        '[menu.main]\nstatus = "x"\n\n[extra]\nstatus = {}\namends = []\n+++\n'
    )
    folder.write("doc/adr/0001-a.md", head.format("'A'", '"accepted"') + "\n## Context\n")
    [first] = rfds(folder).list()
    assert (first.title, first.state) == ("A", "accepted")
    second = rfds(folder).new('Say "hi" \\ NNN')
    assert folder.read(second.path).startswith(
        '+++\ntitle = "Say \\"hi\\" \\\\ NNN"\n\n[extra]\nstatus = "proposed"\n+++\n'
    )
    rfds(folder).state(ONE, "rejected")
    rfds(folder).link(ONE, "amends", TWO)
    first = rfds(folder).retitle(ONE, 'A "b"')
    assert folder.read(first.path).startswith(head.format('"A \\"b\\""', '"rejected"'))
    assert [list(each.links) for each in rfds(folder).list()] == [
        [("amends", TWO)],
        [("amended-by", ONE)],
    ]
