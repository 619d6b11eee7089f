"""Runs dibs's command line once for each request on standard input, in a forked process.

It is started by the Python of the dibs under test. A fork shares the imports, which are most of a
command's time, and nothing else.
"""

import gc
import importlib
import json
import os
import pkgutil
import random
import sys
import tempfile
import traceback

UNUSED = {"web", "mcp", "importers", "serve", "site", "imports", "sites"}
#: dibs loads these only when it needs them, which most commands here do.
LIBRARIES = ("difflib", "hashlib", "subprocess", "tomllib", "yaml")


def import_all(name):
    module = importlib.import_module(name)
    for child in pkgutil.iter_modules(getattr(module, "__path__", [])):
        if child.name not in UNUSED:
            import_all(f"{name}.{child.name}")


def become_dibs(folder, args, env):
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(env)
    # Ids are drawn from this, so two clones that draw at the same moment clash.
    os.urandom = random.Random(env["DIBS_NOW"]).randbytes
    sys.argv = ["dibs", *args]
    try:
        sys.modules["dibs.cli.main"].main()
    except SystemExit as stop:
        return stop.code or 0
    return 0


def run(request):
    with (
        open(os.devnull) as nothing,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
    ):
        if not (child := os.fork()):
            code = 1
            try:
                for number, file in enumerate((nothing, out, err)):
                    os.dup2(file.fileno(), number)
                code = become_dibs(*request)
            except BaseException:
                traceback.print_exc()
            finally:
                sys.stdout.flush()
                sys.stderr.flush()
                os._exit(code)
        code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        out.seek(0)
        err.seek(0)
        return code, out.read(), err.read()


if __name__ == "__main__":
    import_all("dibs")
    for library in LIBRARIES:
        importlib.import_module(library)
    gc.freeze()
    for line in sys.stdin:
        print(json.dumps(run(json.loads(line))), flush=True)
