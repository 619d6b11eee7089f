"""What people do to records. Values come from small sets, so that they meet and come back."""

import re

from bench.team.reading import REDACTED

#: Those who hurry within one such run of steps draw their ids at the same moment, and so clash.
RUSH = 20
FORM = """\
Cause: unknown
Impact: unknown

Say what you did, what you saw and what you expected.

Plan: unknown

- [ ] Reproduce it
- [ ] Mend it
- [ ] Tell the reporter

Anything else goes below."""
LAST_LINE = FORM.rpartition("\n")[2]
WORDS = "cache export header import invoice layout login parser queue retry sheet upload".split()  # noqa: SIM905


def _description(step):
    """None, a form that many share, or enough of its own for git to know the file by."""
    own = "\n".join(" ".join(step.choices(WORDS, k=10)) for _ in range(6))
    return step.choice(("", FORM, FORM, f"{own}\n\n{FORM}"))


def _ref(person, step):
    return f"r{step.n}{person.name[0]}"


def _title(step):
    return f"{step.choice(WORDS).capitalize()} {step.choice(WORDS)} {step.randrange(1000)}"


def _record(person, step, *kinds):
    records = person.tree().records
    return step.pick({r.ref: r for r in records if r.kind in kinds or not kinds})


def _card_command(person, command, card, *args):
    person.dibs(command, card.id, *args, *(["-p", "Home"] if card.kind == "note" else []))


def _citation(person, step):
    if not (target := _record(person, step, "ticket", "rfd")):
        return "Nothing to cite."
    if target.comments and step.odds(0.7):
        date, n = target.comments[-1], len(target.comments)
        return f"see-{step.n} {target.ref}@{date} {target.id}#{n}"
    return f"see-{step.n} {target.ref} {'RFD ' * (target.kind == 'rfd')}{target.id}"


def add(person, step):
    ADD[step.choice(person.team.setup.kinds)](person, step)


def race(person, step):
    """People in two clones each add a record at once, and draw the same id."""
    kind, (*near, far) = step.choice(person.team.setup.kinds), person.team.people
    for racer in (step.choice(near), far):
        ADD[kind](racer, step, in_rush=True)
        racer.commit(f"Step {step.n}")


def _add_ticket(person, step, in_rush=False):
    title, body = _title(step), _description(step)
    if in_rush:
        person.team.set_clock(step.n - step.n % RUSH)
    elif step.odds(0.3):
        title = "Update dependencies"
    person.dibs("add", title, "--body", body, "--set", f"Ref={_ref(person, step)}")
    person.team.set_clock(step.n)


def _add_note(person, step, in_rush=False):
    title, body, ref = _title(step), _description(step), _ref(person, step)
    if step.odds(0.6) and not in_rush:
        text = f"---\nref: {ref}\nstatus: todo\n---\n# {title}\n\n{body}".rstrip()
        person.write(f"notes/Home/Note-{ref}.md", f"{text}\n")
        return
    id = f"plan-{step.n // RUSH}"
    if not in_rush or id in {record.id for record in person.tree().records}:
        id = f"task-{ref}"
    person.dibs("add", title, "-p", "Home", "--id", id, "--body", body, "--set", f"ref={ref}")


def _add_rfd(person, step, in_rush=False):
    body = f"Ref: {_ref(person, step)}\n\n{step.choice(('', FORM))}".strip()
    files = step.choice((["--details"], ["--details", "--skill"], []))
    person.dibs("rfd", "new", _title(step), "--body", body, *files)


def attach(person, step):
    """Add a file to an RFD's folder, with the same bytes as in other folders."""
    rfd = _record(person, step, "rfd")
    if rfd and ("file", "trial.md") not in rfd.facts:
        person.write(f"{rfd.place}/trial.md", f"{FORM}\n")


def delete(person, step):
    record, heir = _record(person, step), _record(person, step, "rfd")
    # Within its rush, the id would be drawn again by someone who has seen it deleted.
    if not record or step.n - step.n % RUSH <= int(record.ref[1:-1]):
        return
    if record.kind != "rfd":
        _card_command(person, "delete", record, "--yes")
    elif heir != record:
        person.dibs("rfd", "delete", record.id, "--recorded-in", heir.id, "--yes")


def replace(person, step):
    """Delete one record and add another, which git may take for a rename."""
    delete(person, step)
    add(person, step)


