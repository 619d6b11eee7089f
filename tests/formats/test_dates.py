from datetime import UTC, date, datetime

import pytest

from dibs.formats import dates

TUESDAY = date(2026, 12, 1)


@pytest.mark.parametrize(
    ("word", "day"),
    [
        ("today", "2026-12-01"),
        (" Tomorrow ", "2026-12-02"),
        ("yesterday", "2026-11-30"),
        ("tuesday", "2026-12-01"),
        ("FRIDAY", "2026-12-04"),
        ("mon", "2026-12-07"),
        ("+3d", "2026-12-04"),
        ("3d", "2026-12-04"),
        ("-2w", "2026-11-17"),
        ("+1m", "2026-12-31"),
        ("+1y", "2027-12-01"),
    ],
)
def test_a_day_word_counts_from_today(word, day):
    assert dates.day_word(word, TUESDAY) == date.fromisoformat(day)


@pytest.mark.parametrize("word", ["", "soon", "fr", "+3", "3 d", "+999999999y", "٣d", "2026-12-24"])
def test_other_text_is_no_day_word(word):
    assert dates.day_word(word, TUESDAY) is None


@pytest.mark.parametrize(
    ("period", "first", "last"),
    [
        ("2026-12-24", "2026-12-24", "2026-12-24"),
        ("2026-W53", "2026-12-28", "2027-01-03"),
        ("2028-02", "2028-02-01", "2028-02-29"),
        ("9999-12", "9999-12-01", "9999-12-31"),
    ],
)
def test_a_period_spans_its_days(period, first, last):
    assert dates.span(period) == (date.fromisoformat(first), date.fromisoformat(last))


def test_a_time_starts_at_that_moment():
    assert dates.start_of("2026-12-24T09:00") == datetime(2026, 12, 24, 9, tzinfo=UTC)
