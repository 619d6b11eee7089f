import pytest
from hypothesis import given
from hypothesis import strategies as st

from dibs import StaleVersionError
from dibs.web.form_merge import box_number, merge_form, merged


@pytest.mark.parametrize(
    ("saved", "typed", "result", "doubled"),
    [
        ("a\nb\ndisk", "a\nb\ntyped", "a\nb\ndisk\ntyped", False),
        ("a\nb\ndisk", "a\nb typed", "a\nb typed\ndisk", False),
        ("A\nb", "a\nB", "A\nB", False),
        ("A\nb", "A\nB", "A\nB", False),
        ("b", "a\nb\nc", "b\nc", False),
        ("a\ndisk", "a\ntyped", "a\ndisk\ntyped", True),
    ],
)
def test_both_sides_changes_are_kept(saved, typed, result, doubled):
    assert merged("a\nb", saved, typed) == (result, doubled)


lines = st.lists(st.sampled_from("abcdefgh"), max_size=8)


@given(lines, lines, lines)
def test_no_line_that_either_side_added_is_lost(base, saved, typed):
    result, _ = merged(*map("\n".join, (base, saved, typed)))
    assert {*saved, *typed} - {*base} <= set(result.split("\n"))


@pytest.mark.parametrize(
    ("began", "saved", "typed", "conflicts"),
    [
        ("a", "a", "b", {}),
        ("a", "b", "b", {}),
        ("", None, "b", {}),
        ("a", "b", "c", {"any": "b"}),
        ("a", None, "c", {"any": None}),
        ("a", "b", None, {"any": "b"}),
        (None, "b", "c", {"any": "b"}),
    ],
)
def test_any_field_that_was_set_two_ways_is_a_conflict(began, saved, typed, conflicts):
    assert merge_form({"any": began}, {"any": saved}, {"any": typed}).conflicts == conflicts


def test_a_tick_finds_its_line_after_lines_were_added_above_it():
    assert box_number("new\n- [ ] a\n- [ ] b", 1, "- [ ] b") == 2
    assert box_number("- [x] a\n- [x] a", 1, "- [ ] a") == 2


@pytest.mark.parametrize("body", ["- [ ] other", "x\n- [ ] a\n- [ ] a", ""])
def test_a_tick_is_refused_when_its_line_is_gone_or_in_doubt(body):
    with pytest.raises(StaleVersionError):
        box_number(body, 0, "- [ ] a")
