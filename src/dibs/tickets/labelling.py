"""Writing a ticket as current jp does, whose kind is a label such as `type=bug`."""

from collections.abc import Callable, Sequence
from typing import Any

from dibs.model.board import Patch
from dibs.model.fields import KIND, field_named
from dibs.tickets import edit
from dibs.tickets.values import DEFAULT_KIND, KIND_LABEL, Values, kind_label
from dibs.tickets.vocabulary import Vocabulary

_KEY = KIND_LABEL.removesuffix("=")


def new_text(
    vocabulary: Vocabulary, plain: Callable[[Patch, str], str], patch: Patch, author: str
) -> str:
    """A new ticket in the folder's style. `plain` writes one with a `Kind` field."""
    tags = [vocabulary.spelt(tag) for tag in patch.add_tags]
    patch = patch._replace(add_tags=tags)
    offered = vocabulary.offered(_KEY)
    kind, others = _split_kind(patch)
    # A kind that the folder has no label for stays a field, which jp passes over.
    if not offered or (kind and kind not in offered):
        return plain(patch, author)
    if not kind and not kind_label(tags) and DEFAULT_KIND in offered:
        kind = DEFAULT_KIND
    label = [vocabulary.spelt(KIND_LABEL + kind)] if kind else []
    text = plain(patch._replace(add_tags=[*label, *tags], fields=others), author)
    return edit.set_field(text, "Kind", None)


def for_edit(patch: Patch, values: Values, vocabulary: Vocabulary, kinds: Sequence[str]) -> Patch:
    """The patch for a ticket that has no `Kind` field. `kinds` are those of the board."""
    patch = patch._replace(add_tags=[vocabulary.spelt(tag) for tag in patch.add_tags])
    kind, others = _split_kind(patch)
    present, offered = kind_label(values.tags), vocabulary.offered(_KEY)
    if kind is None or not (present or offered):
        return patch
    if kind == values.kind:
        return patch._replace(fields=others)
    patch = patch._replace(remove_tags=[*patch.remove_tags, *([present] if present else [])])
    if kind not in (offered or kinds):
        return patch
    label = vocabulary.spelt(KIND_LABEL + kind)
    return patch._replace(add_tags=[*patch.add_tags, label], fields=others)


def _split_kind(patch: Patch) -> tuple[str | None, dict[str, Any]]:
    """The kind that a patch gives, with "" for taking it away, and its other fields."""
    others = {key: value for key, value in patch.fields.items() if field_named(key) is not KIND}
    given = [value for key, value in patch.fields.items() if key not in others]
    return str(given[-1] or "").strip().lower() if given else None, others
