"""Choosing a new id. Nothing else may read the time in an id."""

from collections.abc import Callable, Iterable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import count

from dibs.core.errors import InvalidInputError
from dibs.tickets.ids import ALPHABET, WIDTH, TicketId

#: For a folder that names no day of its own.
EPOCH = datetime(2026, 8, 10, tzinfo=UTC)
BUCKET = timedelta(seconds=5)
TAILS = 32**2
BUCKETS = 32**5


def new_ids(
    known: Iterable[str], now: datetime, random_tail: Callable[[], int], epoch: datetime = EPOCH
) -> Iterator[TicketId]:
    """Each id follows the highest (bare) one known in its bucket; a bucket's first is random."""
    first = _id(_checked(bucket_of(now, epoch), now, epoch) * TAILS).bare
    # Sorted, so that the last one of each bucket is its highest.
    recent = sorted(bare for bare in known if bare >= first)
    highest = {
        bare[:-2]: bare for bare in recent if len(bare) == WIDTH and not bare.strip(ALPHABET)
    }
    for bucket in count(bucket_of(now, epoch)):
        start = _checked(bucket, now, epoch) * TAILS
        last = highest.get(_id(start).bare[:-2])
        yield from map(
            _id, range(_number(last) + 1 if last else start + random_tail(), start + TAILS)
        )


class BackdatedIds:
    """The lowest free ids of past moments, so that any clone that asks gets the same ones."""

    def __init__(self, taken: Iterable[str], epoch: datetime = EPOCH) -> None:
        self._epoch = epoch
        self._taken = set(map(_number, taken))
        self._searched_to: dict[int, int] = {}

    def take(self, moment: datetime) -> TicketId:
        bucket = max(bucket_of(moment, self._epoch), 0)
        number = self._searched_to.get(bucket, bucket * TAILS)
        while number in self._taken:
            number += 1
        _checked(number // TAILS, moment, self._epoch)
        self._taken.add(number)
        self._searched_to[bucket] = number
        return _id(number)


def bucket_of(moment: datetime, epoch: datetime = EPOCH) -> int:
    return (moment - epoch) // BUCKET


def _checked(bucket: int, now: datetime, epoch: datetime) -> int:
    if 0 <= bucket < BUCKETS:
        return bucket
    span = f"from {epoch:%Y-%m-%d} to {epoch + BUCKETS * BUCKET:%Y-%m-%d}"
    hint = "check the system's clock, and DIBS_NOW if it is set"
    if bucket >= BUCKETS:
        hint += (
            "; a new ticket folder can count its ids from today, and this writes that day"
            " in its .epoch file: dibs init"
        )
    elif epoch != EPOCH:
        hint += ", and the day in the ticket folder's .epoch file"
    raise InvalidInputError(f"no ticket id can be made on {now:%Y-%m-%d}: ids run {span}", hint)


def _number(bare: str) -> int:
    return sum(ALPHABET.index(char) << 5 * place for place, char in enumerate(reversed(bare)))


def _id(number: int) -> TicketId:
    return TicketId("T-" + "".join(ALPHABET[number >> 5 * n & 31] for n in reversed(range(WIDTH))))
