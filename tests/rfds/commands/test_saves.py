"""Commands that meet an editor's save, or are cut short."""

from itertools import count

import pytest

from dibs import DibsError
from dibs.core import files
from tests.support.repos import Folder
from tests.support.rfds import rfds

README, REGISTER, LAYER = "rfd/1000-old/README.md", "SERIALS.usda", "pen-32473.usda"
SAVED = b"\n# Saved meanwhile\n"
COMMANDS = {
    "new": lambda site: site.new("New", supersedes=1000),
    "retitle": lambda site: site.retitle(1000, "New"),
    "state": lambda site: site.state(1000, "published"),
    "delete": lambda site: site.delete(1000, recorded_in=2001),
    "freeze": lambda site: site.freeze(1),
    "init": lambda site: site.init(site=2, name="labs", pen=32473),
}


class Editor:
    """Saves a file just after the Nth read of it."""

    def __init__(self, file, nth_read):
        self.has_saved = False
        self._file, self._reads_left, self._read = file, nth_read, files.read

    def read(self, path, *args):
        data = self._read(path, *args)
        self._reads_left -= path == str(self._file)
        if not self._reads_left and not self.has_saved:
            self.has_saved = True
            with self._file.open("ab") as file:
                file.write(SAVED)
        return data


@pytest.mark.parametrize(
    ("command", "name"),
    [
        *((command, README) for command in ("new", "retitle", "state")),
        *((command, REGISTER) for command in ("new", "retitle", "delete", "freeze")),
        *((command, LAYER) for command in ("freeze", "init")),
    ],
)
def test_no_command_overwrites_an_editors_save(tmp_path, monkeypatch, command, name):
    for nth_read in count(1):
        top = tmp_path.resolve() / str(nth_read)
        top.mkdir()
        site = rfds(Folder(top))
        site.init(site=1, name="acme", pen=32473)
        site.new("Old")
        editor = Editor(top / name, nth_read)
        with monkeypatch.context() as patch:
            patch.setattr(files, "read", editor.read)
            try:
                COMMANDS[command](site)
            except DibsError:
                assert editor.has_saved
        if not editor.has_saved:
            break
        assert any(SAVED in file.read_bytes() for file in top.rglob(name.rpartition("/")[2]))
    assert nth_read > 2


def test_a_command_that_was_cut_short_is_finished_only_by_itself(folder, monkeypatch):
    replace = files.replace

    def stop_at_notes(path, *args, **options):
        if path.endswith("NOTES.md"):
            raise KeyboardInterrupt
        replace(path, *args, **options)

    site = rfds(folder)
    old = site.new("Old").path
    folder.write("NOTES.md", old)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(files, "replace", stop_at_notes)
        site.retitle(1, "New")
    with pytest.raises(DibsError) as refused:
        site.new("Other")
    assert "dibs rfd retitle 1 New" in refused.value.hint
    assert folder.read("NOTES.md") == old
    assert site.retitle(1, "New").path == folder.read("NOTES.md")
