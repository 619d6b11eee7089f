"""Task files in Backlog.md's format."""


def write_task(folder, task_id, title=None, *, extra="", body="", where="tasks", **values):
    """`values` and `extra` are YAML as it is typed; a value of None leaves its key out."""
    title = title or f"Task {task_id}"
    usual = {"id": task_id, "title": title, "status": "To Do", "created_date": "'2026-03-04 10:00'"}
    lines = "".join(f"{key}: {value}\n" for key, value in (usual | values).items() if value)
    name = f"backlog/{where}/{task_id.lower()} - {title.replace(' ', '-')[:40]}.md"
    return folder.write(name, f"---\n{lines}{extra}---\n\n{body}\n")


def by_old_id(workspace):
    return {card.extra["Imported from"]: workspace.show(card.id) for card in workspace.list()}
