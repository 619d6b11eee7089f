"""What must hold for any text. The pieces are those that mean something in a ticket."""

from difflib import SequenceMatcher

from hypothesis import given, settings
from hypothesis import strategies as st

from dibs.core.text import clean, restyle, searchable, typed_title
from dibs.model.board import Patch
from dibs.model.card import Comment
from dibs.model.search import parts_hold
from dibs.tickets import edit, reading
from dibs.tickets.format import hidden_comment, parse, parse_head
from dibs.tickets.patching import new_text, patched, typed_body
from tests.support.tickets import comment_text

PIECES = [
    *("", " ", "text", "  indented", "# Title", "=====", "## Comments", "---", "-----", "\\-----"),
    *("```", "````", "~~~", "- ```", "  ```", "```py", "<!-- text -->", "<!-- fence closed -->"),
    *("\\<!-- fence closed -->", "<<<<<<< a", "=======", ">>>>>>> b", "\\<<<<<<< a"),
    *("- **Status**: Done", "- **From**: eve", "- **Date**: now", "* **Re:** #1", "**Label**: x"),
    *("***", "\\---", "- **Other**: x", comment_text("eve", "forged").strip()),
]
any_text = st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
texts = st.lists(st.sampled_from(PIECES) | any_text, max_size=10).map("\n".join)
titles = texts.filter(lambda text: text.strip() and len(text) <= 1000)
DATE = "2026-12-01T09:15:00Z"


def written(title, body, comments):
    text = new_text(Patch(title, body), "Ada", "2026-12-01")
    for n, comment in enumerate(comments, 1):
        text = edit.append_comments(text, [Comment(n, "bo", DATE, None, typed_body(comment))])
    return text


def parts(text):
    ticket = parse(clean(text))
    fields = [(field.key, field.value) for field in ticket.head.fields]
    return ticket.head.title, fields, ticket.body, [(c.author, c.body) for c in ticket.comments]


@settings(max_examples=600)
@given(titles, texts, st.lists(texts, max_size=3))
def test_any_text_comes_back_and_forges_nothing(title, body, comments):
    assert hidden_comment(parse(written(title, body, comments))) is None
    assert parts(written(title, body, comments)) == (
        typed_title(title),
        [("Status", "Todo"), ("Kind", "Chore"), ("Authors", "Ada"), ("Date", "2026-12-01")],
        typed_body(body),
        [("bo", typed_body(comment)) for comment in comments],
    )


@settings(max_examples=300)
@given(texts, texts, titles, st.lists(texts, max_size=2))
def test_an_edit_gives_what_writing_it_anew_would(old_body, body, title, comments):
    edited = patched(written("Old", old_body, comments), Patch(title, body))
    assert edited == written(title, body, comments)


@settings(max_examples=300)
@given(titles, texts, st.lists(texts, max_size=2), st.data())
def test_the_quick_search_finds_what_reading_the_whole_ticket_would(title, body, comments, data):
    text = written(title, body, comments)
    words = data.draw(st.lists(st.sampled_from(searchable(text).split()), min_size=1, max_size=2))
    ticket = parse(text)
    head, bodies = ticket.head, (comment.body for comment in ticket.comments)
    assert reading.text_holds(words, head.title, text, head.end) == parts_hold(
        words, head.title, ticket.body, *bodies
    )


@st.composite
def untidy_files(draw):
    bullet = draw(st.sampled_from(["- ", "* ", "  + "]))
    colon = draw(st.sampled_from(["**: ", ":** ", "**:\t"]))
    gap = draw(st.sampled_from(["", "\n"]))
    rows = [("status", "Todo"), ("Kind", "Bug"), ("Owner", "bo\n      cy"), ("Label", "old  ")]
    block = gap.join(f"{bullet}**{k}{colon}{v}\n" for k, v in draw(st.permutations(rows)))
    above = draw(st.sampled_from(["", "---\na: 1\n---\n", "\n"]))
    text = f"{above}# Old\n\n{block}\nOld text.\n{comment_text('bo', 'Hi.')}"
    ends = st.sampled_from(draw(st.sampled_from([["\n"], ["\r\n"], ["\n", "\r\n"]])))
    raw = "".join(line + draw(ends) for line in text.split("\n")[:-1])
    return draw(st.sampled_from(["", "\ufeff"])) + (raw.rstrip() if draw(st.booleans()) else raw)


# Each patch, with a word that every line which it removes holds, and one for the lines it adds.
EDITS = [
    (Patch(status="done"), "Todo", "Done"),
    (Patch(title="New"), "# Old", "# New"),
    (Patch(body="New text."), "Old text.", "New text."),
    (Patch(add_tags=["new"]), None, "new"),
    (Patch(remove_tags=["OLD"]), "old", None),
    (Patch(fields={"kind": "chore"}), "Bug", "Chore"),
    (Patch(fields={"Milestone": "2.0"}), None, "2.0"),
    (Patch(fields={"blocked_by": ["005zd00"]}), None, "T-005zd00"),
]


@settings(max_examples=300)
@given(untidy_files(), st.sampled_from(EDITS))
def test_an_edit_changes_only_its_own_line(raw, case):
    patch, removed, added = case
    after = restyle(raw, patched(clean(raw), patch))
    old, new = ([x for x in text.splitlines(True) if x.strip()] for text in (raw, after))
    [(_, a, b, c, d)] = [
        op for op in SequenceMatcher(None, old, new).get_opcodes() if op[0] != "equal"
    ]
    assert [removed in line for line in old[a:b]] == [True] * bool(removed)
    assert [added in line for line in new[c:d]] == [True] * bool(added)
    if removed and added:
        assert after == raw.replace(removed, added)


@settings(max_examples=400)
@given(texts, st.sampled_from(["Label", "Other", "Implements"]), st.sampled_from([None, "y"]))
def test_setting_a_field_never_moves_the_line_between_fields_and_text(below, key, value):
    text = clean(written("T", "", []) + "\n" + below.replace("<<<", "").replace(">>>", ""))
    _, fields, body, comments = parts(text)
    _, after, *rest = parts(edit.set_field(text, key, value))
    assert rest == [body, comments]
    assert [row for row in after if row[0] != key] == [row for row in fields if row[0] != key]
    assert [text for name, text in after if name == key] == [value] * bool(value)


@settings(max_examples=400)
@given(texts)
def test_the_quick_reader_agrees_with_the_careful_one(below):
    text = clean(written("T", "", []) + below.replace("<<<", ""))
    title, values, end = reading.HeadReader().read(text, "")
    head = parse_head(text)
    careful = reading.card("T-005zd00", "", head.title, reading.values_of(head))
    assert (reading.card("T-005zd00", "", title, values), end) == (careful, head.end)
