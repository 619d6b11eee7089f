"""Folders laid out as other projects lay theirs out. The forms are theirs, and the words ours."""

import difflib
import itertools
import re
from typing import NamedTuple

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from dibs.rfds.document.relations import REVERSE
from tests.support.repos import Folder
from tests.support.rfds import codes, refusal, rfds, row_register

BODY = "## Context\n\nStatus: not this one.\n\n## Consequences\n\nNone yet.\n"
PARTS = "# Summary\n\nIn short.\n\n# Drawbacks\n\nMore parts.\n"


class Style(NamedTuple):
    """`{n}` is a document's number, `{slug}` and `{title}` its own."""

    path: str
    text: str
    state: str | None
    #: Where a third document goes.
    third: str
    label: str
    has_title: bool = True

    def write(self, place, line_end="\n"):
        for n, title in enumerate(("Poll it", "Push it"), 1):
            values = {"n": n, "title": title, "slug": title.lower().replace(" ", "-")}
            text = self.text.format(**values).replace("\n", line_end)
            place.write(self.path.format(**values), text)
        if self is SITE:
            place.write("SERIALS.usda", row_register({1001: "poll-it", 1002: "push-it"}))


SITE = Style(
    "rfd/100{n}-{slug}/README.md",
    "# RFD 100{n}: {title}\n\n**State:** discussion\n\n" + BODY,
    "discussion",
    "rfd/1003-third/README.md",
    "RFD 1001",
)
STYLES = {
    "a register": SITE,
    "adr-tools": Style(
        "doc/adr/000{n}-{slug}.md",
        "# {n}. {title}\n\nDate: 13/02/2016\n\n## Status\n\nAccepted\n\n" + BODY,
        "Accepted",
        "doc/adr/0003-third.md",
        "ADR 0001",
    ),
    "GOV.UK": Style(
        "docs/architecture/decisions/000{n}-{slug}.md",
        "# {n}. {title}\n\nDate: 2017-07-14\n\n## Status\n\nPending\n\n" + BODY,
        "Pending",
        "docs/architecture/decisions/0003-third.md",
        "ADR 0001",
    ),
    "Home Assistant": Style(
        "adr/000{n}-{slug}.md",
        "# 000{n}. {title}\n\n## Status\n\nAccepted\n\n" + BODY,
        "Accepted",
        "adr/0003-third.md",
        "ADR 0001",
    ),
    "MADR": Style(
        "docs/decisions/000{n}-{slug}.md",
        '---\nstatus: "accepted"\ndate: 2024-01-05\n---\n\n# {title}\n\n' + BODY,
        "accepted",
        "docs/decisions/0003-third.md",
        "ADR 0001",
    ),
    "MADR with no state": Style(
        "docs/decisions/000{n}-{slug}.md",
        "# {title}\n\n" + BODY,
        None,
        "docs/decisions/0003-third.md",
        "ADR 0001",
    ),
    "jp": Style(
        "docs/rfd/00{n}-{slug}.md",
        "# RFD 00{n}: {title}\n\n- **Status**: Implemented\n- **Authors**: Bo <bo@example.org>\n"
        "- **Summary**: Two\n  lines.\n\n" + BODY,
        "Implemented",
        "docs/rfd/003-third.md",
        "RFD 001",
    ),
    "log4brains": Style(
        "docs/adr/2024010{n}-{slug}.md",
        "# {title}\n\n- Status: accepted\n- Date: 2024-01-0{n}\n\n" + BODY,
        "accepted",
        "docs/adr/20261201-third.md",
        "ADR 20240101-poll-it",
    ),
    "Backstage": Style(
        "docs/architecture-decisions/adr00{n}-{slug}.md",
        "---\nid: page-{n}\ntitle: 'ADR00{n}: {title}'\n---\n\n" + BODY,
        None,
        "docs/architecture-decisions/adr003-third.md",
        "ADR 001",
    ),
    "Cosmos SDK": Style(
        "docs/architecture/adr-00{n}-{slug}.md",
        "# ADR 00{n}: {title}\n\n## Changelog\n\n* 2020-01-05: begun\n\n## Status\n\nACCEPTED\n\n"
        + BODY,
        "ACCEPTED",
        "docs/architecture/adr-003-third.md",
        "ADR 001",
    ),
    "Arachne": Style(
        "adr-00{n}-{slug}.md",
        "# {title}\n\n" + BODY + "\n## Status\n\nPROPOSED\n",
        "PROPOSED",
        "adr-003-third.md",
        "ADR 001",
    ),
    "GitHub's runner": Style(
        "docs/adrs/000{n}-{slug}.md",
        "# ADR 000{n}: {title}\n\n**Date**: 2020-01-13\n\n**Status**: Accepted\n\n" + BODY,
        "Accepted",
        "docs/adrs/0003-third.md",
        "ADR 0001",
    ),
    "Rust": Style(
        "text/000{n}-{slug}.md",
        "- Feature Name: `x`\n- Start Date: 2015-01-05\n\n" + PARTS,
        None,
        "text/0003-third.md",
        "RFC 0001",
        has_title=False,
    ),
    "Ember": Style(
        "text/000{n}-{slug}.md",
        "---\nstart-date: 2014-08-18T00:00:00.000Z\nteams:\n  - core\nstage: released\n---\n\n"
        + PARTS,
        "released",
        "text/0003-third.md",
        "RFC 0001",
        has_title=False,
    ),
    "Teleport": Style(
        "rfd/000{n}-{slug}.md",
        "---\nauthors: Bo (bo@example.org)\nstate: draft\n---\n\n# RFD {n} - {title}\n\n" + BODY,
        "draft",
        "rfd/0003-third.md",
        "RFD 0001",
    ),
    "Triton": Style(
        "rfd/000{n}/README.md",
        "----\nauthors: Bo\nstate: draft\n----\n\n<!-- A licence. -->\n\n# RFD {n} {title}\n\n"
        + BODY,
        "draft",
        "rfd/0003/README.md",
        "RFD 0001",
    ),
    "folders with slugs": Style(
        "services/api/Docs/ADR/000{n}-{slug}/index.md",
        "# {title}\n\n| Status | Accepted |\n|---|---|\n| Date | 2024-01-05 |\n\n" + BODY,
        "Accepted",
        "services/api/Docs/ADR/0003-third/README.md",
        "ADR 0001",
    ),
    "one line": Style(
        "ADR/ADR00{n}-{slug}.md",
        "# {title}\n\n**Date**: 2024-01-05 | **Status**: Accepted | **Author**: Bo\n\n" + BODY,
        "Accepted",
        "ADR/ADR003-third.md",
        "ADR 001",
    ),
    "said twice": Style(
        "rfcs/2024-01-0{n}-{slug}.md",
        "---\ntitle: {title}\nstatus: accepted\n---\n# {title}\n\n## Status\n\nAccepted\n\n" + BODY,
        "accepted",
        "rfcs/2026-12-01-third.md",
        "RFC 2024-01-01-poll-it",
    ),
    "a dated list": Style(
        "docs/adr/ADR-00{n}.md",
        "# ADR-00{n}: {title}\n\n## Status\n\n- 2024-01-01: Proposed\n- 2024-02-01: Accepted\n\n"
        + BODY,
        "Accepted",
        "docs/adr/ADR-003.md",
        "ADR 001",
    ),
}


