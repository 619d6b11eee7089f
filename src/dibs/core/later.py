"""A module that is imported when one of its names is first used."""

from importlib import import_module
from typing import Any


class Later:
    """Stands in for a module that everyday commands must not pay for.

    Unlike a name that is imported only for the type checker, it also lets `get_type_hints` work.
    """

    def __init__(self, module: str) -> None:
        self._module = module

    def __getattr__(self, name: str) -> Any:
        value = getattr(import_module(self._module), name)
        setattr(self, name, value)
        return value
