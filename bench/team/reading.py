"""The oracle's own readers. They know only as much of each format as the team writes.

Every record carries a *ref*, such as `r12a`, in a field that nobody edits. It says which one it is,
whatever has become of its id, title and path. A citation carries the ref that its writer meant.
"""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

REGISTER = "SERIALS.usda"
REDACTED = "*[redacted"
MARKERS = re.compile(r"(?ms)^<{7,}[^\n]*\n(.*?)^={7,}\n(.*?)^>{7,}[^\n]*\n")
SIDES = (r"\1", r"\2")

_PLACE = re.compile(r"docs/ticket/\w{7}-.*\.md|notes/.*\.md|rfd/\d{4}-[^/]*")
_REF = re.compile(r"(?mi)^(?:- \*\*)?ref(?:\*\*)?: (r\d+[a-z])$")
_FIELD = re.compile(r"(?m)^- \*\*(.+?)\*\*: (.*)\n")
_CITATION = re.compile(r"(see-\d+) (r\d+[a-z])(?:@(\S+))? (?:RFD )?([\w-]+)(?:#(\d+))?")
_ROW = re.compile(r'def "S(\d+)"\s*\{\s*custom string slug = "(.*)"')


@dataclass(frozen=True)
class Record:
    """`facts` has all that a merge must keep, each under a key such as `("field", "Status")`."""

    ref: str
    place: str
    files: tuple[tuple[str, str], ...]
    facts: dict
    #: The dates of its comments, in order. No two comments have the same.
    comments: tuple[str, ...] = ()
    blockers: tuple[str, ...] = ()

    @property
    def id(self):
        return self.facts["id",]

    @property
    def kind(self):
        return {"docs": "ticket", "notes": "note", "rfd": "rfd"}[self.place.partition("/")[0]]

    @property
    def title(self):
        heading = re.search(r"(?m)^(?:title:|#) (.*)", self.files[0][1])
        return self.place[9:] if self.kind == "rfd" else heading and heading[1]

    @property
    def is_known_by_path(self):
        return self.kind == "note" and ("field", "id") not in self.facts

    def with_files(self, files):
        """The record with `files` written over its own in order, whichever folder they name."""
        own = {path.replace(place_of(path), self.place): text for path, text in files}
        return _read(self.place, tuple(sorted((dict(self.files) | own).items())))

    def is_version_of(self, other):
        """Equal byte for byte or, if one has been renumbered, in all but the id."""
        if self.id == other.id or self.is_known_by_path:
            return self == other
        return self.facts | {("id",): other.id} == other.facts

    @property
    def has_markers(self):
        return any(MARKERS.search(text) for _, text in self.files)


class Citation(NamedTuple):
    path: str
    #: The record in whose text it stands, if any.
    within: str | None
    meant: str
    meant_comment: str | None
    ids: tuple[str, ...]
    number: int | None


class Tree:
    """The records and citations in a commit or a worktree, given its files' texts by path."""

    def __init__(self, files):
        self.files = files
        places = defaultdict(list)
        for path in sorted(files):
            if place := place_of(path):
                places[place].append((path, files[path]))
        self.records = [_read(place, tuple(found)) for place, found in places.items()]

    def copies(self, ref):
        return [record for record in self.records if record.ref == ref]

    def get(self, ref):
        return next(iter(self.copies(ref)), None)

    def refs_at(self, path):
        return {record.ref for record in self.records if record.place == place_of(path)}

    def resolved(self, side):
        return Tree({path: MARKERS.sub(side, text) for path, text in self.files.items()})

    def rows(self):
        """The register's allocated serials, each with its slug."""
        return dict(_ROW.findall(self.files.get(REGISTER, "").partition('"Deleted"')[0]))

    def is_sound(self):
        """Whether people can go on working here: one place and one id to a record."""
        refs = {record.ref for record in self.records if record.ref != record.place}
        rows = {f"rfd/{number}-{slug}" for number, slug in self.rows().items()}
        return (
            len(self.records) == len(refs) == len({record.id for record in self.records})
            and rows == {record.place for record in self.records if record.kind == "rfd"}
            and not any(", and again" in str(v) for r in self.records for v in r.facts.values())
        )

    def citations(self):
        found = {}
        for path, text in self.files.items():
            for name, meant, comment, cited, number in _CITATION.findall(text):
                within = min(self.refs_at(path), default=None)
                number = int(number) if number else None
                found[name] = Citation(path, within, meant, comment or None, (cited,), number)
        for record in self.records:
            for meant in _waits_for(record.facts):
                citation = Citation(record.place, record.ref, meant, None, record.blockers, None)
                found[f"the blocker {meant} of {record.ref}"] = citation
        return found

    def bears_out(self, citation):
        """Whether the citation names what its writer meant."""
        record = self.get(citation.meant)
        if not record or record.id not in citation.ids:
            return False
        n = citation.number
        return not n or record.comments[n - 1 : n] == (citation.meant_comment,)