@pytest.mark.parametrize("name", STYLES)
def test_a_folder_is_read_with_no_set_up_and_a_new_document_joins_it(folder, name):
    style = STYLES[name]
    style.write(folder)
    listed = rfds(folder).list()
    titles = ["Poll it", "Push it"] if style.has_title else ["poll-it", "push-it"]
    assert [(rfd.title, rfd.state) for rfd in listed] == [(title, style.state) for title in titles]
    assert (listed[0].label, listed.problems) == (style.label, [])

    made = rfds(folder).new("Third", supersedes=[rfd.number for rfd in listed])
    assert (made.path, made.title) == (style.third, "Third")
    assert made.state.lower() in ("proposed", "draft", "prediscussion")
    assert set(made.links) == {("supersedes", rfd.number) for rfd in listed}
    for old in rfds(folder).list()[:2]:
        assert old.state.lower() in ("superseded", "moved")
        assert old.links == (("superseded-by", made.number),)
    assert [mention.id for mention in rfds(folder).show(listed[0].number).cited_by] == [made.label]
    assert codes(folder) == []


TITLES = st.sampled_from(
    ["Summary", "12 factors", "a | b", "Status: done", "no", "[x] and \\ y", "Größe ✓", "Don't"]
) | st.from_regex(r"[A-Z][a-z]{1,6}( [a-z0-9#:\"*_(),.]{1,6}){0,3}", fullmatch=True)
STEPS = st.tuples(
    st.integers(0, 1),
    st.tuples(st.just("state"), st.sampled_from(["Rejected", "In Review", "frozen", "Accepted"]))
    | st.tuples(st.just("retitle"), TITLES)
    | st.tuples(st.just("link"), st.sampled_from(sorted(REVERSE))),
)
_RUNS = itertools.count()


