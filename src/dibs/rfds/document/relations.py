"""What a document says of its relations to others, as adr-tools, MADR and jp write it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dibs.core.errors import InvalidInputError, did_you_mean
from dibs.core.text import fold
from dibs.formats.markdown import Fences, Span
from dibs.formats.yaml.keys import find_key
from dibs.rfds.document.fields import DECORATION, content_start, head_of

SUPERSEDES, SUPERSEDED_BY = "supersedes", "superseded-by"
#: Each relation as the later document states it, and as the earlier one does.
FORWARD = {
    SUPERSEDES: SUPERSEDED_BY,
    "amends": "amended-by",
    "extends": "extended-by",
    "requires": "required-by",
}
REVERSE = {**FORWARD, **{back: forth for forth, back in FORWARD.items()}}

# Early versions of adr-tools wrote "superceded".
_STEMS = {
    "supersede": SUPERSEDES,
    "supercede": SUPERSEDES,
    "replace": SUPERSEDES,
    "amend": "amends",
    "extend": "extends",
    "require": "requires",
}
_DAY = r"\d{4}-\d\d-\d\d"
_STEM = "|".join(_STEMS)
# It starts a line or a clause, so that "ADR 5 amends ADR 3" says nothing of this document.
_PHRASE = (
    rf"(?im)(?:^|[.,;:(|\u00b7\u2013\u2014-]|{_DAY})[ \t>*_+\[]*+"
    r"(?:this (?:\w++ )?(?:is |was |has been )?[*_]*+)?"
    rf"(?P<phrase>(?P<stem>{_STEM})(?:s|(?P<passive>e?d)[*_]*+(?: (?:on )?{_DAY})?\s++by))\b"
    r"(?P<marks>[ \t*_:|]*+)(?:\n[ \t]*+(?:[-*+] )?)?"
)
_TARGET = (
    r"(?i)[*_`]*+(?:"
    r"\[(?>(?:\\.|[^\[\]\\]|\[[^\[\]]*+\])*)\]\([ \t]*+<?(?P<address>[^\s()<>#]++)[^()\n]*+\)"
    r"|\[{0,2}+(?P<name>(?:[a-z]{3}[-_]?)?[0-9]++[-_](?=[\w-]*[a-z])[\w-]++(?:\.md)?)\]{0,2}+"
    r"|\[(?P<labelled>(?:adr|rfd|rfc)[\s#-]*+d?[0-9]{1,9}+)[^\[\]]*+\](?:\[[^\[\]]*+\])?"
    r"|(?P<cited>(?:adr|rfd|rfc)s?[\s#-]*+d?[0-9]{1,9}+)(?!\w)"
    r"|#?(?P<bare>[0-9]{1,9}+)(?=[ \t]*+(?:[,;|)\n]|\.(?!\d)|and |$))"
    r")[*_`]*+"
)
_BETWEEN = (
    r"(?: \((?>(?:[^()\n]|\([^()\n]*+\))*)\))?"
    r"(?:\s*+(?:,\s*+and\b|,|and\b|&)\s*+|\n[ \t]++[-*+] )"
)
_SECTION = (
    rf"\n(?i:#{{1,6}}+ {DECORATION}"
    r"(?:status|state|links|relations|related[\w ]*+|more information)(?![^\W_]).*+"
    r"|status\n[-=]++)"
)
_FORMER_STATE = r"\(was: [^\n]*+"


class Stated(NamedTuple):
    relation: str
    #: How the other document is named: by a link's address, a citation, a name or a number.
    target: str
    is_address: bool
    #: Where this naming of it is written.
    span: Span


def typed_relation(text: str) -> str:
    by_folded = {fold(relation): relation for relation in REVERSE}
    if relation := by_folded.get(fold(text)):
        return relation
    nearest = did_you_mean(text.lower()[:40], REVERSE)
    hint = f"did you mean {nearest}?" if nearest else f"use one of: {', '.join(REVERSE)}"
    raise InvalidInputError(f"{text!r:.80} is not a relation", hint)


def phrase(relation: str) -> str:
    """`amended-by` as a line starts with it: "Amended by"."""
    return relation.replace("-", " ").capitalize()


def key_pattern(relation: str) -> str:
    """The names that a relation has in front matter."""
    stems = "|".join(stem for stem, forth in _STEMS.items() if relation in (forth, FORWARD[forth]))
    return f"(?:{stems})" + ("s" if relation in FORWARD else "e?d[-_ ]?by")


def find_relations(text: str) -> list[Stated]:
    """Those in the front matter, the head, and the sections for the status and for links."""
    found = list(_in_front_matter(text))
    for part in _parts(text):
        if _may_state_one(part.of(text)):
            found += _in_part(text, part)
    return list(dict.fromkeys(found))


def _may_state_one(text: str) -> bool:
    lowered = text.lower()
    return any(stem in lowered for stem in _STEMS)


def _parts(text: str) -> Iterator[Span]:
    head = head_of(text)
    yield head
    for heading in re.compile(_SECTION).finditer(text, max(head.end - 1, 0)):
        following = re.compile(r"\n(?:#|.++\n[-=]{3})").search(text, heading.end())
        yield Span(heading.start(), following.start() if following else len(text))


def _in_part(text: str, part: Span) -> Iterator[Stated]:
    shown = re.sub(r"(?s)<!--.*?(?:-->|\Z)", lambda comment: " " * len(comment[0]), part.of(text))
    fences = Fences(shown)
    for stated in _in_words(shown):
        start, end = stated.span
        if start not in fences:
            yield stated._replace(span=Span(part.start + start, part.start + end))


def _in_words(text: str) -> Iterator[Stated]:
    former = {match.end(): match.start() for match in re.finditer(_FORMER_STATE, text)}
    line_end = -1
    for match in re.finditer(_PHRASE, text):
        forth = _STEMS[match["stem"].lower()]
        relation = FORWARD[forth] if match["passive"] else forth
        at = match.start("phrase")
        if at > line_end:
            line_end = text.find("\n", at) % (len(text) + 1)
        if relation == SUPERSEDED_BY and at > former.get(line_end, at):
            continue
        # In "Requires 3, or more", the number is an amount.
        takes_bare = bool(match["passive"] or match["marks"].strip(" *_"))
        yield from _targets(text, Span(match.end(), len(text)), relation, takes_bare=takes_bare)


def _targets(text: str, within: Span, relation: str, *, takes_bare: bool) -> Iterator[Stated]:
    position = within.start
    while target := re.compile(_TARGET).match(text, position, within.end):
        kind = target.lastgroup or ""
        if kind == "bare" and not takes_bare:
            return
        yield Stated(relation, target[kind], kind == "address", Span(*target.span()))
        more = re.compile(_BETWEEN).match(text, target.end(), within.end)
        if not more:
            return
        position, takes_bare = more.end(), True


def _in_front_matter(text: str) -> Iterator[Stated]:
    if not _may_state_one(text[: content_start(text)]):
        return
    if key := find_key(text, "state|status|stage"):
        for stated in _in_words(key.text):
            yield stated._replace(span=key.span)
    for relation in REVERSE:
        if key := find_key(text, key_pattern(relation)):
            for item in key.raw if isinstance(key.raw, list) else [key.text]:
                for stated in _in_value(item if isinstance(item, str) else "", relation):
                    yield stated._replace(span=key.span)


def _in_value(value: str, relation: str) -> Iterator[Stated]:
    if re.fullmatch(r"[\w./%-]*/[\w.%-]++", value):
        return iter([Stated(relation, value, True, Span(0, 0))])
    return _targets(value, Span(0, len(value)), relation, takes_bare=True)
