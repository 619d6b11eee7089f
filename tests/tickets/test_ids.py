from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dibs import InvalidInputError
from dibs.tickets.allocation import BUCKET, BUCKETS, EPOCH, BackdatedIds, new_ids
from dibs.tickets.ids import id_in_name, parse_id

MOMENT = datetime(2026, 8, 10, 8, 30, 28, tzinfo=UTC)


def next_id(known, moment, random_tail):
    return next(new_ids(known, moment, random_tail))


@pytest.mark.parametrize(
    "typed",
    [
        "T-02wt01x",
        "t02wt01x",
        "02wt01x",
        " O2WTOLX ",
        "T-o2wt0ix",
        "docs/ticket/02wt01x-a-slug.md",
        r"docs\ticket\02wt01x.md",
    ],
)
def test_an_id_can_be_typed_in_many_ways(typed):
    assert parse_id(typed) == "T-02wt01x"


def test_seven_characters_are_the_bare_form_even_after_a_t():
    assert parse_id("t2wt0kx") == "T-t2wt0kx"


@pytest.mark.parametrize("typed", ["", "T-", "02wt0", "T-02wt0k", "02wt0kxx", "02wt0ku", "02 t0kx"])
def test_anything_else_is_no_id(typed):
    assert parse_id(typed) is None


@pytest.mark.parametrize("name", ["", ".md", "a.md", "roadmap.md", "02wt0kxy.md", "02wt0kx-a.txt"])
def test_a_file_name_holds_an_id_exactly_or_not_at_all(name):
    assert id_in_name(name) is None


@pytest.mark.parametrize(
    ("known", "expected"),
    [
        ([], "T-005zd07"),
        (["005zd00", "005zd0z", "005zc99"], "T-005zd10"),
        (["005zdzz"], "T-005ze07"),
        (["005zdzz", "005zezz", "005zf20"], "T-005zf21"),
        (["005ze50", "zzzzzzz", "torn", "readme."], "T-005zd07"),
    ],
)
def test_the_next_id_follows_the_highest_in_its_own_bucket(known, expected):
    assert next_id(known, MOMENT, lambda: 7) == expected


@settings(max_examples=3)
@given(st.randoms(use_true_random=False))
def test_5000_ids_in_one_bucket_are_distinct_and_in_order(chance):
    ids, highest = [], {}
    for _ in range(5000):
        ids.append(next_id(highest.values(), MOMENT, lambda: chance.randrange(1024)).bare)
        highest[ids[-1][:5]] = ids[-1]
    assert ids == sorted(set(ids))


@pytest.mark.parametrize(
    ("known", "moment"),
    [
        ([], EPOCH - timedelta(seconds=1)),
        ([], EPOCH + BUCKETS * BUCKET),
        (["zzzzzzz"], EPOCH + (BUCKETS - 1) * BUCKET),
    ],
)
def test_ids_never_wrap(known, moment):
    with pytest.raises(InvalidInputError, match="ids run from 2026-08-10 to 2031-12"):
        next_id(known, moment, lambda: 0)


def test_backdated_ids_fill_gaps_and_overflow():
    free = BackdatedIds(["005zd01"])
    taken = [free.take(MOMENT) for _ in range(1024)]
    assert (taken[0], taken[1], taken[-1]) == ("T-005zd00", "T-005zd02", "T-005ze00")
    assert free.take(EPOCH - timedelta(days=9)) == "T-0000000"
