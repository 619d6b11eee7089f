"""Which cards a list holds, and in which order. Every interface parses its filters into a Query."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, timedelta
from typing import NamedTuple, cast

from dibs.core import clock
from dibs.core.errors import InvalidInputError, did_you_mean
from dibs.core.problems import Problem
from dibs.core.text import fold, searchable, split_commas
from dibs.formats import dates
from dibs.model.card import OWN_KEYS, Card, FullCard, label_parts
from dibs.model.columns import ACTIVE, OPEN, Column, Stage, find_column, require_column
from dibs.model.fields import DUE, FIELDS, POSITION, PRIORITY, field_named
from dibs.model.ordering import COLUMN_KEYS, comparable, means_stage, sorted_cards, tag_name
from dibs.model.search import card_holds
from dibs.model.ties import person, planning_field

#: One value, or several.
Texts = str | Iterable[str]


class Condition(NamedTuple):
    """A card has one of `values` under `key`. "" stands for having none."""

    key: str
    values: Sequence[str]
    negated: bool = False
    #: Whether "" also stands for a value that the field can't hold, as in `Due: soon`.
    unusable_is_none: bool = False

    def select(self, cards: list[Card], columns: Sequence[Column]) -> list[Card]:
        same, field = comparable(self.key), field_named(self.key)
        values = [value.strip() for value in self.values]
        says_none = bool(field and "" in field.spelt_out(list(filter(None, values))))
        unusable_too = field.name if field and (says_none or self.unusable_is_none) else ""
        # As typed too, since a field of a team's own may really hold `today` or `none`.
        values += field.spelt_out(values) if field else []
        if fold(self.key) in COLUMN_KEYS:
            values += [found.name for value in values if (found := find_column(columns, value))]
        wanted = set(map(same, values))
        stages = wanted if means_stage(self.key, cards) else ()

        def holds(card: Card) -> bool:
            held = card.values(self.key)
            parts = (same(part) for text in held for part in (text, *split_commas(text)))
            if not wanted.isdisjoint(parts) or card.stage in stages:
                return True
            return "" in wanted and not (held and getattr(card, unusable_too, True))

        return [card for card in cards if holds(card) != self.negated]


class Range(NamedTuple):
    """A card's day or time under `key` is within two others. A week or a month is its start."""

    key: str
    first: date | None = None
    last: date | None = None

    def holds(self, card: Card) -> bool:
        try:
            start = dates.start_of(next(iter(card.values(self.key)), ""))
        except ValueError:
            return False
        return _in_order(self.first or start, start) and _in_order(start, self.last or start)


def _tags_found(card: Card) -> Iterator[str]:
    """As in Obsidian, a note with `inbox/to-read` has `inbox` too. A ticket's label is one word."""
    for tag in map(tag_name, card.tags):
        yield tag
        while "/" in tag and POSITION.name in card.details:
            yield (tag := tag.rpartition("/")[0])


def _in_order(earlier: date, later: date) -> bool:
    """Two times compare exactly. Beside a day, a time counts as its day."""
    if isinstance(earlier, datetime) and isinstance(later, datetime):
        return earlier <= later
    return earlier.toordinal() <= later.toordinal()


class Query(NamedTuple):
    """A card must hold all the words and tags, meet every condition and range, and have one of
    the statuses, stages and kinds. What is empty asks for nothing.
    """

    words: Sequence[str] = ()
    statuses: Sequence[str] = ()
    stages: Sequence[Stage] = ()
    kinds: Sequence[str] = ()
    tags: Sequence[str] = ()
    where: Sequence[Condition] = ()
    ranges: Sequence[Range] = ()
    sort: Sequence[str] = ()
    offset: int = 0
    limit: int | None = None
    #: `select` can't tell when a card was closed: see `workspace/closings.py`.
    closed_since: date | None = None
    #: A card's parent is one of these, and one of its owners too, as `person` spells names.
    #: "" stands for having none.
    parents: Sequence[str] = ()
    assignees: Sequence[str] = ()
    #: This person's cards come first, then nobody's, and no others.
    mine: str | None = None

    def select(self, cards: list[Card], columns: Sequence[Column]) -> list[Card]:
        """The page of `cards` that is asked for. With words, they must be FullCards."""
        if self.statuses:
            wanted = {fold(name) for name in self._column_names(cards, columns)}
            cards = [card for card in cards if fold(card.column) in wanted]
        if self.stages:
            cards = [card for card in cards if card.stage in self.stages]
        if self.kinds:
            kinds = set(map(searchable, self.kinds))
            cards = [card for card in cards if card.kind in kinds]
        if self.tags:
            tags = set(map(tag_name, self.tags))
            cards = [card for card in cards if tags.issubset(_tags_found(card))]
        if self.parents:
            cards = [card for card in cards if (card.parent or "") in self.parents]
        if self.assignees:
            cards = [card for card in cards if not _owners(card).isdisjoint(self.assignees)]
        for condition in self.where:
            cards = condition.select(cards, columns)
        for span in self.ranges:
            cards = list(filter(span.holds, cards))
        if words := [searchable(word) for word in self.words]:
            cards = [card for card in cards if card_holds(cast(FullCard, card), words)]
        end = None if self.limit is None else self.offset + self.limit
        cards = sorted_cards(cards, self.sort, columns)
        if self.mine is not None:
            cards = [card for owner in (self.mine, "") for card in cards if owner in _owners(card)]
        return cards[self.offset : end]

    def keys_used(self) -> list[str]:
        return [*(each.key for each in self.where), *(key.removeprefix("-") for key in self.sort)]

    def _column_names(self, cards: list[Card], columns: Sequence[Column]) -> Iterator[str]:
        for status in self.statuses:
            undeclared = not find_column(columns, status)
            if undeclared and any(fold(card.column) == fold(status) for card in cards):
                yield status
            else:
                yield require_column(columns, status).name


