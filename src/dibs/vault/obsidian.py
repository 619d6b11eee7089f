"""What Obsidian's settings, and its plugins', say about a vault. A broken file says nothing."""

import os
from typing import TYPE_CHECKING, Any

from dibs.core import files
from dibs.core.errors import FileError
from dibs.core.later import Later
from dibs.core.paths import DiskPath, confined, upwards

if TYPE_CHECKING:
    import json
else:
    json = Later("json")

TASKNOTES_SETTINGS = ".obsidian/plugins/tasknotes/data.json"
_TEMPLATE_SETTINGS = {
    ".obsidian/templates.json": "folder",
    ".obsidian/plugins/templater-obsidian/data.json": "templates_folder",
}


def template_folders(root: DiskPath) -> list[str]:
    named = (_settings(root, path).get(key) for path, key in _TEMPLATE_SETTINGS.items())
    return [folder.strip("/") for folder in named if isinstance(folder, str)]


def tasknotes_settings(root: DiskPath) -> dict[str, Any]:
    """`root` may also be a folder inside Obsidian's vault, such as the one with the tasks."""
    tops = (top for top in upwards(root) if os.path.isdir(os.path.join(top, ".obsidian")))
    return _settings(next(tops, root), TASKNOTES_SETTINGS)


def read_quietly(path: DiskPath, root: DiskPath) -> bytes:
    try:
        return files.read(confined(path, root)) if os.path.exists(path) else b""
    except (FileError, FileNotFoundError):
        return b""


def _settings(root: DiskPath, path: str) -> dict[str, Any]:
    try:
        data = read_quietly(os.path.join(root, path), root)
        values = json.loads(data) if data else {}
    except (ValueError, RecursionError):
        return {}
    return values if isinstance(values, dict) else {}
