"""`dibs site`."""

import sys
import time
from typing import TYPE_CHECKING, Any

import click

from dibs.cli.options import examples, json_option, place_options, start_folder
from dibs.cli.output import Output
from dibs.cli.serve import collect_seldom
from dibs.core.later import Later
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.web import site as web
else:
    web = Later("dibs.web.site")


@click.command(epilog=examples("dibs site _site", "dibs site public --skip-missing"))
@click.argument("folder", metavar="OUT")
@click.option("--skip-missing", is_flag=True, help="Only warn of a register that can't be read.")
@place_options
@json_option
def site(folder: str, skip_missing: bool, as_json: bool, **places: Any) -> None:
    """Write the board, cards and RFDs as a static site."""
    build_site = web.build_site  # loaded first, so that the collector passes over it
    collect_seldom()
    stores, out = Stores(start_folder(), **places), Output(as_json)
    built = build_site(stores, folder, skip_missing=skip_missing, progress=_Progress().show)
    out.problems(built.warnings)
    summary = f"Wrote {built.pages:,} pages to {built.path}"
    out.result({"path": built.path, "pages": built.pages}, [summary])


class _Progress:
    """One line that counts up on a terminal; in a log, a line for each thousand files."""

    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty()
        self._shown_at = 0.0

    def show(self, done: int, total: int) -> None:
        line = f"Writing files: {done:,} of {total:,}"
        if not self._on_terminal:
            if done % 1000 == 0:
                click.echo(line, err=True)
        elif done == total:
            click.echo("\r" + " " * len(line) + "\r", nl=False, err=True)
        elif time.monotonic() > self._shown_at + 0.1:
            self._shown_at = time.monotonic()
            click.echo("\r" + line, nl=False, err=True)
