"""RFD numbers and their OIDs. A number is a site's digit, then a serial of three digits."""

import re

from dibs.core.errors import InvalidInputError

SITES = range(1, 10)
SITE_SIZE = 1000
ENTERPRISES = "1.3.6.1.4.1"
DOCUMENTS_CATEGORY = "1"


def site_of(number: int) -> int:
    return number // SITE_SIZE


def numbers_of(site: int) -> range:
    return range(site * SITE_SIZE, (site + 1) * SITE_SIZE)


def is_decimal(text: str) -> bool:
    return text.isascii() and text.isdigit() and len(text) <= 9


def is_site_number(text: str) -> bool:
    return len(text) == 4 and is_decimal(text) and text[0] != "0"


def urn(arc: str, number: int) -> str:
    return f"urn:oid:{arc}.{number}"


def site_arc(pen: str, site: int, category: str = DOCUMENTS_CATEGORY) -> str:
    return f"{pen}.{category}.{site}"


def is_oid(text: str) -> bool:
    return "." in text and all(part.isascii() and part.isdigit() for part in text.split("."))


def typed_site(site: int | str) -> int:
    if str(site) not in map(str, SITES):
        raise InvalidInputError(
            f"a site is one digit from 1 to 9, not {site!r}", "see the sites: dibs rfd sites"
        )
    return int(site)


def typed_pen(pen: int | str) -> str:
    """The OID of a Private Enterprise Number, given as the number or as that OID."""
    number = str(pen).strip().removeprefix("urn:oid:").removeprefix(f"{ENTERPRISES}.")
    if not is_decimal(number) or not int(number):
        raise InvalidInputError(
            f"{pen!r} is not a Private Enterprise Number",
            "give the number that IANA assigned to you; 32473 is kept for examples: --pen 32473",
        )
    return f"{ENTERPRISES}.{int(number)}"


def split_reference(text: int | str) -> tuple[str, str]:
    """The arc, if there is one, and the digits in `1015`, `RFD 1015`, an OID or a URN."""
    typed = str(text).strip().lower()
    oid = typed.removeprefix("urn:oid:").removeprefix(".")
    if is_oid(oid):
        arc, _, digits = oid.rpartition(".")
        return arc, digits
    match = re.fullmatch(r"(?:(?:rfd|adr|rfc)[\s-]*+)?#?([0-9][0-9a-f]{0,8})", typed)
    if not match:
        raise InvalidInputError(
            f"{text!r} is not an RFD's number",
            "write it as 1015, 'RFD 1015' or an OID; to see the numbers: dibs rfd list",
        )
    return "", match[1]


def into_site(digits: str, site: int, *, hexadecimal: bool = False) -> int | None:
    """What an older number is in `site`. None if it is another site's, or too high for any."""
    if hexadecimal:
        if len(digits) != 4 or digits[0] not in ("0", str(site)):
            return None
        serial = int(digits[1:], 16)
    elif not is_decimal(digits):
        return None
    elif int(digits) in numbers_of(site):
        return int(digits)
    else:
        serial = int(digits)
    return site * SITE_SIZE + serial if serial < SITE_SIZE else None


def split_name(name: str) -> tuple[str, str] | None:
    """The digits and the slug of `0005-use-postgres`. A name that starts with a date has none."""
    digits, dash, slug = name.partition("-")
    if not (dash and slug and digits[:1].isdigit()) or digits.strip("0123456789abcdef"):
        return None
    if slug[0] in "01" and re.match(r"(?:19|20)\d\d-[01]\d-[0-3]\d(?!\d)", name):
        return None
    if len(digits) == 8 and re.match(r"20\d\d[01]\d[0-3]\d", digits):
        return None
    return digits, slug
