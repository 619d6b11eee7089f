from datetime import date
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dibs.formats.intervals import Interval

DAYS = st.dates(date(2020, 1, 1), date(2032, 12, 31))


@pytest.mark.parametrize(
    ("rule", "due", "today", "expected"),
    [
        ((1, "month", True), "2027-01-31", "2027-03-05", "2027-03-31"),
        ((1, "month", True), "2028-01-31", "2028-01-31", "2028-02-29"),
        ((1, "year", True), "2028-02-29", "2031-03-01", "2032-02-29"),
        ((1, "week", True), "2027-03-01", "2027-03-08", "2027-03-08"),
        ((2, "week", True), "2027-06-01", "2027-03-08", "2027-06-15"),
        ((1, "day", True), "0001-01-01", "2027-03-08", "2027-03-08"),
        ((3, "day", True), None, "2027-03-08", "2027-03-11"),
        ((1, "month", False), "2026-01-05", "2027-01-31", "2027-02-28"),
    ],
)
def test_next_day(rule, due, today, expected):
    due = due and date.fromisoformat(due)
    assert Interval(*rule).next_day(due, date.fromisoformat(today)).isoformat() == expected


@given(st.integers(1, 30), st.sampled_from(["day", "week", "month", "year"]), DAYS, DAYS)
def test_from_due_it_is_the_first_multiple_that_is_not_past(every, unit, due, today):
    rule = Interval(every, unit, from_due=True)
    multiples = (rule.after(due, times) for times in count(1))
    assert rule.next_day(due, today) == next(day for day in multiples if day >= today)


@pytest.mark.parametrize("unit", ["day", "year"])
@pytest.mark.parametrize("every", [10**7, 10**400])
def test_a_day_past_the_calendar_is_refused(every, unit):
    with pytest.raises(ValueError, match="9999"):
        Interval(every, unit).next_day(None, date(2027, 1, 1))
