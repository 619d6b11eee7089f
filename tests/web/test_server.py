import os
import signal
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import httpx
import pytest

import dibs
from dibs.core.files import MAX_FILE_SIZE
from dibs.web.server import Server
from dibs.workspace.stores import Stores
from tests.support.rfds import start_site
from tests.support.tickets import put_ticket
from tests.support.web import Client, eventually, serving, serving_process, task_url

MILK = task_url("Home", "milk")


@contextmanager
def listening(api):
    """A function that does something, and waits for the event that tells of it."""
    heard = threading.Event()

    def listen(response):
        with pytest.raises(httpx.TransportError):
            for line in response.iter_lines():
                if line == "event: change":
                    heard.set()

    def hears(action):
        while heard.wait(0.25):
            heard.clear()
        action()
        return heard.wait(10)

    with Client(api.url) as own, own.stream("GET", "/api/events") as response:
        thread = threading.Thread(target=listen, args=[response])
        thread.start()
        try:
            assert heard.wait(10)
            yield hears
        finally:
            response.extensions["network_stream"].get_extra_info("socket").shutdown(
                socket.SHUT_RDWR
            )
            thread.join()


def test_a_foreign_host_or_origin_is_refused(api, work):
    for headers in (
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org:80"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
    ):
        api.ok("GET", "/api/tasks", status=403, headers=headers)
        api.ok("DELETE", MILK, status=403, headers=headers)
    assert work.git("status", "--porcelain") == ""
    api.ok("GET", MILK, headers={"Host": "localhost:9000", "Origin": "http://localhost:9000"})


def test_pages_carry_a_strict_policy(api):
    for path in ("/board/tickets", "/ticket/T-0000001", "/ticket/nothing"):
        policy = api.get(path).headers["content-security-policy"]
        assert "default-src 'none'; script-src 'self';" in policy
        assert "unsafe" not in policy


def test_a_request_over_the_limit_is_refused(api, work):
    huge = b'{"body": "%b"}' % (b"x" * MAX_FILE_SIZE)
    for content in (huge, iter([huge])):
        response = api.patch(MILK, content=content, headers={"Content-Type": "application/json"})
        assert (response.status_code, "16 MiB" in response.text) == (413, True)
    assert work.git("status", "--porcelain") == ""


def test_any_other_host_needs_the_token_that_is_printed(work):
    with (
        serving_process(work, "--host", "localhost") as (_, printed),
        Client(printed["url"]) as api,
    ):
        token = printed["token"]
        for path in ("/", "/api/tasks", "/assets/dom.js", "/?token=wrong"):
            api.ok("GET", path, status=401)
        assert api.ok("GET", MILK, headers={"Authorization": f"Bearer {token}"})
        page = api.get("/", params={"token": token}, follow_redirects=True)
        assert ("Alpha" in page.text, token in str(page.url)) == (True, False)
        api.ok("DELETE", MILK, status=403, headers={"Origin": "https://example.org"})


def test_ctrl_c_ends_the_server_quietly_while_a_page_listens(work):
    with serving_process(work) as (process, printed), Client(printed["url"]) as api:
        assert (printed["url"].startswith("http://127.0.0.1:"), printed["token"]) == (True, None)
        with api.stream("GET", "/api/events") as events:
            lines = events.iter_lines()
            next(lines)
            process.send_signal(signal.SIGINT)
            assert (process.wait(20), process.stderr.read()) == (0, "")


def test_the_browser_is_sent_to_the_board(work):
    server, opened = Server(Stores(work), None, port=0), []

    def open_browser(link):
        with Client(link) as api:
            opened.append(api.get("/", follow_redirects=True).url.path)
        server.stop()

    server.run_until_stopped(open_browser)
    assert opened == ["/board/tickets"]


def test_a_busy_port_and_a_missing_vault_are_explained(work):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"port {port} is in use" in work.refused("serve", "--no-open", "--port", port)
    assert "is not there" in work.refused("serve", "--no-open", "--vault", "nowhere")


