"""The rules of the merge, apart from how git calls it."""

import json
import os
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dibs.git.command import Git
from dibs.model.records import Sides
from dibs.tickets.format import parse
from dibs.tickets.merge.order import merge_order
from dibs.tickets.merge.ticket import merge_ticket
from tests.support.tickets import comment_text, ticket_text

START = ticket_text(body="Text.") + "\n## Comments\n" + comment_text("bo", "One\n\nand\n\ntwo.")


def sides(base, ours, theirs, landed=None):
    return Sides(base, ours, theirs, Git(os.curdir).merge_text, lambda: landed)


def thread(*texts, **options):
    merged = merge_ticket(sides(*texts, **options))
    return [(comment.body, comment.re) for comment in parse(merged.text).comments]


def test_one_author_writing_on_both_sides_in_one_second_loses_nothing():
    ours, theirs = (START + comment_text("bo", text) for text in ("A.", "B."))
    assert [body for body, _ in thread(START, ours, theirs)][1:] == ["A.", "B."]


def test_the_same_comment_on_both_sides_is_kept_once():
    both = START + comment_text("cy", "A.")
    assert merge_ticket(sides(START, both, both.replace("Todo", "Done"))).text.count("A.") == 1


def test_edits_to_one_comment_merge_and_a_redaction_wins():
    ours, theirs = START.replace("One", "1"), START.replace("two", "2")
    assert thread(START, ours, theirs) == [("1\n\nand\n\n2.", None)]
    redacted = START.replace("One\n\nand\n\ntwo.", "*[redacted: spam]*")
    assert thread(START, ours, redacted) == thread(START, redacted, ours)
    assert thread(START, ours, redacted) == [("*[redacted: spam]*", None)]


def test_a_comment_that_one_side_took_out_goes_and_later_ones_move_up():
    cut = ticket_text(body="Text.")
    merged = merge_ticket(sides(START, cut, START + comment_text("cy", "A."), landed=cut))
    assert [comment.body for comment in parse(merged.text).comments] == ["A."]
    assert merged.moved == [("theirs", 2, 1)]
    assert thread(START, cut, cut.replace("Todo", "Done"), landed=START) == []


@pytest.mark.parametrize(
    "kept", [START.replace("two", "2"), START + comment_text("cy", "Yes.", "2026-12-03", "#1")]
)
def test_taking_out_a_comment_conflicts_with_changing_or_answering_it(kept):
    for pair in permutations([kept, ticket_text(body="Text.")]):
        merged = merge_ticket(sides(START, *pair))
        assert merged.conflicted and set(kept.split("\n")) <= set(merged.text.split("\n"))


def test_the_merge_says_which_comments_have_new_numbers():
    ours, theirs = (START + comment_text(name, "Seen.") for name in ("cy", "di"))
    assert merge_ticket(sides(START, ours, theirs, landed=theirs)).moved == [("ours", 2, 3)]
    assert merge_ticket(sides(START, ours, theirs, landed=ours)).moved == [("theirs", 2, 3)]


