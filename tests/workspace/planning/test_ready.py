"""`list --ready` against a plain model of the rules."""

import shutil
from typing import NamedTuple

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import dibs
from tests.support.tickets import ticket_text
from tests.support.vaults import note

SIZE = 7
#: One more than there are cards, so that some name a card that isn't there.
NUMBERS = st.integers(0, SIZE)


class Plan(NamedTuple):
    status: str
    parent: int | None
    blockers: list[int]
    duplicate_of: int | None


PLANS = st.builds(
    Plan,
    st.sampled_from(["todo", "todo", "in-progress", "done", "done"]),
    st.none() | NUMBERS,
    st.lists(NUMBERS, max_size=2, unique=True),
    st.none() | NUMBERS,
)


def modelled_ready(plans):
    def is_closed(n):
        return n < len(plans) and plans[n].status == "done"

    def original(n, seen=()):
        is_duplicate = is_closed(n) and plans[n].duplicate_of is not None and n not in seen
        return original(plans[n].duplicate_of, (*seen, n)) if is_duplicate else n

    def is_blocked(n):
        others = [original(b) for b in plans[n].blockers if b == n or original(b) != n]
        return not all(map(is_closed, others))

    def is_held(n, seen=()):
        parent = plans[n].parent
        if parent is None or parent >= len(plans) or is_closed(parent) or n in seen:
            return False
        return is_blocked(parent) or is_held(parent, (*seen, n))

    def has_open_child(n):
        return any(p.parent == n != m and not is_closed(m) for m, p in enumerate(plans))

    return [
        n
        for n, plan in enumerate(plans)
        if plan.status == "todo" and not (is_blocked(n) or is_held(n) or has_open_child(n))
    ]


def write(folder, kind, plans):
    def name(n):
        return f"T-{n:07}"

    for place in ("docs", "work"):
        shutil.rmtree(folder.path / place, ignore_errors=True)
    for n, plan in enumerate(plans):
        fields = {"Blocked_by": ", ".join(map(name, plan.blockers))}
        if plan.parent is not None:
            fields["Parent"] = name(plan.parent)
        if plan.duplicate_of is not None:
            fields |= {"Resolution": "duplicate", "Duplicate_of": name(plan.duplicate_of)}
        if kind == "tickets":
            folder.write(f"docs/ticket/{n:07}-x.md", ticket_text(status=plan.status, **fields))
        else:
            lines = (f"{key.lower()}: {value}" for key, value in fields.items())
            folder.write(f"work/{name(n)}.md", note(f"status: {plan.status}", *lines))
    return dibs.open(folder) if kind == "tickets" else dibs.open(folder, vault=".", project="work")


@pytest.mark.parametrize("kind", ["tickets", "tasks"])
@settings(max_examples=150)
@given(plans=st.lists(PLANS, min_size=SIZE, max_size=SIZE))
def test_what_is_ready_is_what_the_rules_say(folder, kind, plans):
    workspace = write(folder, kind, plans)
    assert [int(card.id[2:]) for card in workspace.list(ready=True)] == modelled_ready(plans)
    listed = workspace.list()
    assert [workspace.show(c.id).waiting_on for c in listed] == [c.waiting_on for c in listed]
    assert sorted(row.card.id for row in workspace.tree()) == sorted(card.id for card in listed)


def test_chains_may_be_deeper_than_pythons_stack(folder):
    depth = 1100
    plans = [Plan("todo", n - 1 if n else None, [], None) for n in range(depth)]
    plans += [Plan("done", None, [], n + 1) for n in range(depth, 2 * depth)]
    plans += [Plan("todo", None, [], None)]
    plans[0].blockers.append(depth)
    workspace = write(folder, "tickets", plans)
    top, leaf, original = (f"T-{n:07}" for n in (0, depth - 1, 2 * depth))
    assert workspace.show(top).waiting_on == (original,)
    assert [card.id for card in workspace.list(ready=True)] == [original]
    assert max(row.depth for row in workspace.tree()) == depth - 1
    assert folder.dibs("graph", leaf).stdout.count("\n") == depth + 1
    (warning,) = workspace.edit(original, block_on=leaf).warnings
    assert "(1,096 more)" in warning.message
    assert [problem.code for problem in workspace.check().problems] == ["blocker-cycle"]
    with pytest.raises(dibs.InvalidInputError, match="is part of"):
        workspace.edit(top, parent=leaf)
