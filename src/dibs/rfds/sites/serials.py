"""Questions about all sites at once: their serials, their states, and what a number means."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from dibs.core.errors import InvalidInputError, NotFoundError
from dibs.rfds import numbers
from dibs.rfds.register.reading import Register, Row
from dibs.rfds.sites.sources import Sources, as_warning
from dibs.rfds.sites.values import Serial, Site
from dibs.rfds.store import RfdStore
from dibs.rfds.values import Results

START_A_REGISTER = "start one: dibs rfd init --site 1 --name NAME --pen PEN"


def all_serials(
    store: RfdStore, locations: Sequence[str], *, skip_missing: bool, offline: bool
) -> Results[Serial]:
    if locations:
        sources = Sources(store, offline=offline).gather_from(locations)
    else:
        sources = _gather(store, offline=offline)
    return _serials(store, sources, skip_missing)


def all_sites(store: RfdStore) -> Results[Site]:
    return _sites(_gather(store))


class Registers(NamedTuple):
    sites: Sequence[Site]
    serials: Results[Serial]
    #: The sites that may have serials which are not among these.
    unread: Collection[int]


def all_registers(store: RfdStore, *, skip_missing: bool, offline: bool = False) -> Registers:
    """Sites and serials from one reading, since each remote register may take long."""
    sources = _gather(store, offline=offline)
    return Registers(_sites(sources), _serials(store, sources, skip_missing), sources.unread)


def _serials(store: RfdStore, sources: Sources, skip_missing: bool) -> Results[Serial]:
    if sources.failures and not skip_missing:
        failure = sources.failures[0]
        failure.hint += "; to do without it: --skip-missing"
        raise failure
    rows = (
        _serial(store, register, register.rows[serial])
        for _, register in sorted(sources.registers.items())
        for serial in sorted(register.rows)
    )
    return Results(rows, map(as_warning, sources.failures))


def _sites(sources: Sources) -> Results[Site]:
    pen = sources.pen
    rows, reserved = (pen.sites, pen.reserved) if pen else ({}, set())
    sites = []
    for digit in sorted({*sources.registers, *rows, *reserved}):
        frozen, row = sources.is_frozen(digit), rows.get(digit)
        if digit in sources.registers:
            sites.append(site_of(sources.registers[digit], frozen=frozen))
        else:
            state = "reserved" if digit in reserved else "frozen" if frozen else "active"
            name, arc = (row.owner, row.arc) if row else (None, None)
            sites.append(Site(digit, name, arc, state, None, None))
    return Results(sites, map(as_warning, sources.failures))


def site_of(register: Register, *, frozen: bool = False) -> Site:
    serials = numbers.numbers_of(register.site)
    room = serials[-1] - (register.highest or serials[0] - 1)
    state = "frozen" if frozen or register.frozen else "active" if room else "full"
    return Site(register.site, register.name, register.arc, state, room, register.path)


def resolve(store: RfdStore, text: int | str, site: int | None, *, hexadecimal: bool) -> Serial:
    arc, digits = numbers.split_reference(text)
    own = store.registers(store.layout())
    number = _number(digits, site, own, hexadecimal=hexadecimal)
    digit = numbers.site_of(number)
    register = next((register for register in own if register.site == digit), None)
    if register is None:
        sources = _gather(store)
        register = sources.registers.get(digit)
        if register is None and digit in sources.unread and sources.failures:
            raise sources.failures[0]
    if register is None:
        hint = "see the sites: dibs rfd sites" if own else START_A_REGISTER
        raise NotFoundError(f"there is no register for site {digit}, so no RFD {number}", hint)
    if arc and arc != register.arc:
        message = f"{arc} is not the arc of site {digit}, which is {register.arc}"
        raise NotFoundError(message, "see the sites: dibs rfd sites")
    if number not in register.rows:
        message = f"site {digit} has never issued {number}"
        raise NotFoundError(message, "see what it has issued: dibs rfd serials")
    return _serial(store, register, register.rows[number])


def _number(digits: str, site: int | None, own: list[Register], *, hexadecimal: bool) -> int:
    if len(digits) > 4 or not (hexadecimal or numbers.is_decimal(digits)):
        hint = f"if it is an older, hexadecimal one: dibs rfd resolve --hex {digits}"
        raise InvalidInputError(
            f"{digits} is not four decimal digits", hint if len(digits) == 4 else "check the number"
        )
    digits = digits.zfill(4)
    if digits[0] != "0":
        site = int(digits[0])
    elif site is None and not own:
        raise NotFoundError("this repository has no register, so no site", START_A_REGISTER)
    elif site is None and len(own) > 1:
        choices = " or ".join(str(register.site) for register in own)
        raise InvalidInputError(
            f"{digits} has no site's digit, and could be of site {choices}",
            f"say which: dibs rfd resolve {digits} --site {choices[0]}" + " --hex" * hexadecimal,
        )
    digit = own[0].site if site is None else numbers.typed_site(site)
    number = numbers.into_site(digits, digit, hexadecimal=hexadecimal)
    if number is None:
        message = f"hexadecimal {digits} is past the last serial of a site, 999"
        raise InvalidInputError(message, "if the number is decimal, leave --hex out")
    return number


def _gather(store: RfdStore, *, offline: bool = False) -> Sources:
    layout = store.layout()
    return Sources(store, offline=offline).gather(layout, store.registers(layout))


def _serial(store: RfdStore, register: Register, row: Row) -> Serial:
    number = str(row.serial)
    oid = numbers.urn(register.arc, row.serial)
    recorded_in = str(row.recorded_in) if row.recorded_in else None
    url = store.citation_url(number, row.slug)
    return Serial(number, register.site, oid, row.slug, row.state, recorded_in, url)
