"""What only a first import brings: resolution, assignees, milestone, parent and blockers."""

import pytest

import dibs


def by_number(workspace):
    return {int(card.details["github"][1:]): card for card in workspace.list()}


def test_resolution_assignees_and_milestone_arrive_once(remote, workspace):
    for reason in ("completed", "not_planned", "duplicate", None):
        remote.add_issue(state="closed", state_reason=reason)
    people = [{"login": "sam"}, {"login": "bo"}]
    issue = remote.add_issue(state_reason="reopened", assignees=people, milestone={"title": "{{v1"})
    dibs.import_github(workspace, state="all")
    issue |= {"assignees": [], "milestone": None}
    dibs.import_github(workspace, state="all")
    cards = by_number(workspace)
    resolutions = [cards[n].resolution for n in range(1, 6)]
    assert resolutions == ["completed", "wont-fix", "duplicate", "completed", None]
    assert cards[5].assignees == ("gh:sam", "gh:bo")
    assert cards[5].extra["Milestone"] == "&#123;&#123;v1"


@pytest.fixture
def linked(github, remote):
    """Issue 1 is part of 2, and is blocked by 3, by the closed 4, and by another repository's 1."""
    other = github.add_repository("acme/lib")
    other.add_issue()
    remote.add_issue(parent_issue_url=f"{github.url}/repos/acme/app/issues/2")
    for state in ("open", "open", "closed"):
        remote.add_issue(state=state)
    remote.blockers[1] = [(remote, 3), (remote, 4), (other, 1)]


def test_parents_and_blockers_may_point_ahead(linked, workspace):
    report = dibs.import_github(workspace, state="all")
    cards = by_number(workspace)
    assert [ticket.action for ticket in report.tickets] == ["added"] * 4
    assert set(cards[1].blocked_by) == {cards[3].id, cards[4].id, "acme/lib#1"}
    assert cards[1].extra == {"Parent": cards[2].id}


def test_links_wait_for_issues_that_are_imported_later(linked, workspace, github):
    dibs.import_github(workspace, [1])
    card = by_number(workspace)[1]
    assert (card.blocked_by, card.parent) == (("#3, acme/lib#1",), None)
    assert card.extra == {"Closed blockers": "#4", "GitHub parent": "#2"}
    report = dibs.import_github(workspace, [2, 3])
    cards = by_number(workspace)
    assert (report.tickets[-1].source, report.tickets[-1].action) == ("#1", "updated")
    assert (cards[1].blocked_by, cards[1].parent) == ((cards[3].id, "acme/lib#1"), cards[2].id)
    dibs.import_github(workspace, [1])
    assert sum("blocked_by" in request.path for request in github.requests) == 1


def test_blockers_that_cant_be_read_are_named(linked, workspace, github):
    github.intercept = lambda request: (404, {}, {}) if "blocked_by" in request.path else None
    report = dibs.import_github(workspace, [1])
    assert (report.ok, [problem.code for problem in report.problems]) == (True, ["lost-blockers"])


@pytest.mark.parametrize("which", [{"numbers": [1]}, {"all": True}])
def test_a_retired_api_version_is_not_taken_for_a_deleted_issue(remote, workspace, github, which):
    remote.add_issue()
    github.answer_next((410, {}, {"message": "This API version is no longer supported."}))
    with pytest.raises(dibs.DibsError, match="no longer serves version 2022-11-28") as refusal:
        dibs.import_github(workspace, **which)
    assert "newer dibs" in refusal.value.hint
