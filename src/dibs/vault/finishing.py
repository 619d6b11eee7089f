"""What closing a task comes to: a repeating one that was done moves on, and stays open."""

from collections.abc import Sequence

from dibs.core.errors import FileError, shell_word
from dibs.core.problems import Problem
from dibs.model.board import Patch
from dibs.model.columns import CLOSED, Column, column_for
from dibs.model.fields import DUPLICATE_OF, POSITION, RESOLUTION, field_named
from dibs.model.ties import planning_field
from dibs.vault.note_edit import NoteEdit
from dibs.vault.repeating import Series
from dibs.vault.statuses import stands_for


def apply(draft: NoteEdit, patch: Patch, columns: Sequence[Column], where: str) -> None:
    """Make a checked patch's edits. The status comes last: the rest may give a rule or a day.

    `where` has the options that lead to its project, for hints.
    """
    # A place in the new column means nothing to a task that stays in its old one.
    place = {key: value for key, value in patch.fields.items() if field_named(key) is POSITION}
    rest = {key: value for key, value in patch.fields.items() if key not in place}
    draft.apply(patch._replace(status=None, fields=rest))
    with draft.editing() as editor:
        series = Series(editor, draft.usage)
        if patch.repeat is not None:
            series.set_rule(patch.repeat)
        old = draft.note.readable().status
        was, column = (column_for(columns, status) for status in (old, patch.status or old))
        if column.stage == CLOSED and was.stage != CLOSED and not patch.end_series:
            _close(draft, series, where, was_done=_means_done(patch, column))
    if not draft.next_date:
        draft.apply(Patch(status=patch.status, fields=place))


def _close(draft: NoteEdit, series: Series, where: str, *, was_done: bool) -> None:
    note = draft.note
    named = f"{shell_word(note.id)} {where}"

    def warn(cause: str, hint: str) -> None:
        message = f"{note.id} will not come back: {cause}"
        draft.warnings.append(Problem("series-ended", "warning", note.path, None, message, hint))

    again = f"dibs edit {named} --repeat RULE"
    if not series.has_rule():
        if note.readable().has_unusable("repeat"):
            warn("its repeat can't be read", f"reopen it, and give it a rule: {again}")
    elif not was_done:
        warn("it was closed without being done", f"to go on: dibs reopen {named}")
    else:
        try:
            following = series.move_on()
        except ValueError as error:
            hint = f"mend it with {again}, or stop it: dibs close {named} --end-series"
            cause = f"can't move on to its next day, since its rule {error}"
            raise FileError(note.path, cause, hint, code="invalid-value") from None
        if following:
            draft.next_date = following.isoformat()
        else:
            warn("its rule has run out", f"to go on, reopen it and give it another: {again}")


def _means_done(patch: Patch, column: Column) -> bool:
    """Cancelling or archiving a task is closing it too, but says that it isn't wanted again."""
    given = (planning_field(key) for key, value in patch.fields.items() if value)
    if any(field is RESOLUTION or field is DUPLICATE_OF for field in given):
        return False
    return stands_for(column, CLOSED)
