"""`dibs serve`."""

import gc
import webbrowser
from typing import TYPE_CHECKING, Any

import click

from dibs.cli.options import examples, json_option, place_options, start_folder
from dibs.cli.output import Output
from dibs.core.later import Later
from dibs.workspace.stores import Stores

if TYPE_CHECKING:
    from dibs.web import server as web
else:
    web = Later("dibs.web.server")

# Cards are many and long-lived, so collecting as often as usual would slow every first reading.
_ALLOCATIONS_BETWEEN_COLLECTIONS = 200_000


@click.command(epilog=examples("dibs serve", "dibs serve --vault ~/notes --port 8000 --no-open"))
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="0 takes any free port.")
@click.option("--host", default="127.0.0.1", metavar="ADDRESS", help="Any other needs a token.")
@click.option("--no-open", is_flag=True, help="Don't open a browser.")
@place_options
@click.option("-p", "--project", metavar="NAME", help="Open this project first.")
@json_option
def serve(
    port: int | None, host: str, no_open: bool, project: str | None, as_json: bool, **places: Any
) -> None:
    """Open a live board in the browser, with a REST API."""
    server = web.Server(Stores(start_folder(), memo=True, **places), project, host, port)
    lines = [f"The board is at {server.link}"]
    if server.token:
        lines.append(f"Scripts must send this header: Authorization: Bearer {server.token}")
    Output(as_json).result({"url": server.url, "token": server.token}, [*lines, "Ctrl+C stops it."])
    server.run_until_stopped(None if no_open else webbrowser.open, collect_seldom)


def collect_seldom() -> None:
    """Commands that run for long make garbage, and `main` has turned the collector off.

    What has been made so far is never searched for cycles.
    """
    gc.freeze()
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    gc.enable()
