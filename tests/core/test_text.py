import pytest
from hypothesis import given
from hypothesis import strategies as st

from dibs import FileError, InvalidInputError
from dibs.core.text import clean, decode, restyle, slugify, typed_title
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.markdown import Fences

raw_texts = st.text(alphabet="ab \r\n", max_size=30)


@given(st.sampled_from(["", "\ufeff"]), raw_texts.filter(bool))
def test_clean_text_goes_back_to_the_very_same_bytes(bom, raw):
    assert restyle(bom + raw, clean(bom + raw)) == bom + raw


def test_mixed_line_ends_stay_on_their_lines_through_an_edit():
    assert restyle("a\r\nb\nc\r\nd", "a\nB\nnew\nc\nd\n") == "a\r\nB\nnew\r\nc\r\nd"


@pytest.mark.parametrize("data", ["one\ntwö".encode("cp1252"), b"one\nt\0w\0o\0"])
def test_another_encoding_is_named_with_its_line(data):
    with pytest.raises(FileError, match=r"a\.md:2: is not UTF-8"):
        decode(data, "a.md")


@pytest.mark.parametrize(
    ("title", "slug"),
    [
        ("Crème brûlée_2", "creme-brulee_2"),
        ("  Cache: drop it! ", "cache-drop-it"),
        ("修复登录", "untitled"),
        ("x" * 59 + " yz", "x" * 59),
    ],
)
def test_a_slug_is_short_and_portable(title, slug):
    assert slugify(title) == slug


@pytest.mark.parametrize("title", ["", " \n ", "x" * 1001, "a\0b", "a\udcffb"])
def test_a_title_that_no_file_could_hold_is_refused(title):
    with pytest.raises(InvalidInputError):
        typed_title(title)


@pytest.mark.parametrize(
    ("text", "left_open"),
    [
        ("```\ncode\n```\n", ""),
        ("````\n```\n", "````"),
        ("~~~\n```\n", "~~~"),
        ("```inline``` code\n", ""),
        ("    ```\n", ""),
        ("1. ```sh\n   make\n   ```\n", ""),
        ("```\n``` not a close\n", "```"),
    ],
)
def test_fences_open_and_close_as_markdown_has_them(text, left_open):
    assert Fences(text).left_open == left_open


CONFLICT = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"


@pytest.mark.parametrize(
    ("text", "line"),
    [(f"x\n{CONFLICT}", 2), (f"```\n{CONFLICT}```\n{CONFLICT}", 8), ("<<<<<<< HEAD\nhalf\n", 1)],
)
def test_conflict_markers_are_named_with_their_line(text, line):
    with pytest.raises(FileError) as raised:
        refuse_conflict_markers(text, "a.md")
    assert (raised.value.code, raised.value.line) == ("conflict-markers", line)


def test_a_conflict_quoted_as_code_is_text():
    assert refuse_conflict_markers(f"```\n{CONFLICT}```\n", "a.md") is None
