"""Backlog.md's manual order, as the order of the tickets in their columns."""

import math
from collections.abc import Mapping

from dibs.core import files
from dibs.core.text import decode, encode_like
from dibs.importers.backlog.fields import column_of_task
from dibs.importers.backlog.tasks import Backlog, BacklogTask, as_text
from dibs.tickets.board import TicketBoard
from dibs.tickets.folder import ORDER_FILE
from dibs.tickets.order import render_order
from dibs.tickets.scanning import read_order


def keep_order(backlog: Backlog, ids: Mapping[str, str], board: TicketBoard) -> None:
    """List the tickets that have no place yet, after those that have. `ids` are by task's path."""
    ranked = [task for task in backlog.tasks if task.path in ids and _ordinal(task) < math.inf]
    if not ranked:
        return
    with board.home.lock():
        data, order = read_order(board.folder)
        placed = {ticket_id for column in order.values() for ticket_id in column}
        new = [task for task in sorted(ranked, key=_ordinal) if ids[task.path] not in placed]
        for task in new:
            order[column_of_task(task, backlog, board.folder.scheme)].append(ids[task.path])
        if new:
            text = render_order(decode(data or b"", ORDER_FILE), order, board.folder.scheme)
            path = board.folder.absolute(ORDER_FILE)
            files.replace(path, encode_like(data or b"", text), seen=data)


def _ordinal(task: BacklogTask) -> float:
    try:
        return float(as_text(task.values.get("ordinal")))
    except ValueError:
        return math.inf
