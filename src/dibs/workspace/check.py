"""The one gate over tickets, vault and RFDs."""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from dibs.core.later import Later
from dibs.core.paths import relative
from dibs.core.problems import Problem
from dibs.formats.markdown import without_code
from dibs.git.base import DEEPEN, TOO_SHALLOW, Base, comparable_bases, why_not_compared
from dibs.model.card import Listing
from dibs.model.plan import plan_problems
from dibs.tickets.check import TicketCheck
from dibs.tickets.folder import TicketFolder
from dibs.workspace.clashes.branch import Branch
from dibs.workspace.clashes.branch_check import branch_problems, on_own_file, outdated_citations
from dibs.workspace.clashes.merges import Merges
from dibs.workspace.clashes.other_branches import unmerged_clashes
from dibs.workspace.clashes.unmerged import with_unmerged
from dibs.workspace.mentions import files_that_may_hold, read_texts
from dibs.workspace.merging.archive import Archive
from dibs.workspace.merging.problems import merge_problems, with_the_drivers_advice
from dibs.workspace.results import CheckReport
from dibs.workspace.stores import Stores
from dibs.workspace.team.claim_file import ClaimFile
from dibs.workspace.team.notices import lost_claims

if TYPE_CHECKING:
    from dibs.rfds.check import folders as rfd_check
    from dibs.workspace.team import all_branches as lines
    from dibs.workspace.team import titles
else:
    lines = Later("dibs.workspace.team.all_branches")
    titles = Later("dibs.workspace.team.titles")
    rfd_check = Later("dibs.rfds.check.folders")


def run_check(stores: Stores, base: str | None, *, all_branches: bool, strict: bool) -> CheckReport:
    kinds = stores.record_kinds()
    home = stores.home if stores.vault_is_here else kinds[0].home
    bases = comparable_bases(home, base, stores.config.base if stores.vault_is_here else None)
    problems = tree_problems(stores, next(iter(bases), None))
    notes = []
    if home.in_git and not bases:
        if home.git.is_shallow():
            problems.append(Problem("shallow-clone", "warning", "", None, TOO_SHALLOW, DEEPEN))
        else:
            notes.append(why_not_compared(home))
    if home.in_git and stores.vault_is_here and stores.tickets.home.root == home.root:
        problems += lost_claims(ClaimFile(stores), base=base)
    for kind in (kind for kind in kinds if kind.home.root == home.root and home.in_git):
        archive = Archive(kind)
        problems = list(with_unmerged(archive, problems))
        problems = with_the_drivers_advice(archive.repository, problems)
        merges = Merges(archive.repository, bases)
        problems += merge_problems(archive.repository, bases, _squashed(merges))
        problems += outdated_citations(merges)
        for branch in (Branch(archive, each) for each in bases):
            problems = [on_own_file(branch, problem) for problem in problems]
            problems += branch_problems(branch)
            if all_branches and branch.base is bases[0]:
                problems += unmerged_clashes(branch)
    if all_branches and (stores.has_tickets or not stores.vault):
        problems += titles.duplicate_titles(_all_tickets(stores, base))
    problems = sorted(
        dict.fromkeys(problems), key=lambda problem: (problem.path, problem.line or 0)
    )
    failed = any(strict or problem.severity == "error" for problem in problems)
    return CheckReport(not failed, tuple(problems), tuple(notes))


def _all_tickets(stores: Stores, base: str | None) -> Listing:
    return lines.AllBranches(stores, base).boards(stores.tickets.name)[0].scan()


def _squashed(merges: Merges) -> str | None:
    stopped = merges.stopped
    return stopped.theirs if stopped and not stopped.base and not merges.heads[1:] else None


def tree_problems(stores: Stores, base: Base | None = None) -> list[Problem]:
    """What the working tree shows and, given a base, which RFD serials went missing since."""
    problems = list(_vault_problems(stores))
    if not stores.vault_is_here:
        return problems
    folder = stores.tickets.folder
    tickets = TicketCheck(folder)
    problems += tickets.problems
    problems += stores.missing_folder(stores.tickets)
    if stores.has_tickets:
        problems += _citations_outside(folder, tickets)
    if stores.rfds.in_use() or base:
        problems += rfd_check.check(stores.rfds, base, tickets.naming_rfds)
    problems += plan_problems(folder.home)
    return problems


def _vault_problems(stores: Stores) -> Iterator[Problem]:
    """With paths from the repository's root, where editors and CI look for them."""
    if vault := stores.vault:
        for problem in vault.check():
            path = relative(os.path.join(vault.root, problem.path), vault.home.root)
            yield replace(problem, path=path)


def _citations_outside(folder: TicketFolder, tickets: TicketCheck) -> Iterator[Problem]:
    others = ["*.md", f":(exclude,literal){folder.name}"] if folder.name else ["*/*.md"]
    paths = files_that_may_hold(folder.home, ["T-"], others)
    for path, text in read_texts(folder.home, (p for p in paths if folder.name_of(p) is None)):
        # Outside tickets, an id in code is most likely an example.
        yield from tickets.citations(path, without_code(text))
