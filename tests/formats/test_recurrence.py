from datetime import date, datetime, time

import pytest
from dateutil.rrule import rrulestr
from hypothesis import given, settings
from hypothesis import strategies as st

from dibs.formats.recurrence import parse

TUESDAY = date(2027, 3, 2)


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("DTSTART:20270301;FREQ=WEEKLY", "2027-03-08"),
        ("DTSTART:20270301T233000Z;FREQ=DAILY", "2027-03-02"),
        ("DTSTART;TZID=Europe/Paris:20270301T090000\nRRULE:FREQ=DAILY;INTERVAL=3", "2027-03-04"),
        ("rrule:freq=weekly;byday=fr;", "2027-03-05"),
        ("DTSTART:20270131;FREQ=MONTHLY", "2027-03-31"),
        ("DTSTART:20270101;FREQ=MONTHLY;BYDAY=MO,TU,WE,TH,FR;BYSETPOS=-1", "2027-03-31"),
        ("DTSTART:19960229;FREQ=YEARLY", "2028-02-29"),
        ("DTSTART:20270301T090000Z;FREQ=DAILY;UNTIL=20270302", "2027-03-02"),
        ("DTSTART:20270301T090000Z;FREQ=DAILY;UNTIL=20270302T080000Z", None),
        ("DTSTART:20270301;FREQ=DAILY;COUNT=2", "2027-03-02"),
        ("DTSTART:20270301;FREQ=DAILY;COUNT=1", None),
        ("DTSTART:19700101T000000Z;FREQ=SECONDLY", "2027-03-02"),
        ("DTSTART:20270301;FREQ=HOURLY;INTERVAL=48", "2027-03-03"),
        ("DTSTART:20270301;FREQ=HOURLY;BYHOUR=9,17;BYDAY=SA", "2027-03-06"),
    ],
)
def test_first_day(rule, expected):
    day = parse(rule).first_day(TUESDAY)
    assert (day and day.isoformat()) == expected


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("", "no FREQ"),
        ("every week", "EVERY"),
        ("FREQ=FORTNIGHTLY", "FORTNIGHTLY"),
        ("FREQ=DAILY;INTERVAL=0", "INTERVAL=0"),
        ("FREQ=DAILY;FREQ=WEEKLY", "WEEKLY"),
        ("FREQ=MONTHLY;BYMONTHDAY=0", "BYMONTHDAY"),
        ("FREQ=DAILY;EXDATE=20270303", "EXDATE"),
        ("FREQ=DAILY;UNTIL=20270230", "not a time"),
        ("DTSTART:20271301;FREQ=DAILY", "not a time"),
        ("DTSTART:00010101;FREQ=DAILY", "years back"),
        ("FREQ=SECONDLY;COUNT=999999999", "within a day"),
        ("FREQ=HOURLY;INTERVAL=36", "within a day"),
        ("FREQ=YEARLY;BYMONTH=2;BYMONTHDAY=30", "no day"),
        ("FREQ=MONTHLY;BYDAY=40MO", "no day"),
        ("FREQ=DAILY;BYDAY=" + "MO," * 200, "longer"),
    ],
)
def test_a_rule_that_cannot_be_followed_says_why(rule, cause):
    with pytest.raises(ValueError, match=cause):
        parse(rule).first_day(TUESDAY)


def test_a_new_start_leaves_the_rest_of_the_text():
    rules = ("FREQ=DAILY", "RRULE:FREQ=DAILY", "FREQ=DAILY;DTSTART:20200101T070000Z")
    assert [parse(rule).starting(TUESDAY, time(9, 30)).text for rule in rules] == [
        "DTSTART:20270302T093000Z;FREQ=DAILY",
        "DTSTART:20270302T093000Z;FREQ=DAILY",
        "FREQ=DAILY;DTSTART:20270302T070000Z",
    ]


@settings(max_examples=60)
@given(
    st.sampled_from(["YEARLY", "MONTHLY", "WEEKLY", "DAILY"]),
    st.sampled_from([1, 2, 3, 5]),
    st.sampled_from(["", ";BYDAY=MO,FR", ";BYMONTHDAY=-1", ";COUNT=9", ";BYHOUR=7,19"]),
    st.dates(date(2096, 1, 1), date(2101, 1, 1)),
    st.dates(date(2096, 1, 1), date(2101, 1, 1)),
)
def test_the_days_are_those_of_dateutil_alone(frequency, interval, more, start, earliest):
    line = f"FREQ={frequency};INTERVAL={interval}{more}"
    plain = rrulestr(line, dtstart=start).after(datetime.combine(earliest, time()), inc=True)
    assert parse(f"DTSTART:{start:%Y%m%d};{line}").first_day(earliest) == (plain and plain.date())
