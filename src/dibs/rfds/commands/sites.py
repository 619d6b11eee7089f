"""Opening, freezing and upgrading the sites whose registers this repository keeps."""

from collections.abc import Iterable, Mapping

from dibs.core import clock
from dibs.core.errors import InvalidInputError
from dibs.core.text import slugify, typed_line
from dibs.model.plan import Plan, command_line
from dibs.rfds import numbers, planning
from dibs.rfds.layout import Layout, join
from dibs.rfds.register import edit as register_edit
from dibs.rfds.register.reading import Register
from dibs.rfds.sites.directory import Directory
from dibs.rfds.sites.serials import site_of
from dibs.rfds.sites.values import Site, SiteChange
from dibs.rfds.store import RfdStore, own_register


class NewSite:
    """A site that is about to get its register. Making one may use the network."""

    def __init__(
        self, store: RfdStore, site: int, name: str, pen: int | str, pen_layer: str | None
    ) -> None:
        self._store = store
        self.site = numbers.typed_site(site)
        self.name = typed_line(name, "name")
        self.pen = numbers.typed_pen(pen)
        if not self.name:
            raise InvalidInputError("the site's name is empty", "name its owner: --name acme")
        self.directory = Directory(store, pen_layer)
        self.options: list[object] = ["--site", self.site, "--name", self.name, "--pen", pen]
        self.options += ["--pen-layer", pen_layer] if pen_layer else []

    def plan(
        self, plan: Plan, layout: Layout, slugs: Mapping[int, str] = {}, deleted: Iterable[int] = ()
    ) -> None:
        """Plan the register, and its row in the composing layer."""
        own = self._store.registers(layout)
        for register in own:
            if register.site == self.site:
                raise InvalidInputError(
                    f"site {self.site} is taken: {register.path} is its register",
                    "see which digits are in use: dibs rfd sites",
                )
        name = f"SERIALS-{slugify(self.name)}.usda" if own else "SERIALS.usda"
        path = join(layout.top, name)
        if layout.exists(path):
            path = f"{path.removesuffix('.usda')}-{self.site}.usda"
        text = register_edit.new_register(self.site, self.name, self.pen, slugs, deleted)
        register = Register(text, path)
        plan.write(path, text)
        notes = self.directory.add_site(plan, layout, register, own, self.pen)
        plan.report.update(site=site_of(register).to_json(), notes=notes)


def reported(plan: Plan, *, dry_run: bool = False) -> SiteChange:
    return SiteChange(
        Site(**plan.report["site"]),
        tuple(plan.report["notes"]),
        tuple(plan.report.get("to_do", ())),
        tuple(map(tuple, plan.report.get("renamed", ()))),
        tuple(plan.preview()) if dry_run else (),
    )


def init(
    store: RfdStore, site: int, name: str, pen: int | str, pen_layer: str | None
) -> SiteChange:
    new = NewSite(store, site, name, pen, pen_layer)

    def make(plan: Plan) -> None:
        layout = planning.begin(plan, store.layout())
        adopt = command_line("dibs", "rfd", "adopt", *new.options)
        if layout.plain:
            _refuse_to_strand(layout, adopt)
        new.plan(plan, layout)
        if layout.plain and layout.documents:
            plan.report["notes"].append(
                f"the documents in {layout.folder} have no serials, so dibs no longer lists them; "
                f"to give them some, undo this and run: {adopt}"
            )

    plan = planning.run(store.home, command_line("rfd", "init", *new.options), make)
    new.directory.finish(plan)
    return reported(plan)


def _refuse_to_strand(layout: Layout, adopt: str) -> None:
    folder = layout.site_folder()
    if found := layout.numbered_folders(folder) + layout.plain_entries(folder):
        raise InvalidInputError(
            f"{found[0].path} has a number already, and a new register would leave it out",
            f"give these documents serials instead: {adopt}",
        )


def set_frozen(store: RfdStore, site: int, *, frozen: bool) -> SiteChange:
    directory = Directory(store, None, offline=True)

    def make(plan: Plan) -> None:
        register = own_register(store.registers(planning.begin(plan, store.layout())), site)
        if frozen:
            note = f"Frozen {clock.today()}. Its numbers stay valid, and none is added."
            register = register_edit.freeze(register, note)
        else:
            register = register_edit.unfreeze(register)
        planning.write_register(plan, register)
        notes = directory.set_frozen(plan, register)
        plan.report.update(site=site_of(register).to_json(), notes=notes)

    command = command_line("rfd", "freeze" if frozen else "unfreeze", site)
    plan = planning.run(store.home, command, make)
    directory.finish(plan)
    return reported(plan)


def upgrade(store: RfdStore) -> list[Site]:
    """The sites whose registers had arrays, and now have rows."""

    def make(plan: Plan) -> None:
        plan.report["sites"] = []
        for register in store.registers(planning.begin(plan, store.layout())):
            if any(table.arrays for table in register.tables):
                planning.write_register(plan, register_edit.upgrade(register))
                plan.report["sites"].append(site_of(register).to_json())

    return [Site(**site) for site in planning.run(store.home, "rfd upgrade", make).report["sites"]]
