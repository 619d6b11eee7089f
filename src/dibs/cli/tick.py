"""`dibs tick`."""

import click

from dibs import Workspace
from dibs.cli.options import board_options, examples, id_argument
from dibs.cli.output import Output
from dibs.cli.plain import box_line


@click.command(epilog=examples("dibs tick T-02wt0kx 1 3", "dibs tick T-02wt0kx 3 --undo"))
@id_argument
@click.argument("numbers", nargs=-1, required=True, type=int, metavar="N...")
@click.option("--undo", is_flag=True, help="Clear the boxes instead.")
@board_options
def tick(workspace: Workspace, out: Output, id: str, numbers: tuple[int, ...], undo: bool) -> None:
    """Tick boxes of a card's checklist, by the numbers that `show` gives."""
    card = workspace.tick(id, *numbers, undo=undo)
    out.changed(card, f"has {card.checklist.done} of {card.checklist.total} done")
    if not out.as_json:
        out.lines(f"  {box_line(box)}" for box in card.boxes if box.n in numbers)
