"""Rules that hold for any id, any front matter and any value."""

import shutil
import unicodedata

import yaml
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from dibs.core.errors import FileError
from dibs.formats.yaml import nodes
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.scalars import typed
from dibs.formats.yaml.simple import read_simple
from dibs.git.command import Git
from dibs.model.board import Patch, Place
from dibs.model.records import Sides
from dibs.vault import ids
from dibs.vault.declared import declared_id, likely_id
from dibs.vault.ordering import Rank, placed

YAML_1_2 = YAML(typ="safe", pure=True)
CHARACTERS = st.characters(exclude_categories=["Cs"], exclude_characters="\0")
TRICKY = [
    *["no", "On", "y", "~", "null", "010", "1e3", "0x1F", "0o7", "0b1", "1_000", "12:30"],
    *["1:2:3.5", "2026-12-01", ".inf", "-.5", "+1", "<<", "=", "---", "..."],
    *[
        "2026-12-01 09:15:00 +1",
        "a: b",
        "a #b",
        "a:",
        "- a",
        "? a",
        "it's",
        '"',
        " a",
        "a\n",
        "a\u2028b",
    ],
]
TEXTS = st.one_of(
    st.text(CHARACTERS, max_size=12),
    st.text("01.:-_+eE #,[]{}'\"\\ aé\t", max_size=6),
    st.sampled_from(TRICKY),
)
VALUES = st.recursive(
    st.one_of(
        TEXTS,
        st.integers(),
        st.floats(allow_nan=False, allow_infinity=False),
        st.booleans(),
        st.none(),
    ),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TEXTS, inner, max_size=3),
    max_leaves=5,
)
KEY_STYLES = ["{}:", '"{}":', "'{}':", "{} :"]
VALUE_STYLES = [
    "",
    "  # nothing yet",
    " plain",
    "   größe 日本 🎉  # why",
    " 01234",
    ' "double \\" quoted"',
    " 'single '' quoted' # why",
    " plain text\n  that goes on",
    "\n  on the next line",
    " >\n  folded 語\n  text",
    " |-  # why\n  literal\n\n  # not a comment",
    " [a, 'b', {c: d}]",
    " [\n  a,  # first\n  b,\n ]",
    " []",
    "\n- a\n- b",
    "  # why\n    - a  # first\n    # between\n    - b",
    "\n  - ",
    "\n  inner: é\n  deep:\n    - x",
    " {a: 1}",
    " &KEY anchored",
    " &KEY\n  - a",
    " !!str 12",
]
GAPS = ["", "", "\n", "# a comment: é\n"]
ENTRIES = st.lists(
    st.tuples(*map(st.sampled_from, (GAPS, KEY_STYLES, VALUE_STYLES))), min_size=1, max_size=4
)


def lines_of(entries):
    """Each entry's lines, and those above it."""
    return [
        (gap, key.format(f"k{n}") + value.replace("KEY", f"a{n}") + "\n")
        for n, (gap, key, value) in enumerate(entries)
    ]


def around(entries, at):
    lines = lines_of(entries)
    before = "---\n" + "".join(map("".join, lines[:at])) + lines[at][0]
    return before, lines[at][1], "".join(map("".join, lines[at + 1 :])) + "---\n\nBody\n---\n"


def read_by_both(text):
    keys = text[4 : text.index("\n---\n", 3) + 1]
    return yaml.safe_load(keys), YAML_1_2.load(keys)


@settings(max_examples=500)
@given(ENTRIES, st.integers(0, 3), VALUES)
def test_an_edit_leaves_every_other_byte_and_both_yaml_versions_agree(entries, at, value):
    at %= len(entries)
    before, entry, after = around(entries, at)
    editor = Editor(before + entry + after)
    editor.set(f"k{at}", value)
    assert editor.text.startswith(before + entry[: entry.index(":") + 1])
    assert editor.text.endswith(after)
    assert "# why" not in entry or "# why" in editor.text[len(before) : -len(after)]
    for values in read_by_both(editor.text):
        assert repr(values[f"k{at}"]) == repr(value)


@settings(max_examples=150)
@given(ENTRIES, TEXTS, VALUES)
def test_a_new_key_only_adds_lines_and_removing_it_takes_them_away(entries, key, value):
    text = "".join(around(entries, 0))
    editor = Editor(text)
    assume(key not in editor.values)
    editor.set(key, value)
    assert editor.text.startswith(text.removesuffix("---\n\nBody\n---\n"))
    for values in read_by_both(editor.text):
        assert repr(values[key]) == repr(value)
    editor.remove(key)
    assert editor.text == text


@settings(max_examples=150)
@given(ENTRIES, st.integers(0, 3))
def test_removing_a_key_takes_only_its_own_lines(entries, at):
    at %= len(entries)
    before, entry, after = around(entries, at)
    editor = Editor(before + entry + after)
    editor.remove(f"k{at}")
    assert editor.text == before + after


