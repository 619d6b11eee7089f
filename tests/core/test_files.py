import os
import threading
import time

import pytest

from dibs import FileError, StaleVersionError
from dibs.core import files
from dibs.core.locks import locked
from dibs.core.memo import FileMemo


def test_a_write_keeps_the_mode_and_leaves_no_other_file(folder):
    file = folder.write("a.md", "old")
    file.chmod(0o750)
    files.replace(str(file), b"new", seen=b"old")
    assert (folder.snapshot(), file.stat().st_mode & 0o777) == ({"a.md": b"new"}, 0o750)


def test_nothing_is_ever_overwritten_by_creating_or_renaming(folder):
    one, other = (str(folder.write(name, name)) for name in ("a", "b"))
    for attempt in (
        lambda: files.create(other, b"new"),
        lambda: files.move(one, other),
        lambda: files.replace(one, b"new", seen=b"a", new_path=other),
    ):
        with pytest.raises(FileError, match="already exists"):
            attempt()
    assert folder.snapshot() == {"a": b"a", "b": b"b"}


def test_a_link_within_the_root_is_written_through(folder):
    folder.write("real.md", "old")
    link = folder.path / "link.md"
    link.symlink_to("real.md")
    assert files.read(str(link), str(folder.path)) == b"old"
    files.replace(str(link), b"new", seen=b"old")
    assert link.is_symlink() and folder.read("real.md") == "new"


def test_a_named_pipe_keeps_nobody_waiting(folder):
    os.mkfifo(folder.path / "pipe.md")
    assert files.read(str(folder.path / "pipe.md")) == b""


def test_threads_wait_for_the_lock_and_its_holder_may_take_it_again(folder):
    lock, counter = str(folder.path / "lock"), folder.write("count", "0")

    def count():
        with locked(lock), locked(lock):
            seen = int(counter.read_text())
            time.sleep(0.001)
            counter.write_text(str(seen + 1))

    threads = [threading.Thread(target=count) for _ in range(20)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert counter.read_text() == "20"


def test_the_memo_sees_a_change_of_the_same_size_at_once(folder):
    file = folder.write("a", "0")
    memo = FileMemo(files.read)
    for digit in "123456789":
        file.write_text(digit)
        assert memo.get(str(file)) == digit.encode()


def before_call(monkeypatch, name, save, times=1):
    """Has an editor `save` just before the first calls of `os.<name>`."""
    real, left = getattr(os, name), [save] * times

    def call(*args):
        if left:
            left.pop()()
        return real(*args)

    monkeypatch.setattr(os, name, call)


def append(file, text="hand\n"):
    with file.open("a") as opened:
        opened.write(text)


@pytest.mark.parametrize("moment", ["fsync", "replace"])
def test_a_change_is_redone_on_top_of_an_editors_save(folder, monkeypatch, moment):
    file = folder.write("a.md", "old\n")
    before_call(monkeypatch, moment, lambda: append(file))

    def change():
        seen = files.read(str(file))
        files.replace(str(file), seen + b"dibs\n", seen=seen)

    files.redoing(change)
    assert folder.snapshot() == {"a.md": b"old\nhand\ndibs\n"}


def test_a_file_that_never_rests_is_left_to_its_editor(folder, monkeypatch):
    file = folder.write("a.md", "")
    before_call(monkeypatch, "fsync", lambda: append(file, "x"), times=100)
    with pytest.raises(StaleVersionError, match=r"a\.md was saved by another program"):
        files.redoing(lambda: files.replace(str(file), b"dibs", seen=file.read_bytes()))
    assert folder.snapshot() == {"a.md": b"xxxxx"}


def test_a_file_that_is_not_as_it_was_seen_is_not_replaced_renamed_or_removed(folder):
    path, other = str(folder.write("a.md", "saved")), str(folder.path / "b.md")
    for attempt in (
        lambda: files.replace(path, b"new", seen=b"old"),
        lambda: files.replace(path, b"new", seen=None),
        lambda: files.replace(other, b"new", seen=b"deleted since"),
        lambda: files.replace(path, b"new", seen=b"old", new_path=other),
        lambda: files.move(path, other, seen=b"old"),
        lambda: files.remove(path, seen=b"old"),
    ):
        with pytest.raises(StaleVersionError):
            attempt()
        assert folder.snapshot() == {"a.md": b"saved"}


def test_a_save_in_the_middle_of_a_rename_keeps_its_name_too(folder, monkeypatch):
    file = folder.write("a.md", "old\n")
    before_call(monkeypatch, "rename", lambda: append(file))
    with pytest.raises(StaleVersionError):
        files.replace(str(file), b"new", seen=b"old\n", new_path=str(folder.path / "b.md"))
    assert folder.snapshot() == {"a.md": b"old\nhand\n"}


def test_a_save_in_the_middle_of_a_removal_brings_the_file_back(folder, monkeypatch):
    file = folder.write("a.md", "old\n")
    before_call(monkeypatch, "unlink", lambda: append(file))
    with pytest.raises(StaleVersionError):
        files.remove(str(file), seen=b"old\n")
    assert folder.snapshot() == {"a.md": b"old\nhand\n"}


def test_a_file_that_windows_holds_open_is_waited_for_but_not_for_ever(folder, monkeypatch):
    def held_open():
        error = PermissionError(13, "The file is being used by another process")
        error.winerror = 32
        raise error

    path = str(folder.write("a.md", "old"))
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    before_call(monkeypatch, "replace", held_open, times=3)
    files.replace(path, b"new", seen=b"old")
    before_call(monkeypatch, "replace", held_open, times=100)
    with pytest.raises(FileError, match="used by another process"):
        files.replace(path, b"newer", seen=b"new")
    assert folder.snapshot() == {"a.md": b"new"}
