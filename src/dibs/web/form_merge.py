"""Changes made on a page that showed a card some time ago, which may have changed on disk since."""

from collections.abc import Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from dibs.core.errors import StaleVersionError
from dibs.core.text import fold
from dibs.formats.checklists import boxes, with_none_ticked
from dibs.model.card import Comment, FullCard
from dibs.model.merging import merge_items


class _Hunk(NamedTuple):
    """`lines` replace the base's lines from `start` up to `end`."""

    start: int
    end: int
    typed: bool
    lines: list[str]


class MergedForm(NamedTuple):
    values: dict[str, Any]
    #: What the file has for each field that was set two ways. With any, nothing may be saved.
    conflicts: dict[str, Any]
    #: Whether a line of the body is there twice, since both sides changed it.
    doubled: bool


def merge_form(
    base: Mapping[str, Any], saved: Mapping[str, Any], typed: Mapping[str, Any]
) -> MergedForm:
    """Compares every field that was `typed` with what the form began with and what is saved now."""
    values, doubled = dict(typed), False
    conflicts: dict[str, Any] = {}
    for key, value in typed.items():
        began, now = base.get(key), saved.get(key)
        if key == "body":
            values[key], doubled = merged(began or "", now or "", value or "")
        elif key == "extra":
            if changed := _own_conflicts(began or {}, now or {}, value or {}):
                conflicts[key] = changed
        elif isinstance(now, list):
            values[key] = merge_items(began or [], value or [], now)
        elif (now or None) not in (began or None, value or None):
            conflicts[key] = now
    return MergedForm(values, conflicts, doubled)


def _own_conflicts(
    base: Mapping[str, Any], saved: Mapping[str, Any], typed: Mapping[str, Any]
) -> dict[str, Any]:
    """A key that is new to the page may be in the file by now, in another spelling."""
    folded = {fold(str(key)): value for key, value in saved.items()}
    now = {key: saved.get(key, folded.get(fold(key))) for key in typed}
    return {key: value for key, value in now.items() if value not in (base.get(key), typed[key])}


def merged(base: str, saved: str, typed: str) -> tuple[str, bool]:
    """Both sides' changes to `base`, and whether some line was changed by both.

    Such a line is then there twice: a person can delete one, but can't guess a lost one.
    """
    if saved in (base, typed) or typed == base:
        return (saved if typed == base else typed), False
    old = _lines(base)
    theirs = _hunks(old, _lines(saved), typed=False)
    same = {(hunk.start, hunk.end): hunk.lines for hunk in theirs}
    ours = [h for h in _hunks(old, _lines(typed), typed=True) if same.get(h[:2]) != h.lines]
    lines: list[str] = []
    position, overlapped = 0, False
    for hunk in sorted(theirs + ours):
        overlapped |= hunk.start < position
        lines += old[position : hunk.start] + hunk.lines
        position = max(position, hunk.end)
    return "\n".join(lines + old[position:]) + "\n" * saved.endswith("\n"), overlapped


def box_number(body: str, line: int, source: str) -> int:
    """The number of the box whose line was `source`, at index `line`, when the page was made."""
    wanted, lines = with_none_ticked(source), body.split("\n")
    places = {body.count("\n", 0, box.mark): box.n for box in boxes(body)}
    alike = {at: n for at, n in places.items() if with_none_ticked(lines[at]) == wanted}
    if line not in alike and len(alike) != 1:
        raise StaleVersionError("that line has changed on disk", "look at it again, then tick it")
    return alike.get(line) or min(alike.values())


def comment_number(comments: Sequence[Comment], shown: Mapping[str, Any]) -> int:
    """The number that a comment has now. A merge or a checkout may have given it another."""
    alike = [each.n for each in comments if each.to_json() | _place_of(shown) == shown]
    if not alike:
        raise StaleVersionError(
            f"the comment by {shown['from']} that you are answering has changed or gone",
            "choose Reply on the one that you mean, or remove the mark to send this on its own",
        )
    return min(alike, key=lambda n: abs(n - shown["n"]))


def likeness(card: FullCard, old_id: str, version: str, body: str) -> float:
    """How likely it is that a note is one that was last seen so. 0 if it isn't worth offering."""
    if is_same := (card.version == version) + (card.id == old_id):
        return 1 + is_same
    old, new = (set(text.split()) for text in (body, card.body))
    shared = len(old & new) / max(len(old), len(new), 1)
    return shared if shared >= 0.5 else 0


def _place_of(comment: Mapping[str, Any]) -> dict[str, Any]:
    return {"n": comment["n"], "re": comment["re"]}


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _hunks(old: list[str], new: list[str], *, typed: bool) -> list[_Hunk]:
    hunks = []
    for kind, start, end, first, last in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "replace" and end - start == last - first:
            # Line by line, so that a change that both sides made is seen to be the same.
            hunks += [_Hunk(n, n + 1, typed, [new[first + n - start]]) for n in range(start, end)]
        elif kind != "equal":
            hunks.append(_Hunk(start, end, typed, new[first:last]))
    return hunks
