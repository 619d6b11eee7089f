"""A document's state, in any of the places and forms in which people write it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from dibs.core import clock
from dibs.formats.markdown import HIDDEN, Heading, Span, headings, title_at
from dibs.formats.yaml.keys import WrittenKey, find_key, with_value
from dibs.rfds.document import fields
from dibs.rfds.document.fields import content_start, find_field, head_of, wrapped_end

#: The states of a site's RFDs.
STATES = (
    "prediscussion",
    "ideation",
    "discussion",
    "published",
    "committed",
    "abandoned",
    "moved",
)
#: Those in which a document may start.
FIRST_STATES = ("proposed", "draft", "predraft", "prediscussion", "ideation", "pending", "wip")
#: The words that plain folders commonly use.
USUAL_STATES = frozenset(
    {*STATES, *FIRST_STATES, "accepted", "approved", "adopted", "active", "final", "implemented"}
    | {"done", "completed", "released", "recommended", "rejected", "declined", "withdrawn"}
    | {"deprecated", "obsolete", "superseded", "superceded", "replaced", "amended", "deferred"}
    | {"postponed", "reverted", "cancelled", "canceled", "review", "publish", "decided"}
)
FRONT_MATTER, FIELD, SECTION = "front matter", "field", "section"

# adr-tools keeps an ADR's links to others in this section, and they may come before the state.
_LINK_LINE = r"(?:[a-z]++(?<=s)|(?:amended|clarified|extended|required) by) \[.*+"
_OTHER_FIELD = r"(?:[-*+] )?[*_]*+(?:date|last updated|authors?|deciders|owner)[*_]*+:.*+"
_STATE_LABEL = rf"(?i){fields.DECORATION}(state|status)(?:[*_]*+:[*_]*+|[ *_#]*+$)"
_REPEATED_LABEL = r"(?:[-*+] )?[*_]*+status[*_]*+:[*_]*+ "
_SECTION_VALUE = rf"(?i){HIDDEN}(?>(?:(?:{_LINK_LINE}|{_OTHER_FIELD}){HIDDEN})*)"
_SECTION_VALUE += rf"(?:{_REPEATED_LABEL})?(.*)"
_BOXES = r"(?:[ \t]*+[-*+] \[[ xX]\] .*+\n)++"
_SENTENCE = r"(?i)(?:this|the|an?|it|we|our|there|each) (?=\w)"
_ISO_DAY = r"\d{4}-\d\d-\d\d"
_DAY = rf"(?:{_ISO_DAY}|(?:\d\d?[/.]\d\d?[/.]|\d\d? [A-Z][a-z]++ |[A-Z][a-z]++ \d\d?, )\d{{4}})"
# Marks, a date, and earlier states, struck through or before an arrow, may all come first.
_STATE_WORDS = (
    r"(?:[-*+] \[[xX]\]"
    r"|(?:[\w*]++ ?(?:->|\u2192) ?(?=[*_]*+[^\W\d]++[*_]*+(?:$| ?(?:->|\u2192))))++"
    r"|(?i:(?:this|the)(?: \w++){0,3}? (?:is|was|has been)(?: now| currently)? ))?"
    rf"(?>(?:~~[^~]*+~~|{_DAY}|[\W_])*)"
    r"(\w(?>(?:[^\W_]|[-_](?=[^\W_]))*)"
    r"(?: (?!(?:by|on|as|since)(?:\s|$)|\w++ \d\d?, )[^\W\d][\w-]*+)?)"
)
# A dated line that tells of the document, but gives it no new state.
_NO_STATE = r"(?i)(?:last )?(?:updated|amended|revised|reviewed|edited|date|created)\b"


class State(NamedTuple):
    """`value` is all that is written, such as "Superseded by ADR 7"; `word` is its start."""

    style: str
    value: str
    word: str
    #: Where `word` is in `value`.
    word_at: int
    #: Where `value` is written. In front matter, change it only through `key`.
    span: Span
    key: WrittenKey | None = None
    #: For a field: what stands before the value.
    label: str = ""
    #: For the newest in a dated list: all the list's lines.
    history: tuple[Span, ...] = ()
    #: For the last that is ticked in a list of choices: all of that list.
    boxes: Span | None = None


def find_state(text: str) -> State | None:
    return next(_all_states(text), None)


def _all_states(text: str) -> Iterator[State]:
    """Each place that gives the state. The first one counts."""
    head = text[: head_of(text).end]
    lowered = head.lower()
    if "stat" in lowered:
        yield from _named(head, "state|status")
    stages = list(_named(head, "stage")) if "stage" in lowered else []
    yield from (stage for stage in stages if stage.word.lower() in USUAL_STATES)
    if (section := status_section(text)) and (state := _in_section(text, *section)):
        yield state
    yield from (stage for stage in stages if stage.word.lower() not in USUAL_STATES)


def _named(text: str, names: str) -> Iterator[State]:
    if field := find_field(text, names):
        state = _state(FIELD, field.value.of(text), field.value)
        if items := not state.value and re.compile(r"(?:\n[ \t]++\S.*+)+").match(
            text, field.value.end
        ):
            state = _newest(FIELD, text, _dated_list(text, *items.span())) or state
        yield state._replace(label=field.label.of(text))
    if key := find_key(text, names):
        yield _state(FRONT_MATTER, key.text, key.span)._replace(key=key)


def status_section(text: str) -> tuple[Heading, int] | None:
    """The heading of the state's section, and where the state may begin."""
    # Finding all the headings of a long text takes ten times as long as this look.
    if not re.search(rf"\n{fields.DECORATION}(?i:stat[eu])", f"\n{text}"):
        return None
    for n, heading in enumerate(headings(text, content_start(text), underlined=True)):
        # `## Status: Accepted` has the state in line.
        label = re.compile(_STATE_LABEL).match(text, *heading.words)
        if not label or fields.is_commented_out(text, heading.line.start):
            continue
        is_bare, is_status = label.end() == heading.words.end, label[1].lower() == "status"
        is_section = heading.level in (2, 3) or (n and is_status and is_bare)
        if not is_section or (heading.is_underlined and not is_bare):
            continue
        start = heading.line.end if heading.is_underlined else label.end()
        # `## State` or `### Status` may as well be about the state of a program.
        line = re.compile(_SECTION_VALUE).match(text, start)
        if (is_status and (heading.level < 3 or n < 2)) or not (line and _is_prose(line[1])):
            return heading, start
    return None


