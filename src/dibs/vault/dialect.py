"""How one vault's notes are read: the usual words, and what its settings add to them."""

from collections.abc import Mapping
from typing import Any

from dibs.core.errors import InvalidInputError
from dibs.core.text import fold
from dibs.formats.yaml.scalars import Raw
from dibs.model.columns import find_column, plain_word, staged, usual_column
from dibs.model.fields import PLANNING_FIELDS, PRIORITY, Field
from dibs.vault import keys, tasknotes
from dibs.vault.spellings import BORROWED_KEYS, PRIORITY_WORDS


class Dialect:
    """`settings` is the `[vault]` table, and `tasknotes_settings` what that plugin has saved."""

    def __init__(
        self, settings: Mapping[str, Any] = {}, tasknotes_settings: Mapping[str, Any] = {}
    ) -> None:
        self.tasknotes_settings = tasknotes_settings
        #: The key that the settings give a field, by the field's name.
        self.chosen = tasknotes.renamed_keys(tasknotes_settings)
        self.chosen |= _chosen_keys(settings.get("keys", {}))
        self.tasknotes = tasknotes.program(tasknotes_settings)
        #: The statuses of `[vault.stages]`, and those with TaskNotes' as well.
        self.stated = [
            staged(usual_column(word), stage) for word, stage in settings.get("stages", {}).items()
        ]
        theirs = tasknotes.columns(tasknotes_settings)
        self.columns = [*self.stated, *(c for c in theirs if not find_column(self.stated, c.name))]
        self._priorities = {
            **PRIORITY_WORDS,
            **{w.lower(): level for w, level in tasknotes.priorities(tasknotes_settings).items()},
        }
        self._spellings = {
            name: self._keys_of(name) for name in (*keys.BY_NAME, *BORROWED_KEYS, *self.chosen)
        }
        #: The name of the field that each key holds.
        self.names = {key: name for name, own in self._spellings.items() for key in own}
        #: The keys that count only if the note has no value under an earlier one.
        self.outranked = {key for own in self._spellings.values() for key in own[1:]}
        priority = PRIORITY._replace(type=PRIORITY.type._replace(read=self.priority))
        self.by_name = {**keys.BY_NAME, PRIORITY.name: priority}
        #: The field that each key holds.
        self.fields: dict[str, Field] = {
            key: self.by_name[name] for key, name in self.names.items() if name in self.by_name
        }

    def priority(self, raw: Raw) -> str | None:
        word = keys.only_item(raw).lower()
        if word not in self._priorities and (word := plain_word(word)) not in self._priorities:
            raise ValueError(raw)
        return self._priorities[word]

    def marks_tasknotes(self, values: Mapping[str, Raw]) -> bool:
        """Whether one note's keys show that TaskNotes looks after it."""
        return self._has_task_mark(values) or not values.keys().isdisjoint(self.tasknotes.marks)

    def is_titled_by_name(self, values: Mapping[str, Raw]) -> bool:
        """TaskNotes keeps a title in the file's name, so a heading is only part of the text."""
        settings = self.tasknotes_settings
        is_on = bool(settings and settings.get("storeTitleInFilename", True))
        return is_on and self._has_task_mark(values)

    def _has_task_mark(self, values: Mapping[str, Raw]) -> bool:
        tags = (keys.usable_item("tags", tag) for tag in keys.items_of("tags", values.get("tags")))
        has_tag = self.tasknotes.tag is not None and self.tasknotes.tag.lower() in tags
        marker = self.tasknotes.marker
        has_marker = marker is not None and marker[1] in keys.items_of("", values.get(marker[0]))
        return has_tag or has_marker

    def spellings(self, name: str) -> tuple[str, ...]:
        """The keys that a field may stand under. Of two in one note, the earlier counts."""
        return self._spellings.get(name) or keys.spellings(name)

    def key_in(self, values: Mapping[str, Any], name: str) -> str | None:
        """The key under which a note has a field, if it has it."""
        present = [key for key in self.spellings(name) if key in values]
        return next((key for key in present if values[key]), present[0] if present else None)

    def raw(self, values: Mapping[str, Raw], name: str) -> Raw:
        """What a note has for a field, as typed."""
        return next(filter(None, map(values.get, self.spellings(name))), None)

    def _keys_of(self, name: str) -> tuple[str, ...]:
        own = keys.spellings(name)
        if name in self.chosen:
            usual = (self.chosen[name], *own)
        else:
            usual = (*own, *BORROWED_KEYS.get(name, ()))
        taken = {key for other, key in self.chosen.items() if other != name}
        # A field whose only key was given to another still needs one.
        return tuple(key for key in dict.fromkeys(usual) if key not in taken) or (f"task_{name}",)


def _chosen_keys(table: Mapping[str, str]) -> dict[str, str]:
    """`[vault.keys]`, by the fields' own names."""
    names = {*keys.BY_NAME, *BORROWED_KEYS, *(field.name for field in PLANNING_FIELDS)} - {"id"}
    by_word = {
        **{fold(key): name for name in names for key in BORROWED_KEYS.get(name, ())},
        **{fold(name): name for name in names},
    }
    chosen: dict[str, str] = {}
    for word, key in table.items():
        if (name := by_word.get(fold(word))) is None:
            hint = f"use one of: {', '.join(sorted(names))}"
            if fold(key) in by_word:
                hint = f'write it the other way round: {by_word[fold(key)]} = "{word}"'
            raise InvalidInputError(f"[vault.keys] has {word!r}, which is not a field", hint)
        if key in ("id", *chosen.values()):
            raise InvalidInputError(
                f"[vault.keys] gives {name} the key {key!r}, which holds another field",
                "give each field a key of its own",
            )
        chosen[name] = key
    return chosen


USUAL = Dialect()
