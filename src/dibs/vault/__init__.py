"""Tasks: any folder of Markdown notes as a kanban board."""
