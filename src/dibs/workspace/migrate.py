"""`dibs migrate`."""

from dibs.core.base import find_base
from dibs.core.plan import Plan, run_plan
from dibs.tickets import issued
from dibs.tickets.migrate import plan_migration
from dibs.workspace.repairs import repair_of
from dibs.workspace.results import Repair
from dibs.workspace.stores import Stores


def migrate(stores: Stores, base: str | None, *, dry_run: bool) -> Repair:
    folder = stores.tickets.folder

    def make(plan: Plan) -> None:
        new_ids = plan_migration(plan, folder, find_base(folder.home, base or stores.config.base))
        if new_ids and not dry_run:
            issued.remember(folder.home, *new_ids)

    return repair_of(run_plan(folder.home, "migrate", make, dry_run=dry_run))
