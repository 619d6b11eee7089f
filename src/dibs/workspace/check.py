"""The one gate over tickets, vault and RFDs."""

import os
from collections.abc import Iterator
from dataclasses import replace

from dibs.core import files
from dibs.core.base import Base, find_base
from dibs.core.plan import unfinished_plan
from dibs.core.problems import Problem
from dibs.tickets.check import TicketCheck
from dibs.tickets.folder import TicketFolder
from dibs.workspace.mentions import files_that_may_hold, read_texts
from dibs.workspace.results import CheckReport
from dibs.workspace.stores import Stores


def run_check(stores: Stores, base: str | None, *, all_branches: bool, strict: bool) -> CheckReport:
    chosen = base or stores.config.base
    problems = tree_problems(stores, find_base(stores.home, chosen))
    problems.sort(key=lambda problem: (problem.path, problem.line or 0))
    failed = any(strict or problem.severity == "error" for problem in problems)
    return CheckReport(not failed, tuple(problems), ())


def tree_problems(stores: Stores, base: Base | None = None) -> list[Problem]:
    """What the working tree shows and, given a base, which RFD serials went missing since."""
    problems = list(_vault_problems(stores))
    if not stores.vault_is_here:
        return problems
    folder = stores.tickets.folder
    tickets = TicketCheck(folder)
    problems += tickets.problems
    if stores.has_tickets:
        problems += _citations_outside(folder, tickets)
    if stores.rfds.in_use() or base:
        problems += stores.rfds.check(base, tickets.naming_rfds)
    if plan := unfinished_plan(folder.home):
        message, hint = f"`dibs {plan.command}` was cut short", f"finish it: dibs {plan.command}"
        problems.append(Problem("unfinished-plan", "error", "", None, message, hint))
    return problems


def _vault_problems(stores: Stores) -> Iterator[Problem]:
    """With paths from the repository's root, where editors and CI look for them."""
    if vault := stores.vault:
        for problem in vault.check():
            path = files.relative(os.path.join(vault.root, problem.path), vault.home.root)
            yield replace(problem, path=path)


def _citations_outside(folder: TicketFolder, tickets: TicketCheck) -> Iterator[Problem]:
    others = ["*.md", f":(exclude,literal){folder.name}"] if folder.name else ["*/*.md"]
    paths = files_that_may_hold(folder.home, ["T-"], others)
    for path, text in read_texts(folder.home, (p for p in paths if folder.name_of(p) is None)):
        yield from tickets.citations(path, text)
