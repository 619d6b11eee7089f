"""Shell completion of ids."""

import click
from click.shell_completion import CompletionItem

import dibs
from dibs.cli.options import PLACE_OPTIONS
from dibs.cli.output import safe_line
from dibs.core.errors import DibsError
from dibs.workspace.api import stores_of


def card_ids(ctx: click.Context, _: click.Parameter | None, typed: str) -> list[CompletionItem]:
    places = {name: value for name in PLACE_OPTIONS if (value := ctx.params.get(name))}
    try:
        stores, project = stores_of(
            dibs.open(ctx.find_root().params.get("folder") or ".", **places)
        )
        cards = [card for board in stores.boards(project) for card in board.scan()]
    except DibsError:
        return []
    # A shell only adds to what was typed, so a bare start gets the bare id.
    prefix = "T-" if typed[:1].isdigit() else ""
    return [
        CompletionItem(card_id, help=safe_line(card.title))
        for card in cards
        if (card_id := card.id.removeprefix(prefix)).isprintable()
        and card_id.casefold().startswith(typed.casefold())
    ]
