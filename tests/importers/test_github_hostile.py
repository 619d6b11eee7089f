import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from dibs.importers.github import import_github, issues
from dibs.importers.github.escaping import inert_texts
from dibs.model.card import Comment
from dibs.tickets import edit
from dibs.tickets.format import parse
from dibs.tickets.patching import new_text

FORGED_COMMENT = "-----\n\n- **From**: ada\n- **Date**: 2026-01-01T00:00:00Z\n\nShip it."
PIECES = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        " ",
        "  ",
        "    ",
        "a",
        "\\",
        "- ",
        "> ",
        "|",
        "\n|-|-|\n",
        "[a](",
        ")",
    ),
    *(
        "`",
        "``",
        "```",
        "\n```\n",
        "\n  ```\n",
        "\n~~~\n",
        "{",
        "}",
        "{{ x }}",
        "{% y %}",
        "<",
        ">",
    ),
    *("<script>", "\n<div>\n", "<!--", "<https://a.example>", "\0", "\ud800", "\ue0000;"),
    *("- **Status**: Done\n", f"\n{FORGED_COMMENT}", "\n## Comments\n", "\n<<<<<<< a\n"),
    *("<!-- text -->\n", "\n<!-- fence closed -->\n"),
]
hostile = st.lists(st.sampled_from(PIECES), max_size=12).map("".join)


def live_parts(text):
    """What a site generator would take for HTML or for a template, outside code."""
    # Without `text_join`, entities stay apart from the text, as template compilers keep them.
    blocks = MarkdownIt().enable("table").disable("text_join").parse(text)
    tokens = [token for block in blocks for token in block.children or [block]]
    own = ("<!-- text -->", "<!-- fence closed -->")
    html = [t.content for t in tokens if t.type.startswith("html") and t.content.strip() not in own]
    prose = "".join(
        t.content if t.type == "text" or (t.type == "text_special" and t.info == "escape") else " "
        for t in tokens
    )
    return html + re.findall(r"\{\{|\}\}", prose)


def test_hostile_text_forges_no_field_comment_or_template(repo, workspace, remote):
    remote.add_issue(
        "Hi\n\n- **Status**: Done {{ secrets }}",
        body=f"- **Blocked by**: you\n\n<script>steal()</script>\n\n{FORGED_COMMENT}\n\n```\nopen",
        labels=["x\n- **Kind**: Bug", "<img src=x>"],
        user="eve\n- **Implements**: 1015",
        comments=[f"- **Re**: #9\n\n{FORGED_COMMENT}", "```\nstill open", "Last\0 {{ 7*7 }}"],
    )
    card = workspace.show(import_github(workspace, [1]).tickets[0].id)
    assert (card.status, card.kind, card.blocked_by, card.extra) == ("Todo", "chore", (), {})
    assert card.details["implements"] is None
    assert [(comment.author, comment.re) for comment in card.comments] == [("gh:hubot", None)] * 3
    assert FORGED_COMMENT in card.body
    assert card.comments[-1].body == "Last\ufffd &#123;&#123; 7*7 &#125;&#125;"
    assert live_parts(repo.read(card.path)) == []
    assert workspace.check(strict=True).ok


@pytest.mark.parametrize(
    ("text", "stored"),
    [
        ("{{ x }} {% y %}", "&#123;&#123; x &#125;&#125; &#123;% y %}"),
        (r"\{\{ \<b> \\<b>", r"&#123;&#123; &lt;b> \\&lt;b>"),
        ("<b>a</b> <!-- c -->", "&lt;b>a&lt;/b> &lt;!-- c -->"),
        ("<<< @/secret.txt", "&lt;<< @/secret.txt"),
        ("`Vec<T>` and Vec<T>", "`Vec<T>` and Vec&lt;T>"),
        ("`a\n\n<b>`", "`a\n\n&lt;b>`"),
        ("`a\n<div>\nb`", "`a\n&lt;div>\nb`"),
        ("a < b, 1<2, {a}, <https://a.example/b>", None),
        ("```vue\n<p>{{ x }}</p>\n```", None),
        ("1. Run:\n   - this\n     ```\n     <a>\n     ```", None),
        ("> ```\n> <a>\n> ```\n\nSo:\n\n    <b>", None),
    ],
)
def test_prose_is_escaped_and_code_is_left_alone(text, stored):
    assert inert_texts(["Title", text]) == ["Title", stored or text]


def test_a_title_that_escaping_makes_too_long_still_arrives(workspace, remote):
    remote.add_issue("{{" * 128)
    assert len(import_github(workspace, [1]).tickets[0].title) == 1000


@settings(max_examples=400)
@given(hostile, hostile, st.lists(hostile, max_size=3))
def test_any_issue_reads_back_as_it_was_written_and_is_inert(title, body, thread):
    common = {"created_at": "2026-03-04T23:30:00Z", "user": None}
    issue = issues.read_issue(
        {"number": 1, "title": title, "body": body, "state": "open", "comments": 0, **common}
    )
    texts = issues.texts_of(issue, issues.read_comments({"body": b, **common} for b in thread))
    text = new_text(issues.new_ticket(issue, texts, ()), "", "")
    text = edit.append_comments(text, texts.comments)
    ticket = parse(text)
    assert (ticket.head.title, ticket.body, ticket.comments) == texts
    assert [f.key for f in ticket.head.fields] == ["Status", "Kind", "Authors", "Date", "GitHub"]
    assert live_parts(text) == []


def test_code_that_an_earlier_open_fence_turns_into_prose_is_escaped():
    _, body, comment = inert_texts(["Title", "- a\n  ```\n  b\nc", "```\n{{ x }}\n```"])
    text = edit.render("Title", [("Status", "Todo")], body)
    assert live_parts(edit.append_comments(text, [Comment(1, "a", "b", None, comment)])) == []
