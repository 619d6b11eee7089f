"""Changing what a note waits on. An entry stays as it was typed, and a new one is like the rest."""

import posixpath
from collections.abc import Sequence
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.formats.yaml.editor import Editor
from dibs.formats.yaml.scalars import Raw
from dibs.vault import keys
from dibs.vault.keys import Reference
from dibs.vault.lists import as_written, change_list
from dibs.vault.spellings import BEANS, TK
from dibs.vault.targets import bean_id
from dibs.vault.usage import Usage

_NAME = "blocked_by"


class BlockerEdits:
    """Blockers are told apart by the note that they lead to, so `[[gate]]` is `Gate`."""

    def __init__(self, editor: Editor, usage: Usage) -> None:
        self._editor = editor
        self._usage = usage

    def replace(self, typed: Sequence[str]) -> None:
        wanted = list(dict.fromkeys(map(self._meant, typed)))
        self.add(typed)  # first, while the old entries still show how one is written
        for key in self._keys():
            self._drop(key, {self._meant(item) for item in self._items(key)} - set(wanted))
        for key in self._keys():
            items = self._items(key)
            if len(self._keys()) == 1 and items != (ordered := self._ordered(items, wanted)):
                odd = [i for i in self._all(key) if i and not keys.usable_item(_NAME, i)]
                self._editor.set(key, [as_written(item) for item in (*ordered, *odd)])

    def add(self, typed: Sequence[str]) -> None:
        editor, usage = self._editor, self._usage
        for text in typed:
            meant, is_link = self._meant(text), keys.reference(text).form != "id"
            held = [(k, i) for k in self._keys() for i in self._items(k) if self._meant(i) == meant]
            if held and (not is_link or any(keys.reference(i).form != "id" for _, i in held)):
                continue
            if meant == usage.path or (meant == text and text == usage.task_id):
                raise InvalidInputError(f"{usage.task_id} can't block itself", "name another task")
            if meant in map(self._meant, usage.blocked_by_others):
                continue
            key = usage.key(editor.values, _NAME)
            entry = self._entry(text, key)
            for holder, _ in held:
                self._drop(holder, {meant})
            if key == TK.keys[_NAME] and not editor.values.get(key):
                editor.set(key, [])  # tk reads this list from one line
            change_list(editor, _NAME, key, [entry], set())

    def remove(self, typed: Sequence[str]) -> None:
        for key in self._keys():
            self._drop(key, set(map(self._meant, typed)))

    def _entry(self, text: str, key: str) -> Any:
        usage, reference = self._usage, keys.reference(text)
        path = usage.targets and usage.targets.path_of(reference)
        if key == _NAME:
            is_bean = path and reference.form == "id" and usage.program is BEANS
            return bean_id(posixpath.basename(path)) if path and is_bean else text
        example = next(iter(self._items(key)), None) or usage.shown_item(_NAME)
        has_uid = isinstance(example, dict) if example else key != TK.keys[_NAME]
        is_linked = has_uid or (example and keys.reference(example).form != "id")
        if is_linked and reference.form == "id" and path and usage.targets:
            text = f"[[{usage.targets.resolver.shortest_link(path, usage.targets.folder)}]]"
        if not example and not usage.is_tasknotes():
            return text
        return {"uid": text, "reltype": "FINISHTOSTART"} if has_uid else text

    def _meant(self, item: Raw) -> str:
        """The path of the note that an entry names, or else its text."""
        reference: Reference = keys.reference(item)
        targets = self._usage.targets
        return (targets and targets.path_of(reference)) or reference.target

    def _ordered(self, items: list[Raw], wanted: list[str]) -> list[Raw]:
        return sorted(items, key=lambda item: wanted.index(self._meant(item)))

    def _drop(self, key: str, unwanted: set[str]) -> None:
        doomed = (item for item in self._items(key) if self._meant(item) in unwanted)
        change_list(self._editor, _NAME, key, [], {keys.identity(_NAME, item) for item in doomed})

    def _keys(self) -> list[str]:
        return [key for key in self._usage.dialect.spellings(_NAME) if key in self._editor.values]

    def _all(self, key: str) -> list[Raw]:
        return keys.items_of(_NAME, self._editor.values.get(key))

    def _items(self, key: str) -> list[Raw]:
        return [item for item in self._all(key) if keys.usable_item(_NAME, item)]