@settings(max_examples=100)
@given(ENTRIES, st.integers(0, 4), st.integers(0, 4), VALUES, VALUES)
def test_edits_to_two_keys_merge_into_both_edits(
    notes, entries, one, other, our_value, their_value
):
    assume(one != other)
    base = "".join(around(entries, 0))
    ours, theirs, both = Editor(base), Editor(base), Editor(base)
    for editor in (ours, both):
        editor.set(f"k{one}", our_value)
    for editor in (theirs, both):
        editor.set(f"k{other}", their_value)
    sides = Sides(base, ours.text, theirs.text, Git(str(notes.path)).merge_text)
    merged = notes.vault().records().merge("n.md", sides)
    assert not merged.conflicted
    assert sorted(merged.text.split("\n")) == sorted(both.text.split("\n"))
    assert Editor(merged.text).values == both.values


PIECES = [
    *[
        "a",
        "b c",
        "id",
        "é",
        "1",
        "null",
        "~",
        ":",
        ": ",
        " ",
        "  ",
        "#",
        " #",
        "-",
        "- ",
        ",",
        "?",
    ],
    *["[", "]", "{", "}", "'", '"', "\\", "&x", "*x", "|", ">", "%", "\t", "\xa0", "\x85", "..."],
]
STARTS = [
    "a: ",
    "b:",
    "id: ",
    "id: a",
    "c: [a",
    "d: 'a",
    "- ",
    "  - ",
    "  ",
    "",
    '"id": ',
    "e:\n- ",
]
LINE = st.builds(
    lambda start, rest: start + "".join(rest) + "\n",
    st.sampled_from(STARTS),
    st.lists(st.sampled_from(PIECES), max_size=3),
)


@settings(max_examples=1500)
@given(st.lists(LINE, max_size=3).map("".join))
@example("a:\n- x\n  - y\n")
@example("a:\n  - x\n- y\n")
@example("a: x\n- y\n")
@example("id: a\n  b\n")
@example("id: a\x85\n")
@example("a: 'x\nid: y\nb: z'\nid: real\n")
def test_the_short_cuts_never_disagree_with_the_yaml_parser(lines):
    text = f"---\n{lines}---\n"
    quick = read_simple(lines)
    try:
        root = nodes.parse(f"---\n{lines}")
    except FileError:
        assert quick is None
        return
    if quick is not None:
        assert quick == (root.raw if root else {})
        assert typed(quick) == typed(root.raw if root else {})
    if declared := declared_id(text):
        assert likely_id(text.encode()) == declared


@settings(max_examples=60)
@given(TEXTS.filter(lambda text: not ids.id_fault(text)))
@example("Café 100% #1 what? 日本")
@example("-rf *")
@example("語" * 84)
@example("a.md")
def test_any_valid_id_works_and_touches_nothing_outside_its_project(notes, task_id):
    shutil.rmtree(notes.path)
    notes.write("other/keep.md", "untouched")
    project = notes.project()
    project.create(Patch(title="First"), "neighbour")
    before = notes.snapshot()

    def only_its_file_is_new():
        return notes.snapshot().keys() - before.keys() == {f"p/{task_id}.md"}

    assert project.create(Patch(title="T"), task_id).id == task_id
    assert only_its_file_is_new()
    assert project.get(unicodedata.normalize("NFD", task_id)).id == task_id
    assert project.update(task_id, Patch(title="U", status="done")).column == "done"
    project.place(task_id, None, Place(before="neighbour"))
    assert notes.ids() == [task_id, "neighbour"]
    assert only_its_file_is_new()
    project.delete(task_id)
    assert notes.snapshot() == before
    assert [entry.name for entry in notes.path.parent.iterdir()] == ["vault"]


POSITIONS = st.sampled_from(
    [-1000.0, 1e-9, 1.0, 999.9999999, 1000.0, 1000.0, 2000.0, 1e20, 1.7e308]
)


@settings(max_examples=400)
@given(
    st.lists(st.tuples(POSITIONS, st.booleans()), max_size=6),
    st.integers(0, 6),
    POSITIONS,
    st.sampled_from("0bz"),
)
def test_a_placed_task_lands_there_and_the_others_keep_their_order(others, at, position, name):
    column = sorted(Rank(p, -(n + 1) * listed, f"a{n}") for n, (p, listed) in enumerate(others))
    at = min(at, len(column))
    new, listed = placed(column, at, Rank(position, 0, name))
    ranks = [*column[:at], Rank(new, 0, name), *column[at:]]
    if listed:
        places = {task_id: n - len(listed) for n, task_id in enumerate(listed)}
        ranks = [rank._replace(listed=places.get(rank.id, 0)) for rank in ranks]
    assert new != 0
    assert sorted(ranks) == ranks