def lines_lost(before, after):
    """The lines of `before` that are changed or gone, and those of `after` that are new."""
    old, new = before.splitlines(keepends=True), after.splitlines(keepends=True)
    steps = difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    changes = [(old[a:b], new[c:d]) for kind, a, b, c, d in steps if kind != "equal"]
    return ([line for pair in changes for line in pair[n] if line.strip()] for n in (0, 1))


@pytest.mark.parametrize("name", STYLES)
@settings(max_examples=8)
@example(
    steps=[
        (0, ("link", "amended-by")),
        (0, ("retitle", "Summary")),
        (0, ("state", "frozen")),
        (0, ("link", "requires")),
    ],
    line_end="\n",
)
@given(steps=st.lists(STEPS, min_size=3, max_size=6), line_end=st.sampled_from(["\n", "\r\n"]))
def test_changes_read_back_as_written_and_touch_no_other_line(tmp_path, name, steps, line_end):
    place = Folder(tmp_path.resolve() / str(next(_RUNS)))
    STYLES[name].write(place, line_end)
    site = rfds(place)
    for which, (command, value) in steps:
        old = site.list()
        texts = [place.read(rfd.path) for rfd in old]
        expected = [{"title": r.title, "state": r.state, "links": set(r.links)} for r in old]
        one, other = old[which], old[1 - which]
        if command == "state":
            value = "published" if STYLES[name] is SITE else value
            site.state(one.number, value)
            expected[which]["state"] = value
            about = [one.state, value]
        elif command == "retitle":
            site.retitle(one.number, value)
            expected[which]["title"] = value
            about = [one.title, "title:", "# ", "]("]
        elif value.startswith("supersede") and (
            (REVERSE[value], other.number) in one.links or (value, one.number) in other.links
        ):
            assert "already" in refusal(place, site.link, one.number, value, other.number)
            continue
        else:
            site.link(one.number, value, other.number)
            about = ["supersede", "amend", "extend", "require", "moved"]
            for n, relation in ((which, value), (1 - which, REVERSE[value])):
                expected[n]["links"].add((relation, old[1 - n].number))
                if relation == "superseded-by":
                    expected[n]["state"] = "moved" if STYLES[name] is SITE else "superseded"
                    about.append(old[n].state)

        for rfd, wanted, before in zip(site.list(), expected, texts, strict=True):
            # A document that is no longer superseded no longer says so in its state.
            dropped = {link for link in wanted["links"] if link[0] == "superseded-by"}
            assert wanted["links"] - (dropped if command == "state" else set()) <= set(rfd.links)
            assert set(rfd.links) <= wanted["links"]
            assert rfd.title == wanted["title"]
            assert str(rfd.state).lower() == str(wanted["state"]).lower()
            after = place.read(rfd.path)
            lost, gained = lines_lost(before, after)
            concerns = re.compile("|".join(map(re.escape, filter(None, about))), re.IGNORECASE)
            assert all(concerns.search(line) for line in (*lost, *gained)), (before, after)
            assert len(lost) <= (0 if command == "state" and rfd.number != one.number else 8)
            assert set(re.findall(r"\r?\n", after)) == {line_end}
            for kept in (BODY, PARTS):
                assert (kept in before.replace("\r", "")) == (kept in after.replace("\r", ""))
        if command == "state":
            assert site.list()[which].state == value
