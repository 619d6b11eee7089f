"""GitHub's issues, copied one way into tickets."""

from dibs.importers.github.run import import_github

__all__ = ["import_github"]
