"""Tickets written by hand, so that a test can choose their ids and bytes."""

FOLDER = "docs/ticket"


def ticket_text(title="A title", body="", status="Todo", date="2026-12-01", **fields):
    rows = {"Status": status, "Kind": "Bug", "Authors": "Ada", "Date": date}
    rows |= {key.replace("_", " "): value for key, value in fields.items()}
    block = "".join(f"- **{key}**: {value}\n" for key, value in rows.items())
    return f"# {title}\n\n{block}" + (f"\n{body}\n" if body else "")


def comment_text(author, body, date="2026-12-01T09:15:00Z", re=None):
    reply = f"- **Re**: {re}\n" if re else ""
    return f"\n-----\n\n- **From**: {author}\n- **Date**: {date}\n{reply}\n{body}\n"


def put_ticket(folder, bare, title="A title", body="", **fields):
    """Write a ticket, and return its path from the repository's top."""
    path = f"{FOLDER}/{bare}-{title.lower().replace(' ', '-')}.md"
    folder.write(path, ticket_text(title, body, **fields))
    return path


def prose(topic, lines=6):
    """A description that shares no three words with that of another topic."""
    return "\n".join(f"Step {topic}{n} makes {topic} go {topic}-{n} wrong." for n in range(lines))


def ticket_names(folder):
    return sorted(file.name for file in (folder.path / FOLDER).glob("[!.]*"))
