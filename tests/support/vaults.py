"""A vault on disk, driven in process."""

import pytest

from dibs.core.errors import DibsError
from dibs.model.board import Patch
from dibs.vault.store import Vault
from tests.support.repos import Folder


class Notes(Folder):
    """A vault whose project `p` is the one that most tests use."""

    def vault(self, **settings):
        return Vault(str(self.path), settings)

    def project(self, name="p", **settings):
        return self.vault(**settings).new_project(name)

    def card(self, text, name="n"):
        """What a note with this text reads as."""
        self.write(f"p/{name}.md", text)
        (card,) = [c for c in self.project().scan(full=True) if c.path == f"p/{name}.md"]
        return card

    def edited(self, text, **patch):
        """A note's text after a patch."""
        self.project().update(self.card(text).id, Patch(**patch))
        return self.read("p/n.md")

    def ids(self, name="p", **settings):
        return [card.id for card in self.project(name, **settings).scan()]

    def problems(self, **settings):
        return [(p.code, p.severity, p.path, p.line) for p in self.vault(**settings).check()]

    def refusal(self, kind, action, *args, **options):
        """The error that an action raises; checks that it has a hint and that nothing changed."""
        before = self.snapshot()
        with pytest.raises(kind) as caught:
            action(*args, **options)
        assert isinstance(caught.value, DibsError)
        assert caught.value.hint
        assert self.snapshot() == before
        return caught.value


def note(*lines, body=""):
    return "---\n" + "".join(f"{line}\n" for line in lines) + "---\n" + body
