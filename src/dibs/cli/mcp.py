"""`dibs mcp`."""

import gc
import signal
from typing import TYPE_CHECKING, Any

import click

from dibs.cli.options import examples, place_options, start_folder
from dibs.core.later import Later
from dibs.mcp.worktrees import Worktrees

if TYPE_CHECKING:
    from dibs.mcp import server
else:
    server = Later("dibs.mcp.server")


@click.command(epilog=examples("dibs mcp", "dibs -C ~/src/app mcp --vault notes"))
@place_options
@click.option("-p", "--project", metavar="NAME", help="Use this project unless a call names one.")
@click.option("--json", is_flag=True, expose_value=False, help="No effect: all output is JSON.")
def mcp(**places: Any) -> None:
    """Serve coding agents over MCP, on stdin and stdout."""
    is_chosen = bool(click.get_current_context().find_root().params.get("folder"))
    worktrees = Worktrees(start_folder(), is_chosen=is_chosen, **places)
    # The SDK takes a second to load, so wrong options are refused before it.
    serve = server.serve
    # A server lives long enough to need the collector, which can pass over all that is imported.
    gc.freeze()
    gc.enable()
    # The SDK can't interrupt its read of stdin, and no write is harmed by a sudden end.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    serve(worktrees)
