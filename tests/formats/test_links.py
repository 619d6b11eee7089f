import pytest

from dibs.formats import links


@pytest.mark.parametrize(
    "link",
    ["[[a/B c]]", "![[ a/B c ]]", "[[a/B c#Part|x]]", r"[[a/B c\|x]]", "[[a/B c|see [1]]]"],
)
def test_a_wiki_link_names_its_note_whatever_follows_the_name(link):
    text = f"[[]] [[open\r\n[{link}] [x]"
    (found,) = links.wiki_links(text)
    assert (found.whole.of(text), found.target(text).of(text)) == (link, "a/B c")
    assert links.wiki_link_at(text, found.whole.start, len(text)) == found
    assert links.wiki_link_at(text, found.whole.start, found.whole.end - 1) is None


def test_markdown_links_and_definitions_have_targets_but_footnotes_do_not():
    text = '[a](a.md#x) ![b]( <b c.png> "B") [d](d(1).md) [e](#e)\r\n[f]: f.md\r\n[^g]: g.md\r\n'
    found = [target.of(text) for target in links.markdown_targets(text)]
    assert found == ["a.md", "b c.png", "d(1).md", "f.md"]


def test_html_has_targets():
    text = "<a href=\"a.md#x\"><img src='b.png'></a>"
    assert [target.of(text) for target in links.html_targets(text)] == ["a.md", "b.png"]


def test_a_label_and_its_target_lead_to_each_other():
    text = "[x] and [RFD 7](7-a.md)"
    target = links.target_after(text, text.index("7"))
    assert target.of(text) == "7-a.md"
    assert links.label_before(text, target.start).of(text) == "RFD 7"
    assert links.target_after(text, 1) is None
    assert links.label_before(text, 4) is None
