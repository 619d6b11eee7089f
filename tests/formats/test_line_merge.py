import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dibs.formats.line_merge import merge_lines
from dibs.git.command import Git


def lines(text):
    return "".join(f"{line}\n" for line in text.split("|") if text)


def merged(*texts):
    return merge_lines(Git(os.curdir).merge_text, *map(lines, texts))


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "result"),
    [
        ("a|b", "A|b", "a|B", "A|B"),
        ("a|b|c", "A|B|c", "a|B|C", "A|B|C"),
        ("a|b", "b", "a|B", "B"),
        ("a|b", "A|b", "a|new|b", "A|new|b"),
        ("- [ ] a|- [x] b", "- [x] a|- [x] b", "- [ ] a|- [ ] b", "- [x] a|- [ ] b"),
        ("- [ ] a|- [ ] b", "- [x] a|- [ ] b", "- [ ] b|- [ ] a", "- [ ] b|- [x] a"),
        ("1. [ ] a", "1. [x] a", "1. [ ] new|2. [ ] a", "1. [ ] new|2. [x] a"),
        ("- [ ] a|-|- [ ] a", "- [x] a|-|- [ ] a", "- [ ] a|=|- [ ] a", "- [x] a|=|- [ ] a"),
    ],
)
def test_changes_of_different_lines_merge_the_same_either_way(base, ours, theirs, result):
    assert merged(base, ours, theirs) == merged(base, theirs, ours) == (lines(result), False)


@pytest.mark.parametrize(
    ("base", "ours", "theirs"),
    [
        ("a", "b", "c"),
        ("a|b", "b", "A|b"),
        ("a", "a|mine", "a|yours"),
        ("a", "A|mine", "a|yours"),
        ("x|a|a|y", "X|a|y", "x|a|Y"),
        ("- [ ] a", "- [x] a", "- [-] a"),
        ("- [ ] a", "- [x] a", "- [ ] another thing"),
        ("- [ ] a|z", "- [x] a|z", "z"),
    ],
)
def test_doubt_is_a_conflict(base, ours, theirs):
    assert merged(base, ours, theirs)[1] and merged(base, theirs, ours)[1]


@given(st.lists(st.tuples(*[st.sampled_from(["keep", "keep", "change", "cut", "add"])] * 2)))
def test_a_clean_merge_holds_each_change_of_both_sides_and_nothing_else(actions):
    def side(at):
        for n, pair in enumerate(actions):
            own = f"{n}-{at}"
            yield from {"keep": [f"{n}"], "change": [own], "add": [f"{n}", own]}.get(pair[at], [])

    base, ours, theirs = [f"{n}" for n in range(len(actions))], list(side(0)), list(side(1))
    text, conflicted = merged(*map("|".join, (base, ours, theirs)))
    wanted = ({*ours, *theirs} - {*base}) | ({*ours} & {*theirs})
    assert conflicted or sorted(text.split()) == sorted(wanted)
