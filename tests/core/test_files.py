import os
import threading
import time

import pytest

from dibs import FileError
from dibs.core import files
from dibs.core.locks import locked
from dibs.core.memo import FileMemo


def test_a_write_keeps_the_mode_and_leaves_no_other_file(folder):
    file = folder.write("a.md", "old")
    file.chmod(0o750)
    files.write(str(file), b"new")
    assert (folder.snapshot(), file.stat().st_mode & 0o777) == ({"a.md": b"new"}, 0o750)


def test_nothing_is_ever_overwritten_by_creating_or_renaming(folder):
    one, other = (str(folder.write(name, name)) for name in ("a", "b"))
    for attempt in (
        lambda: files.create(other, b"new"),
        lambda: files.move(one, other),
        lambda: files.write(one, b"new", new_path=other),
    ):
        with pytest.raises(FileError, match="already exists"):
            attempt()
    assert folder.snapshot() == {"a": b"a", "b": b"b"}


def test_a_link_within_the_root_is_written_through(folder):
    folder.write("real.md", "old")
    link = folder.path / "link.md"
    link.symlink_to("real.md")
    assert files.read(str(link), str(folder.path)) == b"old"
    files.write(str(link), b"new")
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
