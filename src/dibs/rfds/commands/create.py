"""Making an RFD: its number, its files and its row, together."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from dibs.core import files
from dibs.core.errors import DibsError, FileError, InvalidInputError
from dibs.core.later import Later
from dibs.core.paths import TreePath
from dibs.core.text import restyle, trim_blank_lines, typed_text, typed_title
from dibs.formats.conflicts import refuse_conflict_markers
from dibs.formats.markdown import Fences
from dibs.git.author import find_author
from dibs.model.plan import Plan, command_line, plan_to_finish
from dibs.rfds import numbers, planning
from dibs.rfds.commands.allocation import Numbering, finish, next_number
from dibs.rfds.commands.reserve import Remote
from dibs.rfds.document import templates
from dibs.rfds.document.relations import SUPERSEDED_BY, SUPERSEDES
from dibs.rfds.layout import DETAILS, MAIN_NAMES, SKILL, Entry, Layout
from dibs.rfds.register import edit as register_edit
from dibs.rfds.register.reading import ALLOCATED, Register
from dibs.rfds.sites import fetch, sources
from dibs.rfds.store import RfdStore, own_register
from dibs.rfds.values import Rfd

if TYPE_CHECKING:
    from dibs.rfds.commands import linking
    from dibs.rfds.document import additions, plain_style, relinking
else:
    additions = Later("dibs.rfds.document.additions")
    linking = Later("dibs.rfds.commands.linking")
    plain_style = Later("dibs.rfds.document.plain_style")
    relinking = Later("dibs.rfds.document.relinking")


class NewRfd(NamedTuple):
    title: str
    body: str = ""
    details: bool = False
    skill: bool = False
    supersedes: Sequence[int | str] = ()
    site: int | None = None
    #: The id and path of the ticket that `body` comes from.
    ticket: tuple[str, str] | None = None
    template: str | None = None


def create(store: RfdStore, draft: NewRfd, *, reserve: bool = False) -> Rfd:
    body = trim_blank_lines(typed_text(draft.body, "body"))
    draft = draft._replace(title=typed_title(draft.title), body=body)
    command = _command(draft)
    # Asked first, since a number that is reserved can't be given back if this is refused.
    with store.home.lock():  # without it, a plan that is being applied would look cut short
        is_resumed = plan_to_finish(store.home, command) is not None
    reserved = _reserve(store, draft) if reserve and not is_resumed else None

    def make(plan: Plan) -> None:
        layout = planning.begin(plan, store.layout())
        numbering = _numbering(store, layout, draft, command)
        number = None if layout.is_by_date else reserved or next_number(store, numbering)
        digits = "" if number is None else numbering.written(number)
        path = _plan_files(plan, store, layout, numbering.register, draft, digits)
        plan.report = {"path": path}
        if number is not None and not reserved:
            numbering.issue(number)

    with store.home.lock():
        report = planning.run(store.home, command, make).report
        finish(store.home, command)
        return store.at(report["path"])


def _command(draft: NewRfd) -> str:
    if draft.ticket:
        return command_line("promote", draft.ticket[0])
    words: list[object] = ["rfd", "new", draft.title]
    words += ["--details"] * draft.details + ["--skill"] * draft.skill
    options = [("body", draft.body), *(("supersedes", old) for old in draft.supersedes)]
    for option, value in (*options, ("site", draft.site), ("template", draft.template)):
        words += [f"--{option}", value] if value else []
    return command_line(*words)


def _reserve(store: RfdStore, draft: NewRfd) -> int:
    if store.layout().is_by_date:
        message = "documents are named by date here, and take no number to reserve"
        raise InvalidInputError(message, "leave out --reserve")
    remote = Remote(store.home)
    taken = set(remote.reserved())
    while True:
        with store.home.lock():
            layout = store.layout()
            numbering = _numbering(store, layout, draft)
            number = next_number(store, numbering, taken)
            digits = numbering.written(number)
            # A claim can't be taken back, so whatever would refuse this RFD must do it first.
            _plan_files(Plan(store.home, ""), store, layout, numbering.register, draft, digits)
        if remote.claim(digits):
            with store.home.lock():
                if number not in numbering.taken_here():
                    numbering.issue(number)
                    return number
        taken.update([number], remote.reserved())


def _numbering(store: RfdStore, layout: Layout, draft: NewRfd, command: str = "") -> Numbering:
    if not layout.plain and draft.template is not None:
        raise InvalidInputError("--template is for a folder with no register", "leave it out")
    if not layout.plain:
        return Numbering(store.home, layout, _open_register(store, layout, draft.site), command)
    if error := layout.unregistered():
        raise error
    is_guess = not layout.is_first_place and layout.folder != layout.log4brains_folder
    if is_guess and (rivals := layout.rivals()):
        raise InvalidInputError(
            "there are documents in several folders, so a new one could belong to any",
            'say which, in dibs.toml: [rfds] dir = "FOLDER"',
            [folder or "." for folder in (layout.folder, *rivals)],
        )
    if draft.site or draft.details or draft.skill:
        raise InvalidInputError(
            "--site, --details and --skill need a register, and this repository has none",
            "leave them out, or move to one: dibs rfd adopt --site 1 --name NAME --pen PEN",
        )
    return Numbering(store.home, layout, None, command)


def _open_register(store: RfdStore, layout: Layout, site: int | None) -> Register:
    """The register that takes new serials: the chosen one, else the only active one."""
    registers = store.registers(layout)
    if site is not None:
        registers = [own_register(registers, site)]
    frozen = _frozen_by_pen_layer(store, layout) | {r.site for r in registers if r.frozen}
    active = [register for register in registers if register.site not in frozen]
    if not active:
        raise InvalidInputError(
            f"site {registers[-1].site} is frozen, and takes no new RFD",
            f"see the others (dibs rfd sites), or open it: dibs rfd unfreeze {registers[-1].site}",
        )
    with_room = [r for r in active if r.highest != numbers.numbers_of(r.site)[-1]] or active[-1:]
    if len(with_room) > 1:
        digits = " and ".join(str(register.site) for register in with_room)
        raise InvalidInputError(
            f"sites {digits} are both active in this repository",
            f"say which: dibs rfd new TITLE --site {with_room[-1].site}",
        )
    return with_room[0]


def _frozen_by_pen_layer(store: RfdStore, layout: Layout) -> set[int]:
    location = sources.pen_layer_location(store, layout)
    if location and not fetch.is_url(location):
        with suppress(FileError):
            pen = sources.read_pen_layer(location, layout.root)
            return {row.site for row in pen.sites.values() if row.frozen}
    return set()


def _plan_files(
    plan: Plan,
    store: RfdStore,
    layout: Layout,
    register: Register | None,
    draft: NewRfd,
    digits: str,
) -> TreePath:
    """Returns the path of the main file."""
    new = layout.entry(digits, draft.title)
    main = layout.main_file(new)
    if not digits and layout.exists(main):
        raise InvalidInputError(f"{main} is there already", "give this one another title")
    older = list(dict.fromkeys(linking.read_end(store, layout, old) for old in draft.supersedes))
    for old in older:
        linking.plan_end(
            plan, store, layout, old, SUPERSEDED_BY, linking.End(new, main, draft.title)
        )
    fields = {}
    if older and register:
        fields["Supersedes"] = ", ".join(layout.label(old.entry) for old in older)
    if draft.ticket:
        fields["Promoted from"] = draft.ticket[0]
        draft = draft._replace(body=relinking.rebased(draft.body, draft.ticket[1], main))
    if fence := Fences(f"{draft.body}\n").left_open:
        draft = draft._replace(body=f"{draft.body}\n{fence}")
    if register:
        texts = _site_texts(store, draft, new, fields)
        cells = {"slug": register_edit.text_cell(new.slug)}
        planning.write_register(plan, register_edit.add_row(register, ALLOCATED, new.number, cells))
    else:
        text = _plain_text(store, layout, draft, new, fields)
        for old in older:
            text = linking.with_relation(layout, text, main, SUPERSEDES, old)
        texts = {main: _with_usual_line_ends(plan, layout, text)}
    for path, text in texts.items():
        refuse_conflict_markers(text, path)
        files.check_size(text.encode(), path)
        plan.write(path, text)
    return main


def _site_texts(
    store: RfdStore, draft: NewRfd, new: Entry, fields: dict[str, str]
) -> dict[str, str]:
    def readme(body: str, *, details: bool) -> str:
        return templates.readme(new.digits, draft.title, fields, body, details=details)

    def fits(text: str) -> bool:
        return text.count("\n") <= store.readme_lines

    main = readme(draft.body, details=draft.details)
    details = templates.details(new.digits, draft.title) if draft.details else ""
    if draft.body and not fits(main):
        details = templates.details(new.digits, draft.title, draft.body)
        opening = draft.body.partition("\n\n")[0]
        main = readme(opening, details=True)
        if not fits(main) or Fences(opening).left_open:
            main = readme("", details=True)
    texts = {
        MAIN_NAMES[0]: main,
        DETAILS: details,
        SKILL: templates.skill(new.slug, draft.title) if draft.skill else "",
    }
    return {f"{new.path}/{name}": text for name, text in texts.items() if text}


def _plain_text(
    store: RfdStore, layout: Layout, draft: NewRfd, new: Entry, fields: dict[str, str]
) -> str:
    template = plain_style.find_template(layout, draft.template)
    text = plain_style.new_text(
        layout, new, draft.title, draft.body, template, lambda: find_author(store.home)
    )
    for key, value in fields.items():
        text = additions.with_field(text, key, value)
    return text


def _with_usual_line_ends(plan: Plan, layout: Layout, text: str) -> str:
    with suppress(DibsError, IndexError):
        newest = (layout.entries() or layout.documents)[-1]
        if "\r\n" in (plan.read(layout.main_file(newest)) or ""):
            return restyle("\r\n", text)
    return text
