import pytest

from dibs.formats import conflicts


def conflict(size=7):
    return f"{'<' * size} a\nours\n{'|' * size} b\nbase\n{'=' * size}\ntheirs\n{'>' * size} c\n"


@pytest.mark.parametrize("size", [7, 12])
def test_our_side_keeps_underlined_headings_and_all_below_them(size):
    text = f"Title\n=======\nabove\n{conflict(size)}Part\n==========\nbelow\n"
    assert conflicts.our_side(text) == "Title\n=======\nabove\nours\nPart\n==========\nbelow\n"
    assert conflicts.conflict_lines(text) == conflict(size).splitlines()


def test_a_conflict_in_fenced_code_is_a_quotation_but_its_opening_is_still_found():
    text = f"```\n{conflict()}```\n"
    assert conflicts.find_conflict(text) is None
    assert conflicts.first_opening(text) == 4
    assert conflicts.find_conflict(text + conflict()) == len(text)


def test_a_conflict_may_open_a_file():
    assert conflicts.first_opening(conflict()) == conflicts.find_conflict(conflict()) == 0
