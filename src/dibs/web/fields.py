"""What the API and the pages do with each declared field.

Only the exceptions are named here. Any other field can be set, filtered by, edited and seen.
"""

from collections.abc import Sequence

from dibs.model import fields
from dibs.model.board import Board
from dibs.model.fields import FIELDS, Field

#: dibs itself writes these.
READ_ONLY = (fields.DATE, fields.PROMOTED_TO, fields.GITHUB, fields.CREATED, fields.UPDATED)
SETTABLE = tuple(field for field in FIELDS if field not in READ_ONLY)

_RULES = (fields.REPEAT, fields.RECURRENCE)
_NOT_TYPED = (*READ_ONLY, fields.STATUS, fields.POSITION, fields.ATTACHMENTS, *_RULES)
_NOT_FOR_LANES = (*_NOT_TYPED, fields.BLOCKED_BY, fields.REMINDERS)
#: Those by which a board can be filtered and put in lanes, beside the status.
LANE_FIELDS = sorted((f for f in FIELDS if f not in _NOT_FOR_LANES), key=lambda f: not f.listed)


def fields_of(board: Board) -> list[Field]:
    """As they are declared, since a store may have copies with readers of its own."""
    names = {field.name for field in board.fields}
    return [field for field in FIELDS if field.name in names]


def choices(board: Board, field: Field) -> Sequence[str]:
    return board.kinds if field is fields.KIND else field.type.choices


def picked_fields(board: Board) -> list[Field]:
    """Those whose value is chosen from a list."""
    return [field for field in fields_of(board) if choices(board, field) and not field.many]


def typed_fields(board: Board) -> list[Field]:
    """Those that the edit form has a box for, the everyday ones first."""
    picked = picked_fields(board)
    typed = [field for field in fields_of(board) if field not in _NOT_TYPED and field not in picked]
    return sorted(typed, key=lambda field: (field is not fields.TAGS, not field.listed))
