"""Filing a whole plan at once: every line is checked before any is written."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from graphlib import CycleError, TopologicalSorter
from typing import Any, NamedTuple

from dibs.core.errors import DibsError, InvalidInputError, did_you_mean
from dibs.model.arguments import ARGUMENTS, named_fields, typed_items
from dibs.model.board import Board, Patch
from dibs.model.card import FullCard
from dibs.model.fields import ASSIGNEES, BLOCKED_BY, PARENT
from dibs.workspace.cards import Cards, refuse_rule, with_blocker_warnings
from dibs.workspace.planning import arguments
from dibs.workspace.planning.finder import Finder
from dibs.workspace.week import with_quick_title

_KEYS = ("ref", "title", "body", *ARGUMENTS, "set", "quick", "project")
_MOST_FAULTS = 20


class _Line(NamedTuple):
    ref: str | None
    project: str | None
    patch: Patch

    @property
    def parent(self) -> str | None:
        return self.patch.planning.get(PARENT.name) or None

    @property
    def blockers(self) -> Sequence[str]:
        return self.patch.fields.get(BLOCKED_BY.name) or ()


class _Faults:
    """Gathers what is wrong with each line, so that one refusal names them all."""

    def __init__(self) -> None:
        self._found: list[tuple[int, DibsError]] = []

    @contextmanager
    def on_line(self, n: int) -> Iterator[None]:
        try:
            yield
        except DibsError as error:
            self._found.append((n, error))

    def refuse_any(self) -> None:
        if self._found:
            first, *others = (f"line {n}: {error.message}" for n, error in self._found)
            more = [f"and {len(others) - _MOST_FAULTS:,} more"] if others[_MOST_FAULTS:] else []
            message = f"nothing was filed, because of {first}"
            raise InvalidInputError(message, self._found[0][1].hint, others[:_MOST_FAULTS] + more)


def add_all(cards: Cards, given: Mapping[int, object]) -> tuple[FullCard, ...]:
    """`given` are the lines by their numbers."""
    faults, lines = _Faults(), {}
    for n, line in given.items():
        with faults.on_line(n):
            lines[n] = _read(line)
    faults.refuse_any()
    if not lines:
        raise InvalidInputError("the batch is empty", 'give a line each, such as {"title": "…"}')
    project, *others = {line.project or cards.project for line in lines.values()}
    if others:
        raise InvalidInputError("a batch goes to one project", "make a batch for each")
    board = cards.stores.board_for_new(project)
    refs = _refs(lines)
    with board.home.lock():
        titles = [line.patch.title or "" for line in lines.values()]
        ids = dict(zip(lines, board.fresh_ids(titles), strict=True))
        linker = _Linker(board, {ref: ids[n] for ref, n in refs.items()})
        rehearse, patches = board.rehearsing(), {}
        for n, line in lines.items():
            with faults.on_line(n):
                patches[ids[n]] = linker.patch(line)
                refuse_rule(board, line.patch)
                rehearse(patches[ids[n]], ids[n])
        faults.refuse_any()
        made = board.create_all(patches)
    unknown = set(board.missing([name for card in made for name in card.blocked_by]))
    return tuple(
        card if unknown.isdisjoint(card.blocked_by) else with_blocker_warnings(board, card, patch)
        for card, patch in zip(made, patches.values(), strict=True)
    )


def _read(line: object) -> _Line:
    if not isinstance(line, Mapping):
        raise InvalidInputError("it is not a JSON object", 'write each on one line: {"title": "…"}')
    values = {key: _value(key, value) for key, value in line.items() if value is not None}
    if "title" not in values:
        raise InvalidInputError("it has no title", 'add "title": "…"')
    ref, project, title, body, status, repeat = (
        values.pop(key, None) for key in ("ref", "project", "title", "body", "status", "repeat")
    )
    tags, fields, quick = values.pop("tag", ()), values.pop("set", {}), values.pop("quick", False)
    by_field = {ARGUMENTS[key]: value for key, value in values.items()}
    planning = {
        field.name: by_field.pop(field) for field in (PARENT, ASSIGNEES) if field in by_field
    }
    fields |= named_fields(**{str(field.argument): value for field, value in by_field.items()})
    patch = Patch(title, body, status, tags, (), fields, planning=planning, repeat=repeat)
    return _Line(ref, project, with_quick_title(patch) if quick else patch)


def _value(key: str, value: object) -> Any:
    if key not in _KEYS:
        nearest = did_you_mean(str(key)[:200], _KEYS)
        hint = f"did you mean {nearest}?" if nearest else f"use some of: {', '.join(_KEYS)}"
        raise InvalidInputError(f"{key!r:.80} is not a key of a card", hint)
    if key == "set" and isinstance(value, Mapping):
        return dict(value)
    if key == "quick":
        if not isinstance(value, bool):
            raise InvalidInputError(f"quick can't be {value!r:.80}", "make it true or false")
        return value
    is_list = key in ARGUMENTS and ARGUMENTS[key].many
    items = value if is_list and isinstance(value, list | tuple) else [value]
    if key == "set" or not all(type(item) in (str, int) for item in items):
        expected = "an object" if key == "set" else "an array of strings" if is_list else "a string"
        raise InvalidInputError(f"{key} can't be {value!r:.80}", f"make it {expected}")
    return typed_items(ARGUMENTS[key], list(map(str, items))) if is_list else str(value)


def _refs(lines: Mapping[int, _Line]) -> dict[str, int]:
    """The line that each `ref` names. Lines that would wait for each other for ever are refused."""
    faults = _Faults()
    refs: dict[str, int] = {}
    for n, line in lines.items():
        with faults.on_line(n):
            if line.ref and refs.setdefault(line.ref, n) != n:
                message = f"line {refs[line.ref]} has the ref {line.ref!r:.80} too"
                raise InvalidInputError(message, "give each line a ref of its own")
    waits = TopologicalSorter[int]()
    for n, line in lines.items():
        waits.add(n, *(refs[name] for name in line.blockers if name in refs))
        if line.parent in refs:
            waits.add(refs[line.parent], n)
    try:
        waits.prepare()
    except CycleError as error:
        circle = " -> ".join(str(lines[n].ref or f"line {n}") for n in reversed(error.args[1]))
        with faults.on_line(min(error.args[1])):
            hint = "take one of those parents or blockers out"
            raise InvalidInputError(
                f"it waits for itself, in a cycle: {circle:.300}", hint
            ) from None
    faults.refuse_any()
    return refs


class _Linker:
    """Puts ids in place of refs, and checks the other parents and the owners, each only once."""

    def __init__(self, board: Board, ids: Mapping[str, str]) -> None:
        self._board = board
        self._ids = ids
        self._find = Finder(board)
        self._owners = cache(lambda names: arguments.assignees_named(board, names))

    def patch(self, line: _Line) -> Patch:
        board, fields = self._board, dict(line.patch.fields)
        if line.blockers:
            fields[BLOCKED_BY.name] = [self._ids.get(name, name) for name in line.blockers]
        if owners := line.patch.planning.get(ASSIGNEES.name):
            fields |= arguments.under_key(board, ASSIGNEES, self._owners(tuple(owners)), None)
        if line.parent and line.parent.lower() != "none":
            fields |= arguments.under_key(board, PARENT, self._parent(line.parent), None)
        return line.patch._replace(fields=fields, planning={})

    def _parent(self, name: str) -> str:
        if name in self._ids:
            return self._ids[name]
        if card := self._find(name):
            return card.id
        nearest = did_you_mean(name[:200], self._ids)
        hint = f"did you mean {nearest}?" if nearest else "give a line's ref, or a whole id"
        noun = self._board.noun
        raise InvalidInputError(f"the parent {name!r:.80} is no ref and no {noun} here", hint)
