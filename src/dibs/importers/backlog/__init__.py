"""The tasks of a Backlog.md folder, turned into tickets."""

from dibs.importers.backlog.run import import_backlog

__all__ = ["import_backlog"]
