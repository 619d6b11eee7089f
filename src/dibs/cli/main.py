"""The `dibs` command: finds the subcommand, and turns errors into messages and exit codes."""

import gc
import io
import sys

import click

from dibs.cli.group import LazyGroup, repeated_options
from dibs.cli.options import complete_id
from dibs.cli.output import Output, complain
from dibs.core.errors import DibsError

SECTIONS = {
    "Cards": {
        "add": "add",
        "list": "listing",
        "search": "listing",
        "show": "show",
        "edit": "edit",
        "start": "move",
        "close": "move",
        "reopen": "move",
        "move": "move",
        "tick": "tick",
        "comment": "comment",
        "delete": "delete",
        "agenda": "agenda",
        "board": "board",
        "graph": "graph",
        "projects": "board",
    },
    "Parallel work": {
        "status": "team",
        "log": "team",
        "next": "claims",
        "claims": "claims",
        "check": "check",
        "refresh": "repair",
        "init": "driver",
        "merge-driver": "driver",
    },
    "RFDs": {"rfd": "rfd", "promote": "promote"},
    "Web and agents": {"serve": "serve", "site": "site", "mcp": "mcp", "prime": "prime"},
    "Moving in": {"import": "imports", "migrate": "repair"},
}


class Commands(LazyGroup):
    def shows(self, word: str) -> bool:
        return not word.startswith("-")

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        for flag, times in () if ctx.resilient_parsing else repeated_options(self, args):
            message = f"{flag} is given {times} times, and only the last counts"
            Output(as_json=False).warn(message, "give it once")
        return super().parse_args(ctx, args)

    def shell_complete(
        self, ctx: click.Context, incomplete: str
    ) -> "list[click.shell_completion.CompletionItem]":
        ids = complete_id(ctx, None, incomplete) if incomplete[:2].upper() == "T-" else []
        return super().shell_complete(ctx, incomplete) + ids


@click.group(
    cls=Commands,
    package="dibs.cli",
    sections=SECTIONS,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog='\b\nExamples:\n  dibs add bug "Export stalls on an empty sheet"\n  dibs T-02wt0kx',
)
@click.option("-C", "folder", metavar="DIR", help="Run as if started in DIR.")
@click.version_option(package_name="dibs", prog_name="dibs", message="%(prog)s %(version)s")
def dibs(folder: str | None) -> None:
    """Tickets, tasks and RFDs as Markdown files in git.

    An id alone shows its card. Every command takes --json and --help.
    """


def main() -> None:
    # A command makes many objects and no cycles, so collecting would only cost time.
    gc.disable()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        dibs.main(prog_name="dibs")
    except DibsError as error:
        complain(error)
        sys.exit(1)
    except OSError as error:
        complain(DibsError(str(error), "mend that, then run the command again"))
        sys.exit(1)
    finally:
        gc.freeze()
