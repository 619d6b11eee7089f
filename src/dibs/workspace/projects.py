"""What only a vault's projects have: settings, columns of their own, and attachments."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from dibs.core.errors import DuplicateIdError, InvalidInputError
from dibs.model.board import Board
from dibs.model.card import FullCard
from dibs.vault.manifest import Bucket, Manifest
from dibs.vault.project import Project
from dibs.workspace.stores import Stores


class Projects:
    """Acts on the chosen project. In `values`, a key that is left out stays, and None clears."""

    def __init__(self, stores: Stores, project: str | None) -> None:
        self._stores = stores
        self._project = project

    def create(self, title: str, values: Mapping[str, Any], id: str | None = None) -> str:
        """Make a project, and return its name. `values` are as for `update`."""
        vault = self._stores.vault
        if vault is None:
            hint = "name a folder of notes: --vault DIR"
            raise InvalidInputError("only a vault can have more projects", hint)
        name = id or "-".join(re.findall(r"[^\W_]+", title.lower())) or "project"
        if name in [board.name for board in self._stores.all_boards()]:
            raise DuplicateIdError(f"there is already a project {name}", "choose another `id`")
        project = vault.new_project(name)
        project.create_manifest({**values, "title": title})
        return project.name

    def update(self, values: Mapping[str, Any]) -> Manifest:
        """Set any of `title`, `description`, `done_clean_period` and `archived`."""
        return self._chosen("settings to change").update_manifest(values)

    def delete(self) -> None:
        """Remove a project that has no tasks."""
        self._chosen("settings to change").delete_project()

    def add_column(self, values: Mapping[str, Any]) -> Bucket:
        return self._chosen("columns to change").add_bucket(values)

    def update_column(self, name: str, values: Mapping[str, Any]) -> Bucket:
        return self._chosen("columns to change").update_bucket(name, values)

    def delete_column(self, name: str) -> None:
        """Remove a column that is empty."""
        self._chosen("columns to change").delete_bucket(name)

    def attachment(self, id: str, name: str) -> bytes:
        return self._chosen("attachments").read_attachment(id, name)

    def attach(self, id: str, name: str, data: bytes) -> FullCard:
        """Store a file with a task, in place of any that has its name."""
        return self._chosen("attachments").save_attachment(id, name, data)

    def detach(self, id: str, name: str) -> FullCard:
        return self._chosen("attachments").delete_attachment(id, name)

    def _chosen(self, wanted: str) -> Project:
        board = self._stores.board_for_new(self._project)
        if self._stores.vault is None or "projects" not in board.supports:
            hint = "use a project of a vault: --vault DIR"
            raise InvalidInputError(f"the ticket folder has no {wanted}", hint)
        return self._stores.vault.project(board.name)


def manifests(stores: Stores, boards: Iterable[Board]) -> dict[str, Manifest]:
    """The settings of those of `boards` that are a vault's projects, by name."""
    names = {board.name for board in boards if "projects" in board.supports}
    projects = stores.vault.projects() if names and stores.vault else []
    return {project.name: project.manifest() for project in projects if project.name in names}
