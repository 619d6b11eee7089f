"""`dibs migrate`."""

from dibs.git.base import comparable_bases
from dibs.model.plan import Plan, command_line, run_plan
from dibs.tickets import issued
from dibs.tickets.migrate.planning import plan_migration
from dibs.workspace.repairs import repair_of
from dibs.workspace.results import Repair
from dibs.workspace.stores import Stores


def migrate(stores: Stores, base: str | None, *, dry_run: bool) -> Repair:
    folder = stores.tickets.folder

    def make(plan: Plan) -> None:
        bases = comparable_bases(folder.home, base, stores.config.base)
        new_ids = plan_migration(plan, folder, next(iter(bases), None))
        if new_ids and not dry_run:
            issued.remember(folder.home, *new_ids)

    command = command_line("migrate", *(("--base", base) if base else ()))
    return repair_of(run_plan(folder.home, command, make, dry_run=dry_run))
