"""A bare repository served by `git http-backend`, on loopback."""

import os
import subprocess
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class _Backend(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        self.server.asked.append(self.path)
        self.server.answering.wait(60)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        env = {
            "GIT_PROJECT_ROOT": os.fspath(self.server.repository),
            "GIT_HTTP_EXPORT_ALL": "1",
            "REMOTE_USER": "ada",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        command = ["git", "http-backend"]
        done = subprocess.run(command, input=body, env=os.environ | env, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
        self.send_response(int(headers.pop("Status", "200")[:3]))
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def trips(self):
        """Each fetch or push starts by asking for the refs."""
        return sum("/info/refs" in path for path in self.asked)

    def handle_error(self, *_):
        pass  # a client that was killed, or gave up


@contextmanager
def over_http(repository):
    """The server has a `url`, and hangs while `answering` is clear."""
    with _Server(("127.0.0.1", 0), _Backend) as server:
        server.repository, server.asked, server.answering = repository, [], threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}/"
        server.answering.set()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.answering.set()
            server.shutdown()
