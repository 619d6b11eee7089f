"""What was closed as completed, by kind, as Markdown."""

import re
from collections.abc import Iterable

from dibs.model.card import Card
from dibs.model.ties import COMPLETED

_HEADINGS = {"feature": "Features", "bug": "Bug fixes", "chore": "Chores"}
# A title's code spans stay as they are. Elsewhere, these would make a link, a tag or emphasis.
_CODE = r"(?<!`)(`++)(?:(?!\1).)++\1(?!`)"
_MARK = r"[][\\*<`~]|&(?=#?\w+;)|(?<!\w)_|_(?!\w)|^[-+>#]|(?:(?<=^\d)|(?<=^\d\d))[.)](?= )"


def release_notes(cards: Iterable[Card]) -> str:
    closed = {(card.id, card.path): card for card in cards if card.resolution == COMPLETED}
    by_kind: dict[str, list[Card]] = {}
    for card in closed.values():
        by_kind.setdefault(card.kind or "", []).append(card)
    kinds = [*_HEADINGS, *sorted(by_kind.keys() - {*_HEADINGS, ""}), ""]
    return "\n".join(_section(kind, by_kind[kind]) for kind in kinds if kind in by_kind)


def _section(kind: str, cards: list[Card]) -> str:
    heading = _HEADINGS.get(kind) or _as_text(kind.capitalize()) or "Other"
    items = (f"- {_as_text(card.title)} ({_as_text(card.id)})\n" for card in cards)
    return f"## {heading}\n\n{''.join(items)}"


def _as_text(text: str) -> str:
    return re.sub(f"{_CODE}|{_MARK}", lambda mark: mark[0] if mark[1] else f"\\{mark[0]}", text)
