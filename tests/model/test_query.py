import pytest

import dibs


@pytest.fixture(params=[None, "."], ids=["tickets", "tasks"])
def workspace(folder, request):
    """Today is Tuesday, 1 December."""
    workspace = dibs.open(folder, vault=request.param)
    add = workspace.add
    add("A", priority="low", due="friday", tags="ui", fields={"Release": "v10", "assignee": "bob"})
    add("B", priority="urgent", due="-2w", fields={"Release": "v9", "Assignee": "Bob"})
    add("C", body="No rows.", fields={"Assignee": "bob, cy"})
    add("D", priority="high", due="today", status="done")
    return workspace


def titles(cards):
    return "".join(card.title for card in cards)


@pytest.mark.parametrize(
    ("filters", "expected"),
    [
        ({"priority": ["urgent", "HIGH"]}, "BD"),
        ({"priority": "none,low"}, "AC"),
        ({"where": {"priority": ["urgent", "high"]}}, "BD"),
        ({"where": {"due": "today", "due_date": "friday"}}, "AD"),
        ({"where": {"assignee": "BOB", "release": ""}}, "C"),
        ({"due_before": "today"}, "BD"),
        ({"due_after": "today", "due_before": "2026-12-04"}, "AD"),
        ({"tags": "#UI"}, "A"),
        ({"sort": "priority"}, "BDAC"),
        ({"sort": "-priority"}, "ADBC"),
        ({"sort": "-due", "open": True, "limit": 2}, "AB"),
        ({"sort": "release"}, "BACD"),
        ({"sort": "-status,-title"}, "DCBA"),
    ],
)
def test_a_query_selects_and_sorts(workspace, filters, expected):
    listing = workspace.list(**filters)
    assert (titles(listing), listing.problems) == (expected, [])


def test_next_takes_the_first_in_the_order_asked_for(workspace):
    assert workspace.next().card.title == "A"
    assert workspace.next(sort="priority").card.title == "B"


def test_a_search_looks_in_tags_and_a_telling_part_of_the_id_but_in_no_other_field(workspace):
    first = workspace.list()[0]
    assert titles(workspace.search("UI")) == "A"
    assert titles(workspace.search(first.id)) == "A"
    assert titles(workspace.search(f"{first.id[2:]} ui")) == "A"
    assert titles(workspace.search(first.id[2:4])) == ""
    assert titles(workspace.search("bob")) == ""


def test_all_the_spellings_of_a_value_share_a_lane(workspace):
    lanes = {}
    for column in workspace.board(group_by="assignee"):
        lanes[column.lane] = lanes.get(column.lane, "") + titles(column.cards)
    assert list(lanes.items()) == [("bob", "ABC"), ("cy", "C"), ("", "D")]


@pytest.mark.parametrize("filters", [{"where": {"asignee": "bob"}}, {"sort": "-asignee"}])
def test_a_key_that_no_card_has_gets_a_warning_with_the_nearest(workspace, filters):
    for listing in (workspace.list(**filters), workspace.search("rows", **filters)):
        assert [(p.code, p.hint) for p in listing.problems] == [
            ("unknown-key", "did you mean assignee?")
        ]


def test_a_key_that_only_other_cards_have_gets_none(workspace):
    assert workspace.search("rows", where={"release": "v9"}).problems == []


@pytest.mark.parametrize("filters", [{"priority": "soon"}, {"due_before": "soon"}])
def test_a_value_that_no_card_could_have_is_refused(workspace, filters):
    with pytest.raises(dibs.InvalidInputError, match="'soon' is not a"):
        workspace.list(**filters)


def test_stage_is_the_columns_unless_the_cards_have_that_key(workspace):
    def lanes():
        columns = workspace.board(group_by="stage")
        return [(each.lane, titles(each.cards)) for each in columns if each.cards]

    assert titles(workspace.list(where={"stage": "closed"})) == "D"
    assert titles(workspace.list(sort="-stage")) == "DABC"
    assert lanes() == [("open", "ABC"), ("closed", "D")]
    workspace.edit(workspace.list()[1].id, fields={"Stage": "beta"})
    found = [titles(workspace.list(where={"stage": value})) for value in ("beta", "", "open")]
    assert found == ["B", "ACD", ""]
    assert lanes() == [("beta", "B"), ("", "AC"), ("", "D")]


@pytest.mark.parametrize("key", ["due", "blocked_by", "priority"])
def test_a_note_with_its_own_text_under_a_fields_name_does_not_lack_the_key(folder, key):
    folder.write("A.md", "---\ndue: 2026-12-24\nblockedBy: [x]\nPriority: P1\n---\n")
    folder.write("B.md", "Plain.\n")
    assert titles(dibs.open(folder, vault=".").list(where={key: ""})) == "B"
