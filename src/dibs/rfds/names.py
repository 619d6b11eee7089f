"""What the name of a file or a folder says about the document in it."""

import re
from typing import NamedTuple

from dibs.core.paths import TreePath
from dibs.rfds import numbers

MAIN_NAMES = ("README.md", "index.md")
NOUNS = ("RFD", "ADR", "RFC")

_YEAR = r"(?:19|20)\d\d"
_NUMBERED = r"(?i)((?:adr|rfd|rfc)[-_ ]?|)([0-9]{1,9}+)(?:([-_ ]++)(.++))?"
_DATED = rf"(?i)((?:(?:adr|rfd|rfc)[-_]?)?{_YEAR}(-?)[01]\d\2[0-3]\d[-_])(.++)"
# Digits with no prefix or leading zero, like those of a year or a date, are likelier no number.
_STRAY = (
    rf"(?i)(?:(?:[a-z]++-)?(?:adr|rfd)[-_ ]?(?:[a-z]++-)?|[a-z]++-(?=0\d\d)|(?=0))"
    rf"(?!{_YEAR}(?:\d{{4}})?(?!\d))([0-9]{{1,9}})"
    r"(?:(?:[-_ .].*)?\.(?:mdx?|markdown|rst|adoc))?"
)


class Entry(NamedTuple):
    """A document's file or folder. Its name is `prefix`, `digits`, `gap` and `slug`.

    One that is named by date has the date in `prefix`. Like a draft, it has no digits.
    """

    digits: str
    slug: str
    path: TreePath
    prefix: str = ""
    gap: str = "-"
    is_draft: bool = False

    @property
    def number(self) -> int:
        """Only for one that has digits."""
        return int(self.digits)

    @property
    def stem(self) -> str:
        return f"{self.prefix}{self.digits}{self.gap}{self.slug}"

    @property
    def id(self) -> str:
        """What an `Rfd` has for its `number`."""
        if self.digits:
            return self.digits
        return f"draft-{self.slug}" if self.slug.isdigit() and self.is_draft else self.stem

    @property
    def day(self) -> str | None:
        """The date that it is named by, as `2024-01-05`."""
        found = self.prefix and re.search(r"(\d{4})-?(\d\d)-?(\d\d)", self.prefix)
        return "-".join(found.groups()) if found else None

    @property
    def is_file(self) -> bool:
        return self.path.endswith(".md")

    @property
    def is_usual(self) -> bool:
        """Whether it is a file that is named like `0005-use-postgres.md`."""
        return self.is_file and bool(self.digits) and not self.prefix and self.gap == "-"


def join(folder: TreePath, name: str) -> TreePath:
    return f"{folder}/{name}" if folder else name


def parent(path: TreePath) -> TreePath:
    return path.rpartition("/")[0]


def plain_file(folder: TreePath, name: str, *, hexadecimal: bool = False) -> Entry | None:
    """The document, if a file of this name is one where there is no register."""
    if not name.endswith(".md") or is_template(name):
        return None
    path, parts = join(folder, name), numbers.split_name(name[:-3])
    if parts and (hexadecimal or numbers.is_decimal(parts[0])):
        return Entry(*parts, path)
    if dated := re.fullmatch(_DATED, name[:-3]):
        return Entry("", dated[3], path, dated[1], "")
    found = _numbered(name[:-3], path)
    # A site of documents has a `404.md`.
    return found if found and (found.prefix or found.slug or name[0] == "0") else None


def plain_folder(folder: TreePath, name: str) -> Entry | None:
    """The document, if a folder of this name is one, given that it has a main file."""
    return None if "." in name else _numbered(name, join(folder, name))


def _numbered(stem: str, path: TreePath) -> Entry | None:
    found = re.fullmatch(_NUMBERED, stem)
    if not found or re.fullmatch(rf"{_YEAR}(?:\d{{4}})?", found[2]):
        return None
    return Entry(found[2], found[4] or "", path, found[1], found[3] or "")


def draft(folder: TreePath, name: str) -> Entry | None:
    if not name.endswith(".md") or name[0] in "._" or name in MAIN_NAMES or is_template(name):
        return None
    return Entry("", name[:-3], join(folder, name), gap="", is_draft=True)


def stray_number(name: str) -> int | None:
    """The number in a name that is nearly a document's, such as `007_x.rst` or `0007`."""
    found = re.fullmatch(_STRAY, name)
    return int(found[1]) if found and int(found[1]) else None


def is_template(name: str) -> bool:
    """`template.md`, `adr-template.md` or `000-design-template.md`; not `007-mail-template.md`."""
    lowered = name.lower()
    if "template" not in lowered or not name.endswith(".md"):
        return False
    number = re.match(r"(?:(?:adr|rfd|rfc)[-_ ]?)?([0-9]++)[-_ ]", lowered)
    if number and int(number[1][:20]) and not re.fullmatch(r"9{3,}+-template\.md", lowered):
        return False
    return bool(re.search(r"template\.md$|^(?:(?:adr|rfd|rfc)[-_])?template[-_]", lowered))