def _is_prose(value: str) -> bool:
    return len(value.split(None, 3)) > 3 and word_of(value).lower() not in USUAL_STATES


def _in_section(text: str, section: Heading, start: int) -> State | None:
    """The section's first line, unless that is the next section's heading or starts a list."""
    line = re.compile(_SECTION_VALUE).match(text, start)
    if not line or not line[1] or line[1].startswith(("#", "```", "~~~")):
        return None
    if re.match(_SENTENCE, line[1]) and _is_prose(line[1]):
        return None
    if boxes := re.compile(_BOXES).match(text, line.start(1)):
        ticked = re.compile(r"[-*+] \[[xX]\] .*+").finditer(text, *boxes.span())
        last = max((Span(*each.span()) for each in ticked), default=None)
        return last and _state(SECTION, last.of(text), last)._replace(boxes=Span(*boxes.span()))
    if section.is_underlined and title_at(text, line.start(1)):
        return None
    value = Span(line.start(1), wrapped_end(text, *line.span(1)))
    is_table = line[1].startswith("|")
    if is_table or _day(line[1]):
        following = re.compile(r"\n(?:#|.++\n[-=]{3}|<!--|```)").search(text, value.start)
        history = _dated_list(text, value.start, following.start() if following else len(text))
        if len(history) > (not is_table):
            return _newest(SECTION, text, history)
    if is_table:
        head = text[: following.start() + 1] if following else text
        cell = fields.cell_below(head, "state|status", value.start)
        value = cell.value if cell else value
    return _state(SECTION, value.of(text), value)


def _dated_list(text: str, start: int, end: int) -> tuple[Span, ...]:
    lines = re.compile(".++").finditer(text, start, end)
    return tuple(Span(*line.span()) for line in lines if _is_dated_state(line[0]))


def _newest(style: str, text: str, history: tuple[Span, ...]) -> State | None:
    """The last line, unless the dates show that the list runs backwards."""
    if not history:
        return None
    first, last = (_day(history[n].of(text), _ISO_DAY) for n in (0, -1))
    newest = history[0 if last and first > last else -1]
    return _state(style, newest.of(text), newest)._replace(history=history)


def _is_dated_state(line: str) -> bool:
    word = word_of(line)
    if not _day(line) or re.match(_NO_STATE, word) or re.search(_LINK_LINE, line[:20].lower()):
        return False
    return word.lower() in USUAL_STATES or not re.search(r"[^\W\d_]", _rest(line, word))


def _rest(line: str, word: str) -> str:
    return re.sub(r"\bon\b", "", line.replace(_day(line), "", 1).replace(word, "", 1))


def _day(line: str, pattern: str = _DAY) -> str:
    day = re.search(pattern, line)
    return day[0] if day else ""