def retitle(person, step):
    if not (record := _record(person, step)):
        return
    if record.kind == "rfd":
        person.dibs("rfd", "retitle", record.id, _title(step))
    elif record.kind == "note" and step.odds(0.5):
        person.shell.rename(person.folder, record.place, f"notes/Home/Renamed-{step.n}.md")
    else:
        _card_command(person, "edit", record, "--title", _title(step))


def set_field(person, step):
    if not (record := _record(person, step)):
        return
    if record.kind == "rfd":
        person.dibs("rfd", "state", record.id, step.choice(("ideation", "discussion", "published")))
        return
    tag = step.choice(("ui", "db"))
    changes = [
        ("--untag" if ("tag", tag) in record.facts else "--tag", tag),
        ("--priority", step.choice(("low", "high"))),
        ("--kind", step.choice(("bug", "feature", "chore"))),
        ("--set", f"Assignee={person.name}"),
    ]
    _card_command(person, "edit", record, *step.choice(changes))


def move(person, step):
    if card := _record(person, step, "ticket", "note"):
        status = step.choice(("todo", "in-progress", "done"))
        top = ["--top"] * step.odds(0.2)
        _card_command(person, "move", card, status, "--force", *top)


def block(person, step):
    ticket, blocker = _record(person, step, "ticket"), _record(person, step, "ticket")
    if (
        ticket != blocker
        and not blocker.blockers
        and ("tag", f"waits-{blocker.ref}") not in ticket.facts
    ):
        ids = ",".join((*ticket.blockers, blocker.id))
        person.dibs(
            "edit", ticket.id, "--blocked-by", ids, "--tag", f"waits-{blocker.ref}", ok=(0, 1)
        )


def _change_line(person, step, pattern, change):
    record = _record(person, step)
    lines = {
        f"{path.rpartition('/')[2] * (record.kind == 'rfd')} {match[1]}": (path, number, line)
        for path, text in (record.files if record else ())
        for number, line in enumerate(text.splitlines(), 1)
        if (match := re.match(pattern, line))
    }
    if lines:
        path, number, line = step.pick(lines)
        person.shell.set_line(person.folder, path, number, change(line))


def rewrite_line(person, step):
    value = step.choice(("unknown", "the cache", f"finding {step.n}"))
    _change_line(person, step, "(Cause|Impact|Plan): ", lambda line: f"{line.split()[0]} {value}")


def add_line(person, step):
    new = _citation(person, step) if step.odds(0.3) else f"Remark {step.n}."
    _change_line(person, step, f"({LAST_LINE}|Measurements)", lambda line: f"{line}\n{new}")


def tick(person, step):
    def toggled(line):
        return f"- [{'x' if line[3] == ' ' else ' '}{line[4:]}"

    _change_line(person, step, r"- \[.\] (.*)", toggled)


def comment(person, step):
    if ticket := _record(person, step, "ticket"):
        text = _citation(person, step) if step.odds(0.3) else step.choice(("+1", f"Seen {step.n}."))
        reply = ["--re", str(len(ticket.comments))] if ticket.comments and step.odds(0.4) else []
        person.dibs("comment", ticket.id, text, "--author", person.name, *reply)


def redact(person, step):
    comments = {
        date: (ticket.id, "--redact", str(n))
        for ticket in person.tree().records
        for n, date in enumerate(ticket.comments, 1)
        if not ticket.facts["comment", date].startswith(REDACTED)
    }
    if comments:
        person.dibs("comment", *step.pick(comments), "--reason", "deleted")


def cite(person, step):
    person.write(f"links/{step.n}.md", f"{_citation(person, step)}\n")


def undo(person, _):
    """Take back the latest edit whose file hasn't changed since."""
    files = person.tree().files
    while person.edits:
        path, before, after = person.edits.pop()
        if files.get(path) == after:
            person.write(path, before)
            return


def perform(edit, person, step):
    before = person.tree().files
    edit(person, step)
    if edit in (set_field, move, rewrite_line, add_line, tick):
        after = person.tree().files
        changed = (path for path in sorted(before) if after.get(path) != before[path])
        person.edits += ((path, before[path], after.get(path)) for path in changed)


ADD = {"ticket": _add_ticket, "note": _add_note, "rfd": _add_rfd}
WEIGHTS = {
    add: 4,
    race: 4,
    attach: 3,
    delete: 1,
    replace: 3,
    retitle: 6,
    set_field: 9,
    move: 6,
    block: 2,
    rewrite_line: 6,
    add_line: 4,
    tick: 6,
    comment: 10,
    redact: 3,
    cite: 4,
    undo: 6,
}
