"""The options that choose cards and put them in order."""

from collections.abc import Sequence

import click

from dibs.cli.options import base_option, combined, key_value_pairs, list_option


def _by_key(_: click.Context, __: click.Parameter, texts: Sequence[str]) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    for key, value in key_value_pairs(texts):
        values.setdefault(key, []).append(value)
    return values


_kind_tag_and_priority = combined(
    list_option("--kind", metavar="KIND", help="Only cards of one of these kinds."),
    list_option("--tag", "tags", metavar="TAG", help="Only cards with all these tags."),
    list_option("--priority", metavar="LEVEL", help="Only cards with one of these priorities."),
)
_where = click.option(
    "--where",
    multiple=True,
    callback=_by_key,
    metavar="KEY=VALUE",
    help="Only cards with this value; KEY= means without the key.",
)
agenda_filters = combined(_kind_tag_and_priority, _where)
#: For `next`, which has its own idea of which cards are open, and of how many to give.
field_filters = combined(
    list_option("--status", metavar="STATUS", help="Only cards in one of these columns."),
    _kind_tag_and_priority,
    click.option("--parent", metavar="ID", help="Only the children of this card; or none."),
    list_option(
        "--assignee", "assignees", metavar="NAME", help="Only these owners' cards; or me, or none."
    ),
    click.option("--due-before", metavar="DAY", help="Only cards due on this day or earlier."),
    click.option("--due-after", metavar="DAY", help="Only cards due on this day or later."),
    _where,
    list_option("--sort", metavar="KEY", help="Order by these keys; -KEY reverses."),
)
fetch_option = click.option("--fetch", is_flag=True, help="Fetch the remotes' branches first.")
lines_options = combined(
    click.option("--all-branches", is_flag=True, help="Take in other branches and worktrees."),
    fetch_option,
)
filter_options = combined(
    field_filters,
    click.option("--open", is_flag=True, help="Leave out closed cards."),
    click.option("--ready", is_flag=True, help="Only cards that `dibs next` could choose."),
    click.option("--closed-since", metavar="DAY", help="Only cards closed on this day or later."),
    click.option("--limit", type=click.IntRange(min=0), metavar="N", help="At most N cards."),
    lines_options,
    base_option,
)
