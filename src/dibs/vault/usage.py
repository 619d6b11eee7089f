"""How a project writes what it says, learnt from its notes when a write needs to know."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from dibs.core.paths import TreePath
from dibs.formats.yaml.scalars import Raw
from dibs.vault import keys
from dibs.vault.dialect import Dialect
from dibs.vault.notes import Note
from dibs.vault.spellings import BEANS, BEANS_SEPARATOR, TK, Program
from dibs.vault.targets import Targets

Vote = TypeVar("Vote")

# So many notes show a habit as well as all of a large project's would.
_ENOUGH = 50


class Usage:
    """`notes` gives the project's notes that hold any of some words, or else all of them.

    `path` and `task_id` are those of the note that is being written.
    """

    def __init__(
        self,
        dialect: Dialect,
        notes: Callable[[Sequence[str]], Iterator[Note]] | None = None,
        targets: Targets | None = None,
        path: TreePath = "",
        task_id: str = "",
    ) -> None:
        self.dialect = dialect
        self.targets = targets
        self.path = path
        self.task_id = task_id
        self._notes = notes or (lambda _: iter(()))

    def key(self, values: Mapping[str, Any], name: str) -> str:
        """The key to write a field under: where the note has it, or else as its project would."""
        dialect = self.dialect
        if key := dialect.key_in(values, name) or dialect.chosen.get(name):
            return key
        usual, *others = dialect.spellings(name)
        # Jotter's older spellings are read, but no longer written.
        others = [key for key in others if key not in keys.BY_KEY]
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

    def shown_item(self, name: str) -> Raw:
        """An item of one of the project's lists of blockers, as an example for a new one."""
        tasks = (note.task for note in self._notes(self.dialect.spellings(name)) if note.task)
        items = (item for task in tasks for item in keys.items_of(name, task.raw(name)))
        return next((item for item in items if item and keys.usable_item(name, item)), None)

    @cached_property
    def blocked_by_others(self) -> list[str]:
        """The ids of the notes that have this one under `blocking`."""
        notes = self._notes(self.dialect.spellings("blocking"))
        return self.targets.blocked_by_others(notes).get(self.path, []) if self.targets else []

    def priority(self, level: str) -> str:
        """The project's word, or number, for one of our priorities."""
        tasks = (note.task for note in self._notes(self.dialect.spellings("priority")) if note.task)
        rated = ((t.priority, keys.only_item(t.raw("priority"))) for t in tasks if t.priority)
        seen = list(islice(rated, _ENOUGH))
        if level == "low" and (level, "3") in seen:  # 4 is lower still
            return "3"
        if word := _commonest(word for meant, word in seen if meant == level):
            return word
        numbered = _commonest(word.isdigit() for _, word in seen)
        own = self.program.priorities.get(level) or (TK.priorities[level] if numbered else level)
        return own if self.dialect.priority(own) == level else level

    @cached_property
    def program(self) -> Program:
        """The program that wrote most of the project's notes, as far as they show."""
        tasknotes = self.dialect.tasknotes
        sample = [(note, note.task) for note in islice(self._notes(()), _ENOUGH) if note.task]
        votes = [
            (sum(self.dialect.marks_tasknotes(task.values) for _, task in sample), tasknotes),
            (sum(not task.values.keys().isdisjoint(TK.marks) for _, task in sample), TK),
            (sum(bean_id_of(note) is not None for note, _ in sample), BEANS),
        ]
        count, program = max(votes, key=lambda vote: vote[0])
        if count:
            return program
        return tasknotes if self.dialect.tasknotes_settings and not sample else Program()


def bean_id_of(note: Note) -> str | None:
    """beans repeats the id from a file's name in a comment, on the second line."""
    bean, separator, _ = note.name.partition(BEANS_SEPARATOR)
    return bean if separator and note.text.startswith(f"---\n# {bean}\n") else None


def _commonest(votes: Iterable[Vote | None]) -> Vote | None:
    counts = Counter(islice((vote for vote in votes if vote is not None), _ENOUGH))
    return max(counts, key=counts.__getitem__, default=None)