def word_of(value: str) -> str:
    return _state("", value, Span(0, 0)).word


def _state(style: str, value: str, span: Span) -> State:
    words = re.match(_STATE_WORDS, value)
    if not words:
        return State(style, value, value, 0, span)
    # "In Review" is one state, but "Accepted with changes to the API" is a state and a remark.
    is_all = not re.match(r" (?!on \d)[^\W\d]", value[words.end() :])
    word = words[1] if is_all else words[1].partition(" ")[0]
    return State(style, value, word, words.start(1), span)


def changed(text: str, new: str, *, whole: bool = False) -> str:
    """Change the state's word, and keep what is said beside it; or, with `whole`, change all.

    Wherever the same word is written a second time, it changes too.
    """
    first, *others = _all_states(text)
    changes = [(first, new, whole)]
    for other in others:
        if other.word.lower() == first.word.lower():
            word = word_of(new)
            if other.word != first.word:
                word = word.lower() if other.word.islower() else word[:1].upper() + word[1:]
            changes.append((other, word, whole and other.value == first.value))
    for state, value, is_whole in sorted(changes, key=lambda change: -change[0].span.start):
        text = _with_value(text, state, value, whole=is_whole)
    return text


def _with_value(text: str, state: State, new: str, *, whole: bool) -> str:
    if state.history and state.word.lower() != new.lower():
        return _with_dated_line(text, state, new)
    if state.boxes:
        return state.boxes.replaced(text, _with_tick(state.boxes.of(text), state, new))
    value = new if whole else _with_word(state, new)
    if state.key:
        return with_value(text, state.key, value)
    gap = " " if text[state.span.start - 1] in ":*" and not state.value else ""
    return state.span.replaced(text, gap + value)


def _with_word(state: State, new: str) -> str:
    before, after = state.value[: state.word_at], state.value[state.word_at + len(state.word) :]
    # "Superseded by ADR 7" would be untrue with another first word.
    is_untrue = re.match(r"[*_]*+\s++by\s", after) and state.word.lower() != new.lower()
    # A word that is no known state may be the first of a sentence, or a label.
    is_unsure = re.match(r":| (?!on \d)[^\W\d]", after) and state.word.lower() not in USUAL_STATES
    is_unsure = is_unsure and state.word.lower() != new.lower()
    if before.endswith("!["):  # a badge has the word in its address too
        after = re.sub(
            rf"(?i)(?<=[-/]){re.escape(state.word)}(?=-)", re.sub(r"\W", "_", new), after
        )
    if is_untrue or is_unsure or word_of(before + new + after) != word_of(new):
        return f"{new} (was: {state.value})"
    return before + new + after


def _with_tick(boxes: str, state: State, new: str) -> str:
    """The tick goes to the choice that says `new`, which is added if there is none."""
    lines = [re.sub(r"\[[xX]\]", "[ ]", line, count=1) for line in boxes.splitlines(keepends=True)]
    choices = [line.partition("] ")[2].strip() for line in lines]
    same = (
        n for n, each in enumerate(choices) if new.lower() in (each.lower(), word_of(each).lower())
    )
    at = next(same, len(lines))
    line = lines[at] if at < len(lines) else f"{state.value[0]} [ ] {new}\n"
    return "".join([*lines[:at], line.replace("[ ]", "[x]", 1), *lines[at + 1 :]])


def _with_dated_line(text: str, state: State, new: str) -> str:
    """A dated list is a history, so it gains a line, which is laid out like its newest."""
    day = _day(state.value)
    parts = [(state.word_at, state.word, new)]
    parts.append((state.value.index(day), day, max(_day(day, _ISO_DAY), clock.today().isoformat())))
    (start, old_first, first), (later, old_second, second) = sorted(parts)
    between = state.value[start + len(old_first) : later]
    if "|" in between:
        between = re.sub(r"[^|*_]++", " ", between)
    elif re.search(r"\w", between.replace("_", "").replace(" on ", "")):
        between = re.sub(r"(?s)[^*_].*", " ", between)
    closing = re.sub(r"(?s)[^*_)\]].*", "", state.value[later + len(old_second) :])
    line = state.value[:start] + first + between + second + closing
    line += " |" * (state.value.count("|") - line.count("|")) * line.startswith("|")
    is_long = len(state.history) > 1
    gap = "\n\n" if is_long and text.startswith("\n\n", state.history[0].end) else "\n"
    if is_long and state.span == state.history[0]:
        return text[: state.span.start] + line + gap + text[state.span.start :]
    end = wrapped_end(text, *state.span)
    return text[:end] + gap + line + text[end:]
