"""Repositories with RFDs, driven in process, and usd-core's reading of a layer."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import dibs
from dibs.git.base import find_base
from dibs.rfds.check.folders import check as check_rfds
from dibs.rfds.register.edit import new_register
from dibs.workspace.stores import Stores

PEN = "1.3.6.1.4.1.32473"


def rfds(place):
    return dibs.open(place).rfds


def start_site(place, *titles, site=1, name="acme"):
    rfds(place).init(site=site, name=name, pen=32473)
    for title in titles:
        rfds(place).new(title, site=site)
    return place


def readme(number, title, body="", state="discussion"):
    return f"# RFD {number}: {title}\n\n**State:** {state}\n" + (body and f"\n{body}\n")


def adr(number, title, status="Accepted", body="Why."):
    """A document as adr-tools lays it out."""
    head = f"# {number}. {title}\n\nDate: 2026-01-05\n\n"
    return f"{head}## Status\n\n{status}\n\n## Context\n\n{body}\n"


def row_register(slugs, site=1, name="acme", deleted=()):
    return new_register(site, name, PEN, slugs, deleted)


def array_register(slugs, deleted=None):
    def table(scope, relation, columns, arrays):
        return (
            f'        def Scope "{scope}"\n        {{\n'
            f'            def "{relation}"\n            {{\n'
            f"                custom string[] columns = {columns}\n"
            + "".join(f"                custom {line}\n" for line in arrays)
            + "            }\n        }\n"
        )

    names = ", ".join(f'"{slug}"' for slug in slugs.values())
    tables = table(
        "Allocated",
        "Rfd",
        '["serial int16 PK", "slug string"]',
        [f"int[] serial = {list(slugs)}", f"string[] slug = [{names}]"],
    )
    if deleted:
        tables += table(
            "Deleted",
            "Retired",
            '["serial int16 PK", "recorded_in int16 FK"]',
            [f"int[] recorded_in = {list(deleted.values())}", f"int[] serial = {list(deleted)}"],
        )
    head = row_register({}).partition('        def Scope "Allocated"')[0]
    return f"{head}{tables}    }}\n}}\n"


def write_site(place, slugs, register=None):
    """A register, and a folder for each of its slugs."""
    place.write("SERIALS.usda", register or row_register(slugs))
    for number, slug in slugs.items():
        place.write(f"rfd/{number}-{slug}/README.md", readme(number, slug))
    return place


def problems(place, base=None):
    stores = Stores(place)
    return check_rfds(stores.rfds, base and find_base(stores.home, base))


def codes(place, base=None):
    return sorted(problem.code for problem in problems(place, base))


def refusal(place, action, *args, **options):
    """What an action is refused with; checks that it gives a hint and changes nothing."""
    before = place.snapshot()
    with pytest.raises(dibs.DibsError) as caught:
        action(*args, **options)
    assert caught.value.hint
    assert place.snapshot() == before
    return caught.value.describe()


def usd_layer(text):
    sdf = pytest.importorskip("pxr.Sdf", reason="usd-core has no build for this machine")
    layer = sdf.Layer.CreateAnonymous(".usda")
    assert layer.ImportFromString(text)
    return layer


def usd_rows(text):
    """Each serial's scope and values, as usd-core reads them."""
    layer, rows = usd_layer(text), {}
    (site,) = layer.GetPrimAtPath("/Serials").nameChildren
    for scope in site.nameChildren:
        for relation in scope.nameChildren:
            arrays = {a.name: a.default for a in relation.attributes}
            names = [column.split()[0] for column in arrays["columns"]]
            for n, serial in enumerate(arrays.get("serial", [])):
                assert {len(arrays[name]) for name in names} == {len(arrays["serial"])}
                values = {name: arrays[name][n] for name in names if name != "serial"}
                rows[serial] = (scope.name.lower(), values)
            for row in relation.nameChildren:
                values = {a.name: a.default for a in row.attributes}
                rows[int(row.name[1:])] = (scope.name.lower(), values)
    return rows


def dibs_rows(register):
    return {
        serial: (row.state, {name: value.data for name, (_, value) in row.table.cells(row).items()})
        for serial, row in register.rows.items()
    }


@contextmanager
def serving(pages, tls=None):
    """A server on loopback. A page is text, or a function that answers the request itself."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            page = pages.get(self.path)
            if callable(page):
                page(self)
                return
            self.send_response(404 if page is None else 200)
            self.end_headers()
            self.wfile.write((page or "").encode())

        def log_message(self, *args):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.handle_error = lambda *_: None  # a client that hangs up is what some tests want
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}", asked
        finally:
            server.shutdown()
