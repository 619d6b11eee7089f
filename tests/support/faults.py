"""Runs a command with its Nth file operation failing, or with the process killed there."""

import builtins
import errno
import os
import signal
import sys
import traceback

from dibs.cli.main import main

OS_CALLS = ("chmod", "fsync", "link", "mkdir", "rename", "replace", "rmdir", "unlink")
UNTOUCHED, CRASHED = 98, 99


class Fault:
    def __init__(self, n, kill):
        self.left, self.kill = n, kill

    def step(self, before_dying=lambda: None):
        self.left -= 1
        if self.left == 0:
            before_dying()
            if self.kill:
                os.kill(os.getpid(), signal.SIGKILL)
            raise OSError(errno.ENOSPC, "No space left on device")

    def install(self):
        for name in OS_CALLS:
            # A kill just before a sync leaves what one just before the next operation does.
            if not (self.kill and name == "fsync"):
                setattr(os, name, self._guarded(name, getattr(os, name)))
        real_open = builtins.open

        def guarded_open(file, mode="r", *args, **options):
            if mode in ("r", "rb"):
                return real_open(file, mode, *args, **options)
            self.step()
            return _TornFile(real_open(file, mode, *args, **options), self)

        builtins.open = guarded_open

    def _guarded(self, name, call):
        def guarded(*args, **options):
            if not (name == "mkdir" and os.path.isdir(args[0])):  # which does nothing
                self.step()
            return call(*args, **options)

        return guarded


class _TornFile:
    """A file whose write can stop halfway."""

    def __init__(self, file, fault):
        self._file, self._fault = file, fault

    def write(self, data):
        self._fault.step(lambda: (self._file.write(data[: len(data) // 2]), self._file.flush()))
        return self._file.write(data)

    def __getattr__(self, name):
        return getattr(self._file, name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._file.close()


def run_forked(folder, args, fault=None):
    """The exit code of `dibs ARGS`; UNTOUCHED if it succeeded before reaching the fault."""
    child = os.fork()
    if child:
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    code = CRASHED
    try:
        os.chdir(folder)
        sys.argv = ["dibs", *args]
        sys.dont_write_bytecode = True
        if fault:
            fault.install()
        main()
    except SystemExit as ending:
        code = UNTOUCHED if fault and fault.left > 0 and not ending.code else ending.code or 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(code)
