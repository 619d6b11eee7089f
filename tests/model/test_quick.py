from datetime import date

import pytest

from dibs.core.errors import InvalidInputError
from dibs.model.quick import QuickAdd, understand

TUESDAY = date(2026, 12, 1)


def test_everything_is_taken_out_of_the_title():
    assert understand("Pay rent #home p2 tomorrow !friday", TUESDAY) == QuickAdd(
        "Pay rent", ("home",), "high", "2026-12-02", "2026-12-04"
    )


@pytest.mark.parametrize(
    ("line", "title", "rest"),
    [
        ("P1 Call  #a/b the #größe bank #a/b", "Call the bank", {"tags": ("a/b", "größe")}),
        ("Compare p1 p4", "Compare p1", {"priority": "low"}),
        ("Move friday meeting today", "Move friday meeting", {"planned_date": "2026-12-01"}),
        ("Call on Tuesday", "Call", {"planned_date": "2026-12-01"}),
        ("Call next tue", "Call", {"planned_date": "2026-12-08"}),
        ("Call this sat", "Call", {"planned_date": "2026-12-05"}),
        ("Call next week", "Call", {"planned_date": "2026-W50"}),
        ("Call this month", "Call", {"planned_date": "2026-12"}),
        ("Call 2027-w04", "Call", {"planned_date": "2027-W04"}),
        ("Call +3d !2027-01-31", "Call", {"planned_date": "2026-12-04", "due_date": "2027-01-31"}),
        ("Call !next friday", "Call", {"due_date": "2026-12-11", "planned_date": None}),
        ("Call !next friday !sun", "Call !next friday", {"planned_date": None}),
        ("Call !sun", "Call", {"due_date": "2026-12-06"}),
        ("#home today", "", {"tags": ("home",), "planned_date": "2026-12-01"}),
    ],
)
def test_words_are_understood_anywhere(line, title, rest):
    understood = understand(line, TUESDAY)
    assert understood.title == title
    assert {key: getattr(understood, key) for key in rest} == rest


@pytest.mark.parametrize(
    "line",
    [
        "Fix #12 in C# # now!",
        "Print a 3d sun for p5 !important",
        "Tomorrow's notes from last friday and yesterday",
        'Read "Black Friday #1 p1" and `sleep +3d`',
        "Report for 2026-11",
    ],
)
def test_ordinary_words_stay(line):
    assert understand(line, TUESDAY) == QuickAdd(line)


@pytest.mark.parametrize("line", ["Pay !2027-02-30", "Pay 2027-13-01", "Pay 2027-W60"])
def test_a_day_that_the_calendar_lacks_is_refused(line):
    with pytest.raises(InvalidInputError, match="the calendar has no 2027"):
        understand(line, TUESDAY)
