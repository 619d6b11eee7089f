"""The issues of a beads export, turned into tickets."""

from dibs.importers.beads.run import import_beads

__all__ = ["import_beads"]
