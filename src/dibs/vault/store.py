"""A vault: a folder of notes, each of whose folders is a project."""

import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from dibs.core import files
from dibs.core.errors import InvalidInputError, NotFoundError, did_you_mean, shell_word
from dibs.core.later import Later
from dibs.core.problems import Problem
from dibs.git.home import Home
from dibs.model.board import Patch
from dibs.model.card import FullCard
from dibs.vault import ids, obsidian, titles
from dibs.vault.dialect import Dialect
from dibs.vault.layout import ROOT_PROJECT, VaultTree, join, project_name
from dibs.vault.notes import not_found
from dibs.vault.project import Project

if TYPE_CHECKING:
    from dibs.model.records import RecordKind
    from dibs.vault import check, records
else:
    check = Later("dibs.vault.check")
    records = Later("dibs.vault.records")

__all__ = ["Project", "Vault"]

_TICKETS, _VAULT_TICKETS = "tickets", "vault:tickets"
_SHOWN_NAMES = 20


class Vault:
    """`settings` is the `[vault]` table. With `memo`, parsed notes are kept until they change.

    `skip` has the real paths of folders that hold other records, such as the tickets.
    """

    def __init__(
        self,
        folder: str,
        settings: Mapping[str, Any],
        *,
        memo: bool = False,
        beside_tickets: bool = False,
        skip: Sequence[str] = (),
    ) -> None:
        if "\0" in folder or not os.path.isdir(folder):
            if "\0" not in folder and os.path.lexists(folder):
                raise InvalidInputError(f"the vault {folder} is not a folder", "name its folder")
            raise NotFoundError(
                f"the vault {folder} is not there",
                f"check the path, or start a vault: mkdir -p {shell_word(folder)}",
            )
        self.root = os.path.realpath(folder)
        self.home = Home(self.root)
        self.settings = settings
        dialect = Dialect(settings, obsidian.tasknotes_settings(self.root))
        self.layout = VaultTree(self.root, settings.get("exclude"), skip, dialect)
        self._memo = memo
        self._beside_tickets = beside_tickets
        self._opened: dict[tuple[str, str], Project] = {}

    def projects(self) -> list[Project]:
        """Every project by name, the root's first and the archived ones too."""
        folders = self.layout.project_folders()
        named: dict[str, Project] = {}
        # `a/b` and a folder called `a:b` want the same name: the second one gets a number.
        for folder in sorted(folders, key=lambda folder: (":" in folder, folder)):
            name = wanted = self._name_of(folder)
            count = 1
            while ids.composed(name) in named:
                count += 1
                name = f"{wanted}~{count}"
            named[ids.composed(name)] = self._open(name, folder)
        self._opened = {(project.name, project.folder): project for project in named.values()}
        return sorted(named.values(), key=lambda p: (p.folder.casefold().split("/"), p.folder))

    def project(self, name: str) -> Project:
        projects = self.projects()
        if found := _named(projects, name):
            return found
        names = [project.name for project in projects]
        nearest = next((n for n in names if ids.caseless(n) == ids.caseless(name)), None)
        nearest = nearest or did_you_mean(name[:200], names)
        if nearest:
            hint = f"did you mean {shell_word(nearest)}?"
        elif names and len(names) <= _SHOWN_NAMES:
            hint = f"use one of: {', '.join(names)}"
        else:
            hint = f"see the projects: dibs projects --vault {shell_word(self.root)}"
        raise NotFoundError(f"the vault has no project {name!r:.200}", hint)

    def new_project(self, name: str) -> Project:
        """The project of this name, whose folder appears with its first task if it is new."""
        if found := _named(self.projects(), name):
            return found
        parts = {ROOT_PROJECT: [], _VAULT_TICKETS: [_TICKETS]}.get(name, name.split(":"))
        folder = ""
        for part in parts:
            ids.refuse_name("project name", name, _folder_fault(part))
            folder = join(folder, self._spelling_on_disk(folder, part))
        if not self.layout.admits_folder(folder):
            ids.refuse_name("project name", name, "names a folder that is skipped or excluded")
        return self._open(self._name_of(folder), folder)

    def project_of_title(self, title: str) -> Project:
        """Where the one task with this title is, once no task has been found with it as its id."""
        found = [(project, note) for project in self.projects() for note in project.titled(title)]
        if not titles.only_one([note for _, note in found]):
            raise self.not_found(title)
        return found[0][0]

    def not_found(self, card_id: str) -> NotFoundError:
        """The error for an id that no project has."""
        folders = (project.notes for project in self.projects())
        hint = f"look for it: dibs search --vault {shell_word(self.root)} WORDS"
        return not_found("the vault", card_id, folders, hint)

    def move_task(
        self,
        project: Project | str,
        card_id: str,
        to_project: Project | str,
        patch: Patch,
        if_version: str | None = None,
    ) -> FullCard:
        """Move a task and its attachments to another project, and apply `patch` to it."""
        source = self.project(project) if isinstance(project, str) else project
        target = self.project(to_project) if isinstance(to_project, str) else to_project
        return source.move_task(card_id, target, patch, if_version)

    def check(self) -> list[Problem]:
        return check.check_vault(self.layout, self.projects())

    def records(self) -> "RecordKind":
        return records.TaskRecords(self.layout, self.home, self.settings)

    def _name_of(self, folder: str) -> str:
        if folder == _TICKETS and self._beside_tickets:
            return _VAULT_TICKETS
        return os.fsencode(project_name(folder)).decode(errors="replace")

    def _open(self, name: str, folder: str) -> Project:
        return self._opened.get((name, folder)) or Project(
            name, folder, self.layout, self.home, self.settings, memo=self._memo
        )

    def _spelling_on_disk(self, parent: str, part: str) -> str:
        """`part` as the folder that is already there spells it. Refuses a near miss."""
        names = files.names_in(self.layout.absolute(parent))
        alike = [name for name in names if ids.caseless(name) == ids.caseless(part)]
        if not alike:
            return part
        name = next((name for name in alike if ids.composed(name) == ids.composed(part)), None)
        if name is None:
            raise InvalidInputError(
                f"{part!r} differs only in case from {join(parent, alike[0])}",
                f"use that one: -p {shell_word(project_name(join(parent, alike[0])))}",
            )
        path = self.layout.absolute(join(parent, name))
        if os.path.islink(path) or not os.path.isdir(path):
            ids.refuse_name("project name", part, "is taken by a file or a symlink")
        return name


def _named(projects: list[Project], name: str) -> Project | None:
    wanted = ids.composed(name)
    by_name = (p for p in projects if ids.composed(p.name) == wanted)
    by_folder = (p for p in projects if p.folder == _TICKETS and name in (_TICKETS, _VAULT_TICKETS))
    return next(by_name, None) or next(by_folder, None)


def _folder_fault(part: str) -> str | None:
    if "/" in part:
        return "holds a slash: a deeper folder's parts are joined by a colon, as in Work:Acme"
    if part != part.strip() or any(char < " " for char in part):
        return "holds a control character, or a space at one end"
    return ids.name_fault(part)
