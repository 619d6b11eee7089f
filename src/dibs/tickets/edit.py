"""Writing a ticket, and changing one part of its clean text while the rest stays as it is."""

from collections.abc import Iterable, Sequence

from dibs.core.text import fold, trim_blank_lines
from dibs.formats.markdown import Fences
from dibs.model.card import Comment
from dibs.tickets.escaping import TEXT_FOLLOWS, closing, escape, needs_separator
from dibs.tickets.field_lines import FieldLine, field_line
from dibs.tickets.format import COMMENTS_HEADING, KEYS, is_comments_heading, parse, parse_head


def render(title: str, fields: Iterable[tuple[str, str]], body: str) -> str:
    block = "".join(field_line(key, value) for key, value in fields)
    return f"# {title}\n\n{block}{_paragraphs(body)}"


def render_comment(comment: Comment) -> str:
    block = field_line("From", comment.author) + field_line("Date", comment.date)
    if comment.re:
        block += field_line("Re", f"#{comment.re}")
    return f"-----\n\n{block}{_paragraphs(comment.body)}"


def set_title(text: str, title: str) -> str:
    head = parse_head(text)
    before, after = text[: head.title_start], text[head.title_start + len(head.title) :]
    if not before.rpartition("\n")[2]:
        # Above a line of `=`, a title such as `- x` would no longer be one.
        return f"{before}# {title}\n" + after.split("\n", 2)[2]
    return before + (" " if before.endswith("#") else "") + title + after


def set_field(text: str, key: str, value: str | None) -> str:
    """Give a key one value, or with None remove it."""
    head = parse_head(text)
    present = [field for field in head.fields if field.name == fold(key)]
    if value is None:
        return remove_fields(text, present)
    if not present:
        return add_field(text, key, value)
    # The lines below go first, so that the offsets above them still hold.
    return set_value(remove_fields(text, present[1:]), present[0], value)


def set_value(text: str, field: FieldLine, value: str) -> str:
    if value == field.value:
        return text
    space = "" if text[field.value_start - 1] in " \t\xa0" else " "
    return text[: field.value_start] + space + value + text[field.value_end :]


def add_field(text: str, key: str, *values: str) -> str:
    """Add lines in the style of the others, after those of the same key or that come before it."""
    head = parse_head(text)
    if not head.fields:
        rest = text[head.end :]
        gap = "\n" if rest and not rest.startswith("\n") else ""
        lines = "".join(field_line(key, value) for value in values)
        return f"{text[: head.end]}\n{lines}{gap}{rest}"
    ranks = {name: rank for rank, name in enumerate(KEYS)}
    rank = ranks.get(fold(key), len(ranks))
    earlier = [field for field in head.fields if ranks.get(field.name, len(ranks)) <= rank]
    model = earlier[-1] if earlier else head.fields[0]
    at = model.end if earlier else model.start
    bullet, _, label = text[model.start : model.value_start].partition("**")
    start = f"{bullet}**{key}{':**' if ':**' in label else '**:'}"
    lines = "".join(f"{start} {value}\n" for value in values)
    return _with_fields(text, text[:at] + lines + text[at:], len(head.fields) + len(values))


def remove_fields(text: str, unwanted: Sequence[FieldLine]) -> str:
    if not unwanted:
        return text
    fields = parse_head(text).fields
    gone = set(unwanted)
    kept = [text[: fields[0].start]]
    for previous, field in zip([None, *fields], fields, strict=False):
        if field not in gone:
            kept.append(text[previous.end if previous and kept[1:] else field.start : field.end])
    return _with_fields(text, "".join(kept) + text[fields[-1].end :], len(fields) - len(gone))


def _with_fields(original: str, edited: str, count: int) -> str:
    """See that the edited block ends where it should, which blank lines make depend on keys."""
    rest = original[parse_head(original).end :]
    head = parse_head(edited)
    if len(head.fields) == count:
        return edited
    block = edited[head.title_start : len(edited) - len(rest)]
    title, _, lines = block.partition("\n")
    tight = "".join(f"{line}\n" for line in lines.split("\n") if line.strip())
    gap = "" if tight.startswith("=") else "\n"
    stored = rest.lstrip("\n")
    if needs_separator(trim_blank_lines(stored)) and not stored.startswith(TEXT_FOLLOWS):
        rest = f"\n{TEXT_FOLLOWS}\n{stored}"
    return f"{edited[: head.title_start]}{title}\n{gap}{tight}{rest}"


def set_body(text: str, body: str) -> str:
    ticket = parse(text)
    if body == ticket.body:
        return text
    rest = text[ticket.body_end :]
    if rest.startswith("-") and is_comments_heading(body.rpartition("\n")[2]):
        rest = f"{COMMENTS_HEADING}\n\n{rest}"
    return _replace_text(
        text[: ticket.head.end], text[ticket.head.end : ticket.body_end], body, rest
    )


def set_comment_text(text: str, n: int, body: str) -> str:
    block = parse(text).blocks[n - 1]
    old = text[block.text_start : block.end]
    return _replace_text(text[: block.text_start], old, body, text[block.end :])


def _replace_text(before: str, old: str, body: str, after: str) -> str:
    stored = trim_blank_lines(old)
    if stored and body:
        above, _, below = old.partition(stored)
        return before + (above or "\n") + escape(body) + below + after
    return before + _paragraphs(body) + ("\n" if after else "") + after


def append_comments(text: str, comments: Iterable[Comment]) -> str:
    return append_blocks(text, map(render_comment, comments))


def append_blocks(text: str, blocks: Iterable[str]) -> str:
    """Add comments that are already written out."""
    added = "\n".join(blocks)
    if not added:
        return text
    ticket = parse(text)
    text = text[: ticket.head.end] + with_fence_closed(text[ticket.head.end :])
    if not text.endswith("\n\n"):
        text += "\n"
    return text + ("" if ticket.blocks else f"{COMMENTS_HEADING}\n\n") + added


def with_fence_closed(stored: str) -> str:
    """Code that a person left open would hide whatever is put after it."""
    fences = Fences(stored)
    return f"{stored}{closing(fences)}\n" if fences.left_open else stored


def without_comments(text: str) -> str:
    ticket = parse(text)
    return text[: ticket.body_end].rstrip("\n") + "\n" if ticket.blocks else text


def _paragraphs(body: str) -> str:
    return f"\n{escape(body)}\n" if body else ""
