"""Finding a task by its exact title or beans' id for it, where no task has that text as its id."""

from dibs.core.errors import FileError, InvalidInputError
from dibs.vault.ids import composed
from dibs.vault.notes import Note, NoteFolder
from dibs.vault.usage import bean_id_of


def notes_titled(folder: NoteFolder, title: str) -> list[Note]:
    wanted = composed(title)
    try:
        return [
            n
            for n in folder.read_all()
            if n.task and wanted in (composed(n.task.title), bean_id_of(n))
        ]
    except FileError:  # a list names that folder
        return []


def only_one(notes: list[Note]) -> list[Note]:
    """These notes, unless there are several to choose from."""
    if notes[1:]:
        message = f"{len(notes)} tasks have the title {notes[0].readable().title!r:.200}"
        choices = sorted(f"{note.id}  {note.path}" for note in notes)
        raise InvalidInputError(message, "give the id of the one that you mean", choices)
    return notes
