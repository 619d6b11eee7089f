"""The real server on a loopback port: in a thread, or as `dibs serve`."""

import json
import subprocess
import threading
import time
from contextlib import contextmanager
from itertools import takewhile
from urllib.parse import quote

import httpx

from dibs.web.server import Server
from dibs.workspace.stores import Stores
from tests.support.repos import DIBS

ODD_NAME = "Café 100% #1 what? 日本"


class Client(httpx.Client):
    """Paths start at the server's root."""

    def __init__(self, url):
        # Loading the system's certificates takes longer than most tests do.
        super().__init__(base_url=url, trust_env=False, timeout=60, verify=False)
        self.url = url.rstrip("/")

    def ok(self, method, path, body=None, status=200, **options):
        response = self.request(method, path, json=body, **options)
        assert response.status_code == status, response.text
        return response.json() if response.content else None

    def ids(self, path):
        return [task["id"] for task in self.ok("GET", path)]


def task_url(project, card_id, *rest):
    parts = (quote(part, safe="") for part in (project, "tasks", card_id, *rest))
    return "/api/projects/" + "/".join(parts)


@contextmanager
def serving(folder, **places):
    server = Server(Stores(folder, memo=True, **places), None, port=0)
    thread = threading.Thread(target=server.run_until_stopped)
    thread.start()
    try:
        with Client(server.url) as client:
            yield client
    finally:
        server.stop()
        thread.join()


@contextmanager
def serving_process(folder, *flags):
    """The process, and what `dibs serve --json` printed."""
    command = [DIBS, "serve", "--json", "--no-open", "--port", "0", *map(str, flags)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=folder, text=True, **pipes) as process:
        try:
            printed = takewhile(lambda line: line != "}\n", process.stdout)
            yield process, json.loads("".join(printed) + "}")
        finally:
            process.kill()


def eventually(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