def test_every_kind_of_change_on_disk_is_announced(api, work):
    side = work.worktree("side")
    with listening(api) as hears:
        assert hears(lambda: put_ticket(work, "0000005", "Epsilon"))
        assert hears(lambda: dibs.open(side).start("T-0000001"))
        assert hears(lambda: work.write("notes/New/deep/a.md", "A"))
        assert hears(lambda: work.write("notes/New/deep/a.md", "B"))
        assert hears(lambda: start_site(work, "Queues"))
        assert hears(lambda: work.write("rfd/1000-queues/DETAILS.md", "More"))


def test_a_file_name_that_is_not_unicode_doesnt_end_the_watching(api, work):
    with listening(api) as hears:
        assert hears(lambda: work.write(os.fsdecode(b"notes/Home/gr\xf6\xdfe.md"), "Text"))
        assert hears(lambda: work.write("notes/Home/a.md", "A"))


def test_a_ticket_folder_that_git_removes_and_brings_back_is_still_watched(repo):
    repo.git("switch", "--create", "tickets")
    put_ticket(repo, "0000001", "Alpha")
    repo.commit()
    with serving(repo) as api, listening(api) as hears:
        assert hears(lambda: repo.git("switch", "main"))
        assert api.ids("/api/tasks") == []
        assert hears(lambda: repo.git("switch", "tickets"))
        assert hears(lambda: put_ticket(repo, "0000002", "Beta"))


def test_looking_writes_nothing_and_an_idle_server_holds_no_lock(api, work):
    def everything():
        return {file: file.stat().st_mtime_ns for file in work.path.rglob("*")}

    before = everything()
    with listening(api):
        for path in ("/board/Home", "/task/Shop/shelf", "/ticket/T-0000001", "/api/problems"):
            api.get(path).raise_for_status()
        time.sleep(0.3)
        assert everything() == before
        work.dibs("close", "T-0000001")


def test_a_hundred_commits_meet_no_index_lock_while_the_board_is_open(api, work):
    done = threading.Event()

    def look():
        looks = 0
        while not done.wait(0.02):
            for path in ("/api/problems", "/ui/tickets", "/ui/tickets/T-0000001/mentions"):
                api.ok("GET", path)
            looks += 1
        return looks

    with listening(api), ThreadPoolExecutor() as pool:
        looking = pool.submit(look)
        try:
            for n in range(100):
                put_ticket(work, "0000005", "Epsilon", f"Version {n}")
                work.commit()
        finally:
            done.set()
        assert looking.result()


def test_32_clients_and_the_command_line_lose_no_edit(api, work):
    cards = [("tickets", "T-0000001"), ("Home", "milk")]
    together = threading.Barrier(32)
    named = [{"body": "Mine"}, {"bucket": "done"}, {"priority": "low"}, {"due_date": "2027-01-02"}]
    named += [{"title": "Retitled"}]
    extra = {f"client{n}": f"value {n}" for n in range(32 - len(named))}

    def client(change):
        with Client(api.url) as own:
            for card in cards:
                together.wait()
                own.ok("PATCH", task_url(*card), change)

    def command(n):
        for project, card_id in cards:
            work.dibs("edit", card_id, "-p", project, "--tag", f"cli{n}")

    with ThreadPoolExecutor(40) as pool:
        commands = [pool.submit(command, n) for n in range(6)]
        # A command takes longer to start than a request to finish, so wait until they are writing.
        eventually(lambda: any("cli" in tag for tag in api.ok("GET", task_url(*cards[0]))["tags"]))
        list(pool.map(client, [*named, *({"extra": {key: extra[key]}} for key in extra)]))
        for started in commands:
            started.result()
    for card in cards:
        task = api.ok("GET", task_url(*card))
        task["body"] = task["body"].strip()
        assert all(task | change == task for change in named)
        assert task["extra"] | extra == task["extra"]
        assert {f"cli{n}" for n in range(6)} < set(task["tags"])
