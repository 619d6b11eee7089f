"""How one vault's notes are read: the usual words, and what its settings add to them."""

from collections.abc import Mapping
from typing import Any

from dibs.formats.yaml.scalars import Raw
from dibs.model.fields import Field
from dibs.vault import keys
from dibs.vault.spellings import BORROWED_KEYS, TASKNOTES, TASKNOTES_FIELDS


class Dialect:
    """`settings` is the `[vault]` table, and `tasknotes_settings` what that plugin has saved."""

    def __init__(
        self, settings: Mapping[str, Any] = {}, tasknotes_settings: Mapping[str, Any] = {}
    ) -> None:
        self.tasknotes_settings = tasknotes_settings
        #: The key that the settings give a field, by the field's name.
        self.chosen = _mapped_keys(tasknotes_settings)
        self.tasknotes = TASKNOTES
        self._spellings = {name: self._keys_of(name) for name in (*keys.BY_NAME, *BORROWED_KEYS)}
        #: The name of the field that each key holds.
        self.names = {key: name for name, own in self._spellings.items() for key in own}
        #: The keys that count only if the note has no value under an earlier one.
        self.outranked = {key for own in self._spellings.values() for key in own[1:]}
        self.fields: dict[str, Field] = {
            key: keys.BY_NAME[name] for key, name in self.names.items() if name in keys.BY_NAME
        }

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
        own = keys.spellings(name) if name in keys.BY_NAME else ()
        if name in self.chosen:
            usual = (self.chosen[name], *own)
        else:
            usual = (*own, *BORROWED_KEYS.get(name, ()))
        taken = {key for other, key in self.chosen.items() if other != name}
        return tuple(key for key in dict.fromkeys(usual) if key not in taken)


def _mapped_keys(tasknotes_settings: Mapping[str, Any]) -> dict[str, str]:
    """The keys that were renamed in TaskNotes."""
    mapping = tasknotes_settings.get("fieldMapping")
    named = mapping.items() if isinstance(mapping, dict) else ()
    return {
        TASKNOTES_FIELDS[name]: key
        for name, key in named
        if name in TASKNOTES_FIELDS and isinstance(key, str) and key not in ("", name)
        if key not in BORROWED_KEYS.get(TASKNOTES_FIELDS[name], ())
    }


USUAL = Dialect()
