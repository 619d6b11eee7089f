"""What `check` says of merges: the coming one, those made, and the conflicts of one in progress."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from dibs.core.errors import shell_word
from dibs.core.later import Later
from dibs.core.problems import Problem
from dibs.git.base import Base
from dibs.git.command import pathspec
from dibs.git.stages import index_stages
from dibs.workspace.merging.audit import WrongMerge, wrong_merges
from dibs.workspace.merging.by_id import Conflicted, Kept
from dibs.workspace.merging.reading import Repository, Worktree
from dibs.workspace.merging.records import bare

if TYPE_CHECKING:
    from dibs.workspace.merging import faults, foretelling, pairing, renames
    from dibs.workspace.merging import trial as trials
else:
    faults = Later("dibs.workspace.merging.faults")
    foretelling = Later("dibs.workspace.merging.foretelling")
    pairing = Later("dibs.workspace.merging.pairing")
    renames = Later("dibs.workspace.merging.renames")
    trials = Later("dibs.workspace.merging.trial")

Severity = Literal["error", "warning"]


def merge_problems(
    repository: Repository, bases: Sequence[Base], squashed: str | None = None
) -> list[Problem]:
    heads = repository.kind.home.heads()
    made = wrong_merges(repository, heads, bases[0].commit if bases else None, squashed)
    problems = [_made(repository, each) for each in made]
    if len(heads) == 1 and not squashed:
        for base in bases:
            problems += _coming(repository, heads[0], base)
    return problems


def with_the_drivers_advice(repository: Repository, problems: Sequence[Problem]) -> list[Problem]:
    """Resolving a conflict between two records by hand would fuse them."""
    marked = {problem.path for problem in problems if problem.code == "conflict-markers"}
    heads = repository.kind.home.heads()
    paths = [pathspec(path) for path in marked if repository.owns(path)]
    stages = index_stages(repository.kind.home, paths) if paths else {}
    matches = repository.matches(*heads) if stages and len(heads) == 2 else []
    hints = {}
    for path, blobs in stages.items():
        if len(blobs) == 3:
            verdict = pairing.judge(
                repository, pairing.Paired(path, blobs["1"], blobs["2"], blobs["3"]), matches
            )
            if isinstance(verdict, pairing.Objection):
                hints[path] = f"{verdict.reason}; {verdict.hint}"
    return [
        replace(p, hint=hints.get(p.path, p.hint)) if p.code == "conflict-markers" else p
        for p in problems
    ]


def _coming(committed: Repository, head: str, base: Base) -> Iterator[Problem]:
    kind = committed.kind
    uncommitted = committed.changes(head, Worktree(kind.home.root, (head,)))
    if not base.merge_bases or not (uncommitted or committed.own_commits([head], [base.commit])):
        return
    committed.prefetch(head, base.commit)
    with trials.trial_in(kind.home) as trial:
        ours = trial.commit_of_worktree(head, uncommitted)
        repository = committed.through(trial.git)
        forecast = foretelling.foretell(repository, trial, ours, base.commit)
        problems = list(_foretold(repository, forecast, ours, base))
        yield from problems
        named = {problem.path for problem in problems if problem.code == "false-rename"}
        for rename in renames.false_renames(
            repository, forecast.outcomes, base.merge_bases[0], ours
        ):
            if rename.path not in named:
                message = f"git takes this for a rename of {rename.old_path}"
                hint = f"harmless unless {base.name} edits that one; a description here clears it"
                yield Problem("false-rename", "warning", rename.path, None, message, hint)


def _foretold(
    repository: Repository, forecast: "foretelling.Forecast", ours: str, base: Base
) -> Iterator[Problem]:
    merge = f"git merge {shell_word(base.name)}"
    named: set[str] = set()
    for fault in forecast.faults:
        path, hint = (
            _our_path(fault),
            _hint(repository, fault, f"{merge}, then {pairing.PUT_RIGHT}"),
        )
        if isinstance(fault, faults.Misdirected):
            in_doubt = renames.may_be_renumbered(repository, fault, ours, base.commit, base.commit)
            severity = "warning" if in_doubt else _severity(repository, fault)
            source, target = fault.source.expected, fault.wrong.expected
            old_path = source.match.versions[-1].path
            if not in_doubt and source.old_id is None and old_path != _path(fault):
                pair = f"{_path(fault)} for a rename of {old_path}"
                yield Problem("false-rename", severity, path, None, f"git takes {pair}", hint)
            code = "misdirected-edit"
            effect = f"put edits of {source.id} into {target.id} ({_path(fault)})"
        elif isinstance(fault, faults.Doubled):
            code, severity = "merge-conflict", "warning"
            effect = f"leave {fault.wrong.expected.id} in two files"
        else:
            code, what = _loss(fault)
            severity, effect = "warning", f"lose {what}"
        if forecast.is_silent(fault):
            named.update(deviation.expected.id for deviation in fault.deviations)
            message = f"merging {base.name} with plain git would {effect}, and not stop"
            yield Problem(code, severity, path, None, message, hint)
    for conflict in forecast.conflicts:
        if conflict.outcome.id not in named:
            yield _conflict(repository, conflict, base, merge)


def _conflict(
    repository: Repository, conflict: "foretelling.Conflict", base: Base, merge: str
) -> Problem:
    outcome = conflict.outcome
    subject = "this" if repository.kind.is_index(outcome.id) else outcome.id
    message = f"{subject} will conflict with {base.name}"
    if conflict.stops is foretelling.Stops.DRIVER:
        message += ", where the driver is set up"
    hint = f"{merge}, then dibs refresh"
    if conflict.stops is foretelling.Stops.PLAIN_GIT:
        message += ", but only without the driver, as on a forge's merge button"
        hint = f"merge here first: dibs init && {merge}"
    elif isinstance(outcome, Conflicted):
        message += ": both sides changed one part of it"
        unpaired = len({record.path for record in outcome.match.versions}) > 1
        hint = f"{merge}, then {'dibs refresh, and ' * unpaired}resolve the conflict"
    elif isinstance(outcome, Kept):
        message += ": one side deleted it, and the other changed it"
    else:
        message += ": git won't pair its files rightly"
    return Problem("merge-conflict", "warning", outcome.match.versions[0].path, None, message, hint)


def _made(repository: Repository, wrong: WrongMerge) -> Problem:
    result, fault = wrong.merge.result, wrong.fault
    merge = "the merge in progress" if isinstance(result, Worktree) else f"the merge {result[:12]}"
    path = next((mend.now.path for mend in wrong.mends if mend.now), _path(fault))
    hint = _hint(repository, fault, pairing.PUT_RIGHT)
    if isinstance(fault, faults.Misdirected):
        source, target = fault.source.expected.id, fault.wrong.expected.id
        message = f"{merge} put edits of {source} into {target}"
        severity = _severity(repository, fault)
        return Problem("misdirected-edit", severity, path, None, message, hint)
    if isinstance(fault, faults.Doubled):
        doubled = fault.wrong.expected
        message = f"{merge} left {doubled.id} under a second id too, {doubled.old_id}"
        return Problem("renumbered-on-base", "warning", path, None, message, hint)
    code, what = _loss(fault)
    return Problem(code, "warning", path, None, f"{merge} lost {what}", hint)


def _hint(repository: Repository, fault: "faults.Fault", remedy: str) -> str:
    """Only a person knows whether a file that has no id in its new place was moved there."""
    if isinstance(fault, faults.Dropped):
        return f"if its file was moved on purpose, git is right; if not, {remedy}"
    if isinstance(fault, faults.Misdirected) and _severity(repository, fault) == "warning":
        return f"if the note was really renamed, git is right; if not, {remedy}"
    return remedy


def _loss(fault: "faults.Fault") -> tuple[str, str]:
    """The code, and what is lost."""
    record_id = fault.wrong.expected.id
    if isinstance(fault, faults.Dropped):
        return "misdirected-edit", f"{record_id}, whose edits git takes to another file"
    if isinstance(fault, faults.Intruded):
        return "misdirected-edit", f"{record_id} as written, to edits of another kind of record"
    return "merge-undoes", f"a change to {record_id}"


def _severity(repository: Repository, fault: "faults.Misdirected") -> Severity:
    """A note with no `id`, or with its `id` in another project, may really have been renamed."""
    edited = fault.source.expected.match.versions[-1]
    same_id = repository.kind.id_in_text and bare(edited.id) == bare(fault.wrong.expected.id)
    return "warning" if same_id or repository.reader.is_only_a_path(edited) else "error"


def _path(fault: "faults.Fault") -> str:
    return (fault.wrong.found or fault.wrong.expected.match.versions[0]).path


def _our_path(fault: "faults.Fault") -> str:
    """A file that this branch has, where a pull request can show the problem."""
    ours = (deviation.expected.match.ours for deviation in fault.deviations)
    return next((record.path for record in ours if record), _path(fault))
