"""One search over tickets, tasks and RFDs: on the server, and as a static site's index."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from json import dumps
from typing import NamedTuple

from dibs.core.text import searchable
from dibs.formats.markdown import unescaped
from dibs.model.card import FullCard
from dibs.model.columns import CLOSED
from dibs.model.search import IMPORTED_FROM, search_text
from dibs.rfds.values import Rfd
from dibs.web.pages.catalog import Catalog
from dibs.web.pages.urls import Urls, absent_url

# assets/finder.js has these too.
MOST_FOUND = 20
_WORD_FILES, _RECORDS_IN_A_FILE = 64, 8
# These scripts have no spaces, so each of their characters counts as a word.
_WORD = re.compile(r"[\u0e00-\u0eff\u2e80-\ud7ff]|[^\W_\u0e00-\u0eff\u2e80-\ud7ff]{1,40}")
# The browser cuts the passage that it shows out of this much on each side.
_CONTEXT = 200


class _Entry(NamedTuple):
    record: FullCard | Rfd
    #: Its id and title, and all the rest, as a search compares them.
    name: str
    text: str


def find(
    catalog: Catalog, urls: Urls, query: str, absent: Iterable[FullCard] = ()
) -> list[dict[str, str]]:
    """Those that hold all the words, first those that have them all in their titles.

    `absent` are the cards that only other lines of work have.
    """
    words = searchable(query).split()
    named: list[FullCard | Rfd] = []
    others: list[FullCard | Rfd] = []
    for record, name, text in chain(map(_card_entry, absent), _entries(catalog)) if words else ():
        lacking = [word for word in words if word not in name]
        if not lacking:
            named.append(record)
        elif len(others) < MOST_FOUND and all(word in text for word in lacking):
            others.append(record)
    results = [_result(catalog, urls, record) for record in [*named, *others][:MOST_FOUND]]
    return [result | {"text": _near(result["text"], words)} for result in results]


def index_files(catalog: Catalog, urls: Urls) -> Iterator[tuple[str, bytes]]:
    """Scripts, since a page that is opened from a file may not fetch.

    A word's file is chosen by its first character, and lists the numbers of the records that hold
    it: doubled, and one more where it is in the title. So a search loads one file for each word,
    and then only the records that it shows.
    """
    records = []
    holders: dict[str, list[int]] = defaultdict(list)
    for number, (record, name, text) in enumerate(_entries(catalog)):
        records.append(_result(catalog, urls, record))
        in_name = set(_WORD.findall(name))
        for word in in_name.union(_WORD.findall(text)):
            holders[word].append(2 * number + (word in in_name))
    by_file: list[dict[str, str]] = [{} for _ in range(_WORD_FILES)]
    for word in sorted(holders):
        by_file[ord(word[0]) % _WORD_FILES][word] = " ".join(map(str, holders[word]))
    for n, words in enumerate(by_file):
        yield _script(f"words-{n}", words)
    for n, start in enumerate(range(0, len(records), _RECORDS_IN_A_FILE)):
        yield _script(f"records-{n}", records[start : start + _RECORDS_IN_A_FILE])


def _script(name: str, value: object) -> tuple[str, bytes]:
    return f"{name}.js", f"dibs.index[{dumps(name)}] = {dumps(value)};\n".encode()


def _entries(catalog: Catalog) -> Iterator[_Entry]:
    """Open cards, then RFDs from the newest, then closed cards."""
    closed = []
    for snapshot in map(catalog.snapshot, catalog.boards):
        for card, entry in zip(snapshot.cards, snapshot.each(_card_entry), strict=True):
            if card.stage == CLOSED:
                closed.append(entry)
            else:
                yield entry
    for rfd in reversed(catalog.rfds):
        yield _Entry(rfd, _name(rfd.label, rfd.title), searchable(_text(catalog, rfd)))
    yield from closed


def _card_entry(card: FullCard) -> _Entry:
    old_id = searchable(str(card.extra.get(IMPORTED_FROM, "")))
    return _Entry(card, _name(card.id, card.title), f"{search_text(card)}\n{old_id}")


def _name(label: str, title: str) -> str:
    return searchable(f"{label} {unescaped(title)}")


def _text(catalog: Catalog, record: FullCard | Rfd) -> str:
    if isinstance(record, Rfd):
        texts = catalog.rfd_texts[record.path].values()
        return "\n\n".join(catalog.body(record, text) for text in texts)
    return "\n\n".join([record.body, *(comment.body for comment in record.comments), *record.tags])


def _result(catalog: Catalog, urls: Urls, record: FullCard | Rfd) -> dict[str, str]:
    result = {"title": record.title, "text": _text(catalog, record)}
    if isinstance(record, Rfd):
        place = record.state or ""
        return result | {"href": urls.rfd(record), "label": record.label, "place": place}
    href, place = urls.card(record.project, record.id), record.project
    if not record.is_here:
        href, place = absent_url(record), f"on {record.elsewhere[0].place}"
    return result | {"href": href, "label": record.id, "place": place, "stage": record.stage}


def _near(text: str, words: Sequence[str]) -> str:
    """The part of a text around the first word that it holds."""
    folded = searchable(text)
    at = next((at for word in words if (at := folded.find(word)) >= 0), 0)
    # Folding changes the length of a few letters, such as ß.
    slack = _CONTEXT + abs(len(folded) - len(text))
    return text[max(at - slack, 0) : at + slack]