def _owners(card: Card) -> set[str]:
    return set(map(person, card.assignees)) or {""}


def parse_query(
    words: Texts = (),
    *,
    status: Texts = (),
    kind: Texts = (),
    tags: Texts = (),
    where: Mapping[str, Texts] | None = None,
    open: bool = False,
    priority: Texts = (),
    due_before: str | None = None,
    due_after: str | None = None,
    sort: Texts = (),
    limit: int | None = None,
    closed_since: str | None = None,
) -> Query:
    """The query that the library's arguments, and so the commands' options, stand for."""
    if limit is not None and limit < 0:
        raise InvalidInputError(f"the limit is {limit}", "give a number from 0 up")
    conditions = _conditions(where or {})
    if priorities := split_commas(",".join(several(priority))):
        for each in priorities:
            PRIORITY.require(each)
        conditions.append(Condition(PRIORITY.name, priorities))
    first, last = (typed_day(text) if text else None for text in (due_after, due_before))
    return Query(
        words=" ".join(several(words)).split(),
        statuses=several(status),
        stages=(OPEN, ACTIVE) if open else (),
        kinds=several(kind),
        tags=several(tags),
        where=conditions,
        ranges=[Range(DUE.name, first, last)] if first or last else (),
        sort=split_commas(",".join(several(sort))),
        limit=limit,
        closed_since=_past_day(closed_since) if closed_since else None,
    )


def several(values: Texts) -> Sequence[str]:
    return (values,) if isinstance(values, str) else tuple(values)


def typed_day(text: str) -> date:
    """The day that a user means by `2026-12-24`, `friday` or `+3d`."""
    try:
        return dates.day_word(text, clock.today()) or date.fromisoformat(dates.day(text.strip()))
    except ValueError:
        hint = "give one such as 2026-12-24, today, friday, +3d or -2w"
        raise InvalidInputError(f"{text!r:.80} is not a day", hint) from None


def _past_day(text: str) -> date:
    """Looking back, `monday` is the last one and `7d` is seven days ago."""
    word = text.strip().lower()
    day = typed_day(f"-{word}" if word[:-1].isdigit() and word[-1] in "dwmy" else text)
    is_coming = dates.weekday(word) is not None and day > clock.today()
    return day - timedelta(weeks=is_coming)


def _conditions(where: Mapping[str, Texts]) -> list[Condition]:
    """One for each key, however it is spelt: a card may have any of that key's values."""
    by_key: dict[str, Condition] = {}
    for key, values in where.items():
        field = field_named(key)
        name = field.name if field else fold(key)
        earlier = by_key.get(name, Condition(key, ()))
        by_key[name] = earlier._replace(values=(*earlier.values, *several(values)))
    return list(by_key.values())


def unknown_keys(keys: Iterable[str], cards: Sequence[Card]) -> list[Problem]:
    """A warning for each key that is no field and that no card has: it is likely misspelt."""
    on_lines = ("elsewhere", "awaitingmerge") if cards and cards[0].on_lines else ()
    known = {*OWN_KEYS, *on_lines, "stage"}
    doubtful = [
        key for key in keys if not (field_named(key) or planning_field(key) or fold(key) in known)
    ]
    if not doubtful:
        return []
    present = {str(key).lower() for key in {key for card in cards for key in card.extra}}
    present.update(key for card in cards for key in card.details)
    present.update(label_parts(tag)[0] for tag in {tag for card in cards for tag in card.tags})
    folded = set(map(fold, present))
    choices = sorted({*present, *OWN_KEYS.values(), "stage", *(field.name for field in FIELDS)})
    problems = []
    for key in dict.fromkeys(key for key in doubtful if fold(key) not in folded):
        nearest = did_you_mean(key.lower()[:200], choices)
        hint = f"did you mean {nearest}?" if nearest else "see a card's keys: dibs show ID"
        message = f"no card has the key {key!r:.80}"
        problems.append(Problem("unknown-key", "warning", "", None, message, hint))
    return problems
