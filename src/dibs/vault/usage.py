"""How a project writes what it says, learnt from its notes when a write needs to know."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from dibs.vault import keys
from dibs.vault.dialect import Dialect
from dibs.vault.layout import stem_of
from dibs.vault.notes import Note
from dibs.vault.spellings import BEANS, BEANS_SEPARATOR, TK, Program

Vote = TypeVar("Vote")

# So many notes show a habit as well as all of a large project's would.
_ENOUGH = 50


class Usage:
    """`notes` gives the project's notes that hold any of some words, or else all of them."""

    def __init__(
        self, dialect: Dialect, notes: Callable[[Sequence[str]], Iterator[Note]] | None = None
    ) -> None:
        self.dialect = dialect
        self._notes = notes or (lambda _: iter(()))

    def key(self, values: Mapping[str, Any], name: str) -> str:
        """The key to write a field under: where the note has it, or else as its project would."""
        dialect = self.dialect
        if key := dialect.key_in(values, name) or dialect.chosen.get(name):
            return key
        usual, *others = dialect.spellings(name)
        # Jotter's older spellings are read, but no longer written.
        others = [key for key in others if key not in keys.KNOWN_KEYS]
        if not others:
            return usual
        key = self.shown_key(name) or self.program.keys.get(name)
        return key if key and key in others else usual

    def is_tasknotes(self) -> bool:
        return self.program is self.dialect.tasknotes

    def shown_key(self, name: str) -> str | None:
        """The key under which most of the project's notes have a field, if any has it."""
        tasks = (note.task for note in self._notes(self.dialect.spellings(name)) if note.task)
        return _commonest(task.key(name) for task in tasks if not task.has_unusable(name))

    @cached_property
    def program(self) -> Program:
        """The program that wrote most of the project's notes, as far as they show."""
        programs = (self.dialect.tasknotes, TK, BEANS, Program())

        def writer(note: Note) -> int | None:
            if not note.task:
                return None
            bean, separator, _ = stem_of(note.name).partition(BEANS_SEPARATOR)
            if separator and f"\n# {bean}\n" in note.text[: len(bean) + 8]:
                return programs.index(BEANS)
            values = note.task.values
            if "position" in values and values.get("type") == "task" and "created_at" in values:
                return -1  # Jotter's, or our own
            marked = (n for n, each in enumerate(programs) if values.keys() & set(each.marks))
            return next(marked, None)

        found = _commonest(map(writer, islice(self._notes(()), _ENOUGH)))
        return programs[-1 if found is None else found]


def _commonest(votes: Iterable[Vote | None]) -> Vote | None:
    counts = Counter(islice((vote for vote in votes if vote is not None), _ENOUGH))
    return max(counts, key=counts.__getitem__, default=None)
