import json
import shutil

import pytest

import dibs
from tests.compatibility.surface import RECORD, STORED, surface

releases = pytest.mark.parametrize("release", sorted(STORED.iterdir()), ids=lambda path: path.name)


def breaks(present):
    """Whether a fact that has gone is a break. A command may come to require fewer arguments."""

    def is_break(fact):
        command, _, count = fact.rpartition(" requires ")
        fewer = range(int(count)) if fact.startswith("command ") and command else ()
        return not any(f"{command} requires {n}" in present for n in fewer)

    return is_break


def test_the_public_surface_has_lost_nothing_and_all_of_it_is_recorded(tmp_path):
    recorded, present = set(RECORD.read_text().splitlines()), surface(tmp_path)
    assert sorted(filter(breaks(present), recorded - present)) == [], (
        "these would break programs that use dibs"
    )
    assert sorted(present - recorded) == [], "record them: python -m tests.compatibility.surface"


def holds(actual, expected):
    """Whether all of `expected` is there. Later releases may add keys."""
    if isinstance(expected, dict):
        return all(key in actual and holds(actual[key], expected[key]) for key in expected)
    if isinstance(expected, list):
        return len(actual) == len(expected) and all(map(holds, actual, expected))
    return actual == expected


@releases
def test_what_a_release_wrote_opens_whole(repo, release):
    shutil.copytree(release / "workspace", repo.path, dirs_exist_ok=True)
    before = repo.snapshot()
    for command, expected in json.loads((release / "read.json").read_text()).items():
        actual = repo.json(*command.split())
        assert holds(actual, expected), f"dibs {command} gives {actual}"
    assert repo.snapshot() == before


@releases
def test_and_can_still_be_written_to(repo, release):
    shutil.copytree(release / "workspace", repo.path, dirs_exist_ok=True)
    workspace = dibs.open(repo)
    for board in (workspace, workspace.project("work")):
        for card in board.list():
            before = board.show(card.id)
            [after] = board.close(card.id, end_series=card.repeats)
            assert (after.column, after.body, after.comments) == (
                "done",
                before.body,
                before.comments,
            )
    assert workspace.rfds.new("Next").number == "1003"
    assert dibs.open(repo.path / "plain").rfds.new("Next").number == "0003"
    assert workspace.check(strict=True).problems == ()
