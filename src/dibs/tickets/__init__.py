"""Tickets: one Markdown file each, named by an id that needs no counter."""
