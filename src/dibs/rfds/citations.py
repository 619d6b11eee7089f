"""Where text cites an RFD by its number. The text may be raw, with any line ends."""

import re
from collections.abc import Iterator
from typing import NamedTuple

# A wrapped line may go on after the marks of a quotation or of a comment in code.
_GAP = r"(?:[ \t]*+(?:\r\n?|\n)[ \t>]*+(?:(?:#|//[/!]?|--|;++|\*)[ \t]++)?|[ \t\xa0]++)"
_END = r"(?![A-Za-z0-9]|\.[0-9])"
# In "RFD 1015, 1000 requests were made", the second number is an amount.
_NOUN = r"\s++(?!(?:and|or)\b)\w"
_NO_DATE = r"(?!-[01][0-9]-[0-3][0-9])"
_DATED_NAME = r"\d{4}(-?)[01]\d\1[0-3]\d[-_]\w"
_DECIMAL, _HEXADECIMAL = r"[0-9]{1,9}+", r"[0-9][0-9a-fA-F]{3}"
_TICKET_FIELD = r"(?im)^[-*+] ++\*\*(?:implements|promoted[ _-]to)(?:\*\*:|:\*\*)[ \t]*+([^\r\n]*+)"


class Cited(NamedTuple):
    """`text[start:end]` is the whole citation, and ends with `digits`."""

    digits: str
    start: int
    end: int

    @property
    def digits_start(self) -> int:
        return self.end - len(self.digits)


def find_citations(
    text: str, *, adr: bool = False, rfc: bool = False, hexadecimal: bool = False
) -> Iterator[Cited]:
    """`RFD 1015`, `RFD-1015` and each number of `RFD 1015 and 1016`; with `adr`, `ADR 7` too."""
    number = f"({_HEXADECIMAL if hexadecimal else _DECIMAL}){_END}"
    for word in ("RFD", *["ADR"] * adr, *["RFC"] * rfc):
        if word not in text:
            continue
        pattern = rf"{word}(?<![A-Za-z0-9]{word})(s?)(?:{_GAP}#?|[-#]|(?=0|[0-9]{{4}})){number}"
        for match in re.finditer(pattern, text):
            if _starts_list_item(text, match) or _is_dated_name(text, match):
                continue
            yield Cited(match[2], match.start(), match.end())
            yield from _further_numbers(text, match, number)


def _starts_list_item(text: str, match: re.Match[str]) -> bool:
    """ "1. Write an RFD", and "2. Discuss it" on the next line, cite nothing."""
    wrapped = "\n" in match[0] or "\r" in match[0]
    short = len(match[2]) < 3 and match[2][0] != "0"
    return wrapped and short and text.startswith((". ", ") "), match.end())


def _is_dated_name(text: str, match: re.Match[str]) -> bool:
    """`ADR 20240105-use-queues` cites a name, and no number."""
    is_year = match[2].startswith(("19", "20")) and len(match[2]) in (4, 8)
    return is_year and bool(re.compile(_DATED_NAME).match(text, match.start(2)))


def _further_numbers(text: str, first: re.Match[str], number: str) -> Iterator[Cited]:
    """After a singular, only a number that is written like the first: "RFD 1015 and 1016"."""
    more = re.compile(rf"(?:(?:,?{_GAP}(?:and|or|to|&)|,){_GAP}|[-/\u2013]){number}{_NO_DATE}")
    position, digits = first.end(), first[2]
    while match := more.match(text, position):
        is_alike = len(match[1]) == len(digits) > 2 and match[1][0] == digits[0]
        is_amount = re.search(",|to", match[0]) and re.compile(_NOUN).match(text, match.end())
        if not first[1] and (is_amount or not is_alike):
            return
        yield Cited(match[1], *match.span(1))
        position = match.end()


def field_numbers(text: str, *, hexadecimal: bool = False) -> Iterator[Cited]:
    """The bare numbers in a ticket's `Implements` and `Promoted to`."""
    if "**" not in text:
        return
    number = _HEXADECIMAL if hexadecimal else _DECIMAL
    for field in re.finditer(_TICKET_FIELD, text):
        for match in re.finditer(rf"(?:^|,)[ \t]*+#?({number})(?=[ \t]*+(?:,|$))", field[1]):
            yield Cited(match[1], field.start(1) + match.start(1), field.start(1) + match.end(1))


def numbers_in_field(value: object) -> set[int]:
    """The RFDs that the value of a ticket's `Implements` or `Promoted to` names."""
    if not value:
        return set()
    text = ", ".join(map(str, value)) if isinstance(value, list | tuple) else str(value)
    found = {int(cited.digits) for cited in find_citations(text.upper(), adr=True, rfc=True)}
    for part in text.split(","):
        if bare := re.fullmatch(
            r"#?(?:(?i:rfd|adr|rfc)|urn:oid:[0-9.]*\.)?([0-9]{1,9})", part.strip()
        ):
            found.add(int(bare[1]))
    return found


def find_oids(text: str, arc: str) -> Iterator[Cited]:
    if arc in text:
        for match in re.finditer(rf"{re.escape(arc)}\.([0-9]{{4}}){_END}", text):
            yield Cited(match[1], *match.span())
