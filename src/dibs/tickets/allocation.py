"""Choosing a new id. Nothing else may read the time in an id."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from dibs.core.errors import InvalidInputError
from dibs.tickets.ids import ALPHABET, WIDTH, TicketId

EPOCH = datetime(2026, 8, 10, tzinfo=UTC)
BUCKET = timedelta(seconds=5)
TAILS = 32**2
BUCKETS = 32**5


def new_ids(
    known: Iterable[str], now: datetime, random_tail: Callable[[], int]
) -> Iterator[TicketId]:
    """Each id follows the highest (bare) one known in its bucket; a bucket's first is random."""
    first = _id(_checked(bucket_of(now), now) * TAILS).bare
    # Sorted, so that the last one of each bucket is its highest.
    recent = sorted(bare for bare in known if bare >= first)
    highest = {
        bare[:-2]: bare for bare in recent if len(bare) == WIDTH and not bare.strip(ALPHABET)
    }
    for bucket in count(bucket_of(now)):
        start = _checked(bucket, now) * TAILS
        last = highest.get(_id(start).bare[:-2])
        yield from map(
            _id, range(_number(last) + 1 if last else start + random_tail(), start + TAILS)
        )


class BackdatedIds:
    """The lowest free ids of past moments, so that any clone that asks gets the same ones."""

    def __init__(self, taken: Iterable[str]) -> None:
        self._taken = set(map(_number, taken))
        self._searched_to: dict[int, int] = {}

    def take(self, moment: datetime) -> TicketId:
        bucket = max(bucket_of(moment), 0)
        number = self._searched_to.get(bucket, bucket * TAILS)
        while number in self._taken:
            number += 1
        _checked(number // TAILS, moment)
        self._taken.add(number)
        self._searched_to[bucket] = number
        return _id(number)


def bucket_of(moment: datetime) -> int:
    return (moment - EPOCH) // BUCKET


def _checked(bucket: int, now: datetime) -> int:
    if not 0 <= bucket < BUCKETS:
        raise InvalidInputError(
            f"no ticket id can be made on {now:%Y-%m-%d}: ids run from "
            f"{EPOCH:%Y-%m-%d} to {EPOCH + BUCKETS * BUCKET:%Y-%m-%d}",
            "check the system's clock, and DIBS_NOW if it is set",
        )
    return bucket


def _number(bare: str) -> int:
    return sum(ALPHABET.index(char) << 5 * place for place, char in enumerate(reversed(bare)))


def _id(number: int) -> TicketId:
    return TicketId("T-" + "".join(ALPHABET[number >> 5 * n & 31] for n in reversed(range(WIDTH))))