@pytest.mark.parametrize("base", ["", START, START + comment_text("cy", "hunter2")])
@pytest.mark.parametrize("damage", ["- **Status**: Todo", "A line where the fields were."])
def test_redacted_text_never_comes_back_even_between_markers(base, damage, monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'merge.conflictStyle=diff3'")
    leaked = START.replace("- **Status**: Todo", damage) + comment_text("cy", "hunter2")
    redacted = START + comment_text("cy", "*[redacted: deleted]*")
    for pair in permutations([leaked + comment_text("di", "Oh."), redacted]):
        text = merge_ticket(sides(base, *pair)).text
        assert "hunter2" not in text and "redacted" in text and "Oh." in text


def test_the_base_of_a_criss_cross_merge_shows_no_redacted_text(monkeypatch):
    monkeypatch.setenv("GIT_CONFIG_PARAMETERS", "'merge.conflictStyle=diff3'")
    markers = "<<<<<<<<< one\nTwo.\n=========\nThree.\n>>>>>>>>> other\n"
    leaked = START + comment_text("cy", "hunter2")
    base = leaked.replace("## Comments", f"{markers}\n## Comments")
    redacted = START + comment_text("cy", "*[redacted: deleted]*")
    merged = merge_ticket(sides(base, leaked + comment_text("di", "Oh."), redacted))
    assert merged.conflicted and "hunter2" not in merged.text and "Oh." in merged.text


def test_a_redaction_takes_only_one_of_the_comments_from_its_second():
    leaked = START + comment_text("cy", "hunter2") + comment_text("cy", "Real.")
    redacted = START + comment_text("cy", "*[redacted: spam]*")
    for pair in permutations([leaked, redacted]):
        assert thread(START, *pair)[1:] == [("*[redacted: spam]*", None), ("Real.", None)]


def test_ticks_of_neighbouring_boxes_are_both_kept():
    base, ours, theirs, both = (
        ticket_text(body=f"- [{a}] Read\n- [{b}] Write") for a, b in ("  ", "x ", " x", "xx")
    )
    assert merge_ticket(sides(base, ours, theirs))[:2] == (both, False)


def test_a_reworded_note_beside_a_blocker_is_kept_or_conflicts():
    base, lexer, reader = (
        ticket_text(Blocked_by=f"T-005zd01 ({note})") for note in ("parser", "lexer", "reader")
    )
    assert "(lexer)" in merge_ticket(sides(base, base.replace("Todo", "Done"), lexer)).text
    merged = merge_ticket(sides(base, lexer, reader))
    assert merged.conflicted and "(lexer)" in merged.text and "(reader)" in merged.text


def test_both_sides_changes_to_a_comments_fields_are_kept_or_conflict():
    def with_field(line):
        return START.replace("00Z\n", f"00Z\n{line}\n")

    merged = merge_ticket(sides(START, with_field("- **Link**: a"), with_field("- **Via**: b")))
    assert merged.conflicted and "Link" in merged.text and "Via" in merged.text
    renamed = START.replace("**: bo", "**: Bo B.")
    assert merge_ticket(
        sides(START, START.replace("Todo", "Done"), renamed)
    ).text == renamed.replace("Todo", "Done")


def test_a_note_beside_a_blocker_survives():
    base, ours, theirs = (
        ticket_text(Blocked_by=f"T-005zd01 (the parser){more}")
        for more in ("", ", T-005zd02", ", legal")
    )
    assert (
        "T-005zd01 (the parser), T-005zd02, legal\n" in merge_ticket(sides(base, ours, theirs)).text
    )


def test_a_reply_from_a_slow_clock_stays_below_its_target():
    ours = (
        START + comment_text("cy", "Q", "2026-12-03") + comment_text("di", "A", "2026-11-01", "#2")
    )
    theirs = START + comment_text("ed", "Other", "2026-12-02")
    assert thread(START, ours, theirs)[1:] == [("Q", None), ("A", 2), ("Other", None)]


def test_code_left_open_on_one_side_hides_nothing_from_the_other():
    ours, theirs = START + comment_text("cy", "```\nlog"), START + comment_text("di", "Seen.")
    assert thread(START, ours, theirs)[1:] == [("```\nlog", None), ("Seen.", None)]


replies = st.lists(
    st.tuples(st.sampled_from("ab"), st.sampled_from("123"), st.integers(0, 9)), max_size=4
)


def continued(text, side, comments):
    for n, (author, day, reply) in enumerate(comments):
        target = reply % (len(parse(text).blocks) + 1)
        text += comment_text(author, f"{side}{n}", day, target and f"#{target}")
    return text


def conversation(text):
    comments = parse(text).comments
    return {(c.body, c.re and comments[c.re - 1].body) for c in comments}


@given(replies, replies, replies)
def test_any_two_threads_merge_the_same_either_way_with_every_reply_on_its_target(
    shared, mine, other
):
    base = continued(START, "base", shared)
    ours, theirs = continued(base, "ours", mine), continued(base, "theirs", other)
    merged = merge_ticket(sides(base, ours, theirs, landed=theirs)).text
    assert merged == merge_ticket(sides(base, theirs, ours, landed=theirs)).text
    assert merged.startswith(theirs)
    assert conversation(merged) == conversation(ours) | conversation(theirs)


@st.composite
def orders(draw):
    ids = draw(st.lists(st.sampled_from([f"T-005zd0{n}" for n in range(6)]), unique=True))
    cut = draw(st.integers(0, len(ids)))
    return {"todo": ids[:cut], "in_progress": [], "done": ids[cut:]}


@given(orders(), orders(), orders())
def test_orders_merge_to_each_id_once_and_an_untouched_side_changes_nothing(base, ours, theirs):
    def merged(*versions):
        return json.loads(merge_order(sides(*(json.dumps(v) + "\n" for v in versions))).text)

    listed = [entry for entries in merged(base, ours, theirs).values() for entry in entries]
    assert len(listed) == len(set(listed))
    assert set(listed) >= {*ours["todo"], *ours["done"]} & {*theirs["todo"], *theirs["done"]}
    assert merged(base, ours, base) == merged(base, base, ours) == ours
