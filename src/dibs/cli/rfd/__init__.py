"""`dibs rfd`."""

import click

from dibs.cli.group import LazyGroup
from dibs.cli.options import examples

_SECTIONS = {
    "Documents": {
        "new": "documents",
        "show": "documents",
        "edit": "documents",
        "retitle": "changes",
        "state": "changes",
        "link": "changes",
        "delete": "changes",
        "tickets": "changes",
    },
    "Finding": dict.fromkeys(("list", "search", "index", "graph"), "finding"),
    "Sites and serials": dict.fromkeys(
        ("init", "adopt", "sites", "serials", "resolve", "freeze", "unfreeze", "upgrade"), "sites"
    ),
}


@click.group(
    cls=LazyGroup,
    package=__name__,
    sections=_SECTIONS,
    epilog=examples('dibs rfd new "Queue the uploads"', "dibs rfd 1015"),
)
def rfd() -> None:
    """Write, number and find RFDs and ADRs.

    With a register, numbers are serials of a site. Without one, dibs works on the numbered files
    that adr-tools, MADR and jp keep.
    """
