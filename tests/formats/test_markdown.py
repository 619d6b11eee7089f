import pytest

from dibs.formats.markdown import (
    first_title,
    front_matter,
    headings,
    title_at,
    visible_from,
    without_code,
)

PAGE = "# One #\n\n```\n# code\n```\n\nTwo\n---\n\n   ###\xa0C#  \n#tag\n    # code\n####### no\n"


def test_headings_are_found_outside_code_and_underlined_ones_only_on_request():
    def found(**options):
        return [(heading.level, heading.words.of(PAGE)) for heading in headings(PAGE, **options)]

    assert found() == [(1, "One #"), (3, "C#")]
    assert found(underlined=True) == [(1, "One #"), (2, "Two"), (3, "C#")]


@pytest.mark.parametrize("line", ["# Plan", "#Plan", "  #\tPlan  ", "Plan \n="])
def test_a_heading_where_one_is_expected_spans_its_words_and_its_lines(line):
    text = f"<!-- a\nb -->\n\n{line}\nText\n"
    heading = title_at(text, visible_from(text, 0))
    assert (heading.level, heading.words.of(text), heading.line.of(text)) == (1, "Plan", line)


@pytest.mark.parametrize(
    ("text", "keys", "rest"),
    [
        ("--- \na: 1\n---\t\nText\n---\n", "a: 1\n", "Text\n---\n"),
        ("---\n---\nText\n", "", "Text\n"),
        ("---\na: 1\n", "", "---\na: 1\n"),
        ("----\na: 1\n---\n", "", "----\na: 1\n---\n"),
    ],
)
def test_front_matter_lies_between_the_first_two_rules(text, keys, rest):
    found = front_matter(text)
    assert (text[found.start : found.end], text[found.rest :]) == (keys, rest)


def test_only_pandocs_front_matter_ends_at_dots():
    text = "---\na: 1\n...\nText\n"
    assert text[front_matter(text, pandoc=True).rest :] == "Text\n"
    assert front_matter(text).rest == 0


def test_without_code_keeps_the_numbers_of_lines():
    assert without_code("a `b` c\n~~~\nd\n~~~\ne\n") == "a  c\n\n\n\ne\n"


@pytest.mark.parametrize(
    ("text", "title"),
    [(PAGE, "One"), ("# C#", "C#"), ("# \n## A\n~~~\n# B\n~~~\n # C ##\n", "C"), ("A\n=\n", None)],
)
def test_the_first_title_is_the_first_single_hash_heading_as_a_page_shows_it(text, title):
    assert first_title(text) == title


def test_a_fence_that_opens_the_text_is_no_heading():
    assert not list(headings("```\n===\n", underlined=True))