def read_worktree(root):
    files = {}
    for name in ("docs", "notes", "rfd", "links"):
        for file in (root / name).rglob("*"):
            if file.is_file():
                files[file.relative_to(root).as_posix()] = file.read_text()
    if (root / REGISTER).exists():
        files[REGISTER] = (root / REGISTER).read_text()
    return Tree(files)


def place_of(path):
    """The file or, for an RFD, the folder of the record that `path` belongs to."""
    return (match := _PLACE.match(path)) and match[0]


@lru_cache(maxsize=4096)
def _read(place, files):
    ref = _REF.search("".join(text for _, text in files))
    # Files that a merge has left in a folder with no README belong to no record.
    ref = ref[1] if ref else place
    if place.startswith("docs"):
        return Record(ref, place, files, *_ticket(place, files[0][1]))
    facts = _note(place, files[0][1]) if place.startswith("notes") else _rfd(place, files)
    return Record(ref, place, files, facts)


def _ticket(path, text):
    head, _, thread = text.partition("\n## Comments\n")
    title, _, head = head.partition("\n")
    facts = {("id",): f"T-{path.rpartition('/')[2][:7]}", ("title",): title}
    blockers = []
    for name, value in _FIELD.findall(head):
        if name == "Label":
            _put(facts, ("tag", value), "set")
        elif name == "Blocked by":
            blockers += value.split(", ")
        elif name == "Assignee":
            _put_each(facts, "assignee", value)
        else:
            _put(facts, ("field", name), value)
    if (unmeant := len(set(blockers)) - len(_waits_for(facts))) > 0:
        facts["blockers that nobody set",] = unmeant
    facts |= _lines("description", _FIELD.sub("", head))

    blocks = thread.split("\n-----\n")[1:]
    heads = [dict(_FIELD.findall(block)) for block in blocks]
    dates = tuple(fields.get("Date", "undated") for fields in heads)
    numbered = {f"#{n}": date for n, date in enumerate(dates, 1)}
    for date, fields, block in zip(dates, heads, blocks, strict=True):
        _put(facts, ("comment", date), _without_ids(_FIELD.sub("", block).strip()))
        if "Re" in fields:
            facts["reply", date] = numbered.get(fields["Re"], "no comment")
    return facts, dates, tuple(blockers)


def _waits_for(facts):
    """Whoever sets a blocker also adds a tag, which says what was meant."""
    tags = (key[1] for key in facts if key[0] == "tag")
    return [tag.removeprefix("waits-") for tag in tags if tag.startswith("waits-")]


def _note(path, text):
    front, _, body = text.removeprefix("---\n").partition("\n---\n")
    facts = {("id",): path.rpartition("/")[2].removesuffix(".md")}
    # A list may go on over several lines.
    for line in re.sub(r"\n *- ", " ", front).splitlines():
        name, _, value = line.partition(": ")
        if name == "tags":
            _put_each(facts, "tag", value)
        elif name.lower() == "assignee":
            _put_each(facts, "assignee", value)
        elif name == "id":
            facts["id",], facts["field", "id"] = value, "present"
        elif value:
            _put(facts, ("field", name), value)
    return facts | _lines("description", body)


def _rfd(folder, files):
    number = folder[4:8]
    facts = {("id",): number}
    for path, text in files:
        name = path.removeprefix(f"{folder}/")
        facts["file", name] = "present"
        facts |= _lines(name, text.replace(f"# RFD {number}", "# RFD"))
    return facts


def _lines(part, text):
    """A box or a line such as `Cause: unknown` has a value. Any other line is there or not."""
    facts, plain = {}, Counter()
    for line in filter(None, _without_ids(text).splitlines()):
        if box := re.fullmatch(r"- \[(.)\] (.*)", line):
            _put(facts, ("box", part, box[2]), box[1])
        elif slot := re.fullmatch(r"(.+?):\** (.*)", line):
            _put(facts, ("slot", part, slot[1]), slot[2])
        else:
            plain["line", part, line] += 1
    return {**facts, **plain}


def _without_ids(text):
    """A repair may change the id in a citation, so ids are judged apart from the text."""
    return _CITATION.sub(r"\1 \2", text)


def _put(facts, key, value):
    facts[key] = f"{facts[key]}, and again {value}" if key in facts else value


def _put_each(facts, kind, items):
    """Each item of a list is a fact of its own, since lists merge item by item."""
    for item in re.findall(r"[\w-]+", items):
        _put(facts, (kind, item), "set")
