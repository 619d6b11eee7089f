"""The rules for a folder with no register. What people can live with is only a warning."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from dibs.core.errors import FileError, shell_word
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.core.problems import Problem, unreadable
from dibs.core.text import line_at
from dibs.formats.citations import LineFinder
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.links import markdown_targets, target_after
from dibs.formats.markdown import without_code
from dibs.rfds import citations
from dibs.rfds.document import relations, states
from dibs.rfds.layout import Entry, Layout, link_target
from dibs.rfds.store import stated_links

if TYPE_CHECKING:
    import difflib
else:
    difflib = Later("difflib")

# "Acepted" is this much like "accepted", but "disputed" is less like "discussion".
_LIKENESS = 0.84


def check_plain(layout: Layout, others: Iterable[tuple[TreePath, str]]) -> Iterator[Problem]:
    """`others` are the tickets that may cite a document."""
    read: dict[Entry, tuple[TreePath, str]] = {}
    for entry in layout.documents:
        try:
            path, text = layout.read_main(entry)
            refuse_conflict_markers(text, path)
        except FileError as error:
            yield unreadable(error)
            continue
        read[entry] = path, text
        prose = _prose(text)
        yield from _broken_links(layout, path, prose)
        yield from _unknown_citations(layout, path, prose)
    for path, text in others if read else ():
        yield from _unknown_citations(layout, path, _prose(text))
    yield from _relations(layout, read)
    yield from _misspelt_states(read)


def _prose(text: str) -> str:
    """The text less its code and its comments. Lines keep their numbers."""
    text = without_code(text) if "`" in text or "~~~" in text else text
    return re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda hidden: "\n" * hidden[0].count("\n"), text)


def _broken_links(layout: Layout, path: TreePath, text: str) -> Iterator[Problem]:
    lines = LineFinder(text)
    for span in markdown_targets(text):
        address = span.of(text)
        target = link_target(address, path)
        # What starts with a slash, or leaves the repository, depends on where it is published.
        if target is None or address[0] in "/{$\"'" or target.startswith("..") or "\0" in target:
            continue
        if re.compile(r" ++\w").match(text, span.end):  # `[a](link to it)` is no link
            continue
        if not (layout.exists(target) or layout.exists(f"{target.removesuffix('.html')}.md")):
            message = f"links to {address[:200]}, which is not there"
            hint = "correct the address; to see the documents' paths: dibs rfd list --json"
            yield Problem("broken-link", "warning", path, lines.line_at(span.start), message, hint)


def _unknown_citations(layout: Layout, path: TreePath, text: str) -> Iterator[Problem]:
    # Other words are other series', and "RFC 2119" is the IETF's even among a project's own RFCs.
    found = [] if layout.noun == "RFC" else layout.citations(text)
    word, own = "", []
    for cited in found:
        word = text[cited.start : cited.start + 3] if text[cited.start].isalpha() else word
        own += [cited] * (word == layout.noun)
    taken = {*layout.strays().values(), *layout.shelved_numbers} if own else set()
    lines = LineFinder(text)
    for cited in {c.end: c for c in (*own, *citations.field_numbers(text))}.values():
        is_known = layout.named(cited.digits) or int(cited.digits) in {0, *taken}
        if not is_known and not target_after(text, cited.end):
            message = f"cites {layout.noun} {cited.digits}, and there is none"
            hint = "correct the number; to see all of them: dibs rfd list"
            yield Problem("unknown-rfd", "warning", path, lines.line_at(cited.start), message, hint)


def _relations(layout: Layout, read: dict[Entry, tuple[TreePath, str]]) -> Iterator[Problem]:
    stated = {entry: stated_links(layout, text, path) for entry, (path, text) in read.items()}
    for entry, links in stated.items():
        path, text = read[entry]
        for (relation, number), where in links.items():
            other, line = layout.named(number), line_at(text, where.span.start)
            back = (relations.REVERSE[relation], entry.id)
            verb = relation if relation in relations.FORWARD else f"is {relation.replace('-', ' ')}"
            says = f"{verb} {layout.noun} {number}"
            if other is None and not (where.is_address or where.target[0].isalpha()):
                hint = "correct it; to see all of them: dibs rfd list"
                yield Problem(
                    "unknown-rfd", "warning", path, line, f"{says}, and there is none", hint
                )
            # A draft may come to nothing, so the others need not name it yet.
            elif other and other in stated and not entry.is_draft and back not in stated[other]:
                words = " ".join(map(shell_word, (entry.id, relation, number)))
                hint = f"write the other end: dibs rfd link {words}"
                message = f"{says}, which doesn't say so too"
                yield Problem("one-sided-relation", "warning", path, line, message, hint)


def _misspelt_states(read: dict[Entry, tuple[TreePath, str]]) -> Iterator[Problem]:
    found = {entry: state for entry in read if (state := states.find_state(read[entry][1]))}
    counts = Counter(state.word.lower() for state in found.values())
    for entry, state in found.items():
        word = state.word.lower()
        if word in states.USUAL_STATES or len(word) > 40:
            continue
        # A word of the team's own is as good as a usual one, once it is the commoner.
        known = {*states.USUAL_STATES, *(w for w in counts if counts[w] > counts[word])}
        for meant in difflib.get_close_matches(word, sorted(known - {"superceded"}), 1, _LIKENESS):
            if word.endswith(meant) and len(word) - len(meant) > 1:  # as "inactive" does
                continue
            path, text = read[entry]
            meant = meant if state.word.islower() else meant.capitalize()
            message = f"has the state {state.word!r}, which looks like a slip for {meant!r}"
            hint = f"if it is one: dibs rfd state {shell_word(entry.id)} {shell_word(meant)}"
            line = line_at(text, state.span.start)
            yield Problem("misspelt-state", "warning", path, line, message, hint)
