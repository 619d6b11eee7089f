import time

import pytest

from dibs.rfds.sites import fetch
from dibs.rfds.sites.pen import PenLayer, SiteRow, new_pen_layer
from tests.support.repos import Folder, Repo
from tests.support.rfds import (
    PEN,
    array_register,
    codes,
    problems,
    readme,
    refusal,
    rfds,
    row_register,
    serving,
    start_site,
    usd_layer,
    write_site,
)

THREE = row_register({3000: "their one"}, site=3, name="manuals")


def pen_layer(**sublayers):
    """A layer of the sites that are given as `s1="./SERIALS.usda"`."""
    text = new_pen_layer(PEN)
    for key, sublayer in sublayers.items():
        row = SiteRow(int(key[1]), key, "repo", f"{PEN}.1.{key[1]}")
        text = PenLayer(text, "").with_site(row, sublayer)
    return text


def numbers(serials):
    return [serial.number for serial in serials]


def test_a_second_repository_joins_the_first_ones_layer(repo, folder):
    (warning,) = rfds(repo).init(site=1, name="acme", pen=32473).notes
    assert "every further repository" in warning
    rfds(repo).new("Ours")
    join = {"name": "Acme Labs", "pen": PEN, "pen_layer": "../repo/pen-32473.usda"}
    assert "taken by acme" in refusal(repo, rfds(folder).init, site=1, **join)
    assert "--pen 32473" in refusal(repo, rfds(folder).init, site=2, **{**join, "pen": 5})
    rfds(folder).init(site=2, **join)
    rfds(folder).new("Theirs")
    assert numbers(rfds(repo).serials()) == numbers(rfds(folder).serials()) == ["1000", "2000"]
    assert codes(repo) == codes(folder) == []
    rfds(folder).freeze(2)
    assert usd_layer(repo.read("pen-32473.usda")).customLayerData["sites"][1] == (
        f"2 Acme-Labs folder {PEN}.1.2 decommissioned"
    )
    from pxr import Usd

    stage = Usd.Stage.Open(str(repo.path / "pen-32473.usda"))
    assert stage.GetPrimAtPath("/Serials/Acme/Allocated/Rfd/S1000")
    assert stage.GetPrimAtPath("/Serials/AcmeLabs/Allocated/Rfd/S2000")


def test_the_real_layer_refuses_used_and_reserved_digits_and_only_gains_lines(corpus, folder):
    before = (corpus / "registers/rows/pen-66606.usda").read_text()
    folder.write("pen-66606.usda", before)
    for site, why in ((2, "taken"), (3, "reserved")):
        message = refusal(folder, rfds(folder).init, site=site, name="x", pen=66606)
        assert why in message
        assert "--site 5" in message
    folder.write("SERIALS.usda", (corpus / "registers/rows/SERIALS.usda").read_bytes())
    assert rfds(folder).init(site=5, name="x", pen=66606).site.register == "SERIALS-x.usda"
    layer = usd_layer(folder.read("pen-66606.usda"))
    assert (layer.subLayerPaths[2], len(layer.customLayerData["sites"])) == ("./SERIALS-x.usda", 5)
    assert rfds(folder).new("First").number == "5000"


@pytest.mark.parametrize(
    "bad", [{"site": 0}, {"site": 10}, {"pen": "x"}, {"pen": 0}, {"name": " "}]
)
def test_init_refuses_what_is_no_site(folder, bad):
    refusal(folder, rfds(folder).init, **{"site": 1, "name": "acme", "pen": 32473, **bad})


def test_init_points_to_adopt_where_documents_have_numbers(folder):
    folder.write("rfd/107c-a/README.md", readme("107c", "A"))
    assert "dibs rfd adopt" in refusal(folder, rfds(folder).init, site=1, name="a", pen=32473)


def test_a_remote_layer_is_not_written_but_its_row_is_given(folder):
    with serving({"/pen-32473.usda": pen_layer(s3="S.usda")}) as (address, _):
        join = {"name": "acme", "pen": 32473, "pen_layer": f"{address}/pen-32473.usda"}
        refusal(folder, rfds(folder).init, site=3, **join)
        change = rfds(folder).init(site=1, **join)
    assert f'"1 acme folder {PEN}.1.1"' in change.to_do[0]
    assert sorted(folder.snapshot()) == ["SERIALS.usda", "dibs.toml"]
    assert rfds(folder).new("Offline").number == "1000"


def test_a_full_site_names_the_next_free_digit_and_the_command_that_opens_it(folder):
    write_site(folder, {1999: "last"})
    folder.write("pen-32473.usda", pen_layer(s1="./SERIALS.usda", s2="../gone/SERIALS.usda"))
    assert [(site.state, site.room) for site in rfds(folder).sites()] == [
        ("full", 0),
        ("active", None),
    ]
    command = refusal(folder, rfds(folder).new, "More").rpartition(": dibs ")[2]
    assert command.startswith("rfd init --site 3 ")
    folder.dibs(*command.split())
    assert rfds(folder).new("More").number == "3000"


def test_a_frozen_site_keeps_its_numbers_and_takes_none(folder):
    site = rfds(start_site(folder, "A"))
    before = folder.snapshot()
    assert site.freeze(1).site.state == "frozen"
    assert "frozen" in refusal(folder, site.new, "B")
    site.retitle(1000, "A")
    site.unfreeze(1)
    assert folder.snapshot() == before
    refusal(folder, site.freeze, 2)


def test_with_two_active_sites_new_asks_which(folder):
    site = rfds(start_site(start_site(folder), "Two", site=2, name="b"))
    assert "--site" in refusal(folder, site.new, "Which")
    assert "--site" in refusal(folder, site.resolve, "0000")
    assert site.resolve("0000", site=2).slug == "two"
    site.freeze(1)
    assert site.new("This").number == "2001"


def test_arrays_stay_arrays_until_they_are_upgraded(folder):
    site = rfds(write_site(folder, {1000: "a"}, array_register({1000: "a"})))
    site.new("b")
    assert folder.read("SERIALS.usda") == array_register({1000: "a", 1001: "b"})
    before = site.serials()
    assert [changed.site for changed in site.upgrade()] == [1]
    assert (site.serials(), site.upgrade()) == (before, ())
    assert 'def "S1001"' in folder.read("SERIALS.usda")


@pytest.mark.parametrize("text", ["1124", "RFD 1124", "0124", f"urn:oid:{PEN}.1.1.1124"])
def test_resolve_takes_every_name_of_a_serial(folder, text):
    site = rfds(write_site(folder, {1124: "a"}))
    row = {"number": "1124", "site": 1, "oid": f"urn:oid:{PEN}.1.1.1124", "slug": "a"}
    assert site.resolve(text).to_json() == {**row, "state": "allocated", "recorded_in": None}
    assert site.resolve("107C", hex=True) == site.resolve(text)


@pytest.mark.parametrize("text", ["107c", "1125", "2124", "11240", "1.3.6.1.4.1.9.1.1.1124", "?"])
def test_resolve_guesses_nothing(folder, text):
    refusal(folder, rfds(write_site(folder, {1124: "a"})).resolve, text)


def test_other_sites_are_read_where_they_live_and_check_stays_offline(folder):
    write_site(folder, {1000: "a"})
    folder.write("rfd/1000-a/README.md", readme(1000, "a", "RFD 3000, RFD 3999"))
    pages = {
        "/r/pen-32473.usda": pen_layer(s1="./SERIALS.usda", s3="../m/SERIALS.usda"),
        "/r/SERIALS.usda": row_register({1000: "stale"}),
        "/m/SERIALS.usda": THREE,
    }
    with serving(pages) as (address, asked):
        settings = f'[rfds]\npen_layer = "{address}/r/pen-32473.usda"\n'
        folder.write("dibs.toml", settings + '[rfds.sources.3]\nurl = "/m/{number}-{slug}/"\n')
        before = folder.snapshot()
        assert (codes(folder), numbers(rfds(folder).serials(offline=True)), asked) == (
            [],
            ["1000"],
            [],
        )
        found = rfds(folder).serials()
        assert [(s.slug, s.url) for s in found] == [
            ("a", None),
            ("their one", "/m/3000-their%20one/"),
        ]
        assert rfds(folder).resolve("RFD 3000") == found[1]
        assert numbers(rfds(folder).serials(f"{address}/m/SERIALS.usda")) == ["3000"]
    assert folder.snapshot() == before


def test_a_source_stands_in_for_a_sublayer_that_is_not_there(folder):
    write_site(folder, {1000: "a"})
    folder.write("rfd/1000-a/README.md", readme(1000, "a", "RFD 3001"))
    folder.write("pen-32473.usda", pen_layer(s1="./SERIALS.usda", s3="../gone/SERIALS.usda"))
    assert "../gone/SERIALS.usda" in refusal(folder, rfds(folder).serials)
    assert numbers(rfds(folder).serials(skip_missing=True)) == ["1000"]
    assert [(p.code, p.severity) for p in problems(folder)] == [("missing-register", "warning")]
    Folder(folder.path.parent / "here").write("S.usda", THREE)
    folder.write("dibs.toml", '[rfds.sources.3]\nregister = "../here/S.usda"\n')
    assert numbers(rfds(folder).serials()) == ["1000", "3000"]
    assert codes(folder) == ["unknown-rfd"]


@pytest.mark.parametrize("name", ["rival", "acme"])
def test_two_sites_that_author_one_serial_are_an_error(folder, name):
    write_site(folder, {1000: "a"})
    folder.write("other/S.usda", row_register({1000: "b"}, name=name))
    folder.write("pen-32473.usda", pen_layer(s1="./SERIALS.usda", s2="./other/S.usda"))
    assert "the serial 1000" in refusal(folder, rfds(folder).serials, skip_missing=True)
    assert "the serial 1000" in refusal(
        folder, rfds(folder).serials, "SERIALS.usda", "other/S.usda"
    )
    assert codes(folder) == ["duplicate-site"]


def redirect(to):
    def answer(request):
        request.send_response(302)
        request.send_header("Location", to)
        request.end_headers()

    return answer


def endless(chunk, pause):
    def answer(request):
        request.send_response(200)
        request.end_headers()
        while True:
            request.wfile.write(chunk)
            time.sleep(pause)

    return answer


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        (None, "answered 404"),
        ("<html>Sign in</html>", "not a USD text layer|should be"),
        ("", "not a USD text layer"),
        (redirect("/S.usda"), "redirects more than"),
        (redirect("file:///S.usda"), "only HTTPS"),
        (endless(b"#" * 2**20, 0), "16 MiB"),
        (endless(b"#", 0.05), "seconds"),
    ],
)
def test_a_remote_register_that_cannot_be_read_is_never_an_empty_site(
    folder, monkeypatch, page, cause
):
    monkeypatch.setattr(fetch, "TIMEOUT_SECONDS", 0.5 if cause == "seconds" else 15)
    with serving({"/S.usda": page}) as (address, _):
        secret = address.replace("//", "//me:hunter2@")
        message = refusal(folder, rfds(folder).serials, f"{secret}/S.usda")
    assert any(words in message for words in cause.split("|"))
    assert "hunter2" not in message


def test_plain_http_is_for_loopback_only():
    assert fetch.is_allowed("https", "example.org")
    assert all(fetch.is_allowed("http", host) for host in ("localhost", "127.0.0.1", "::1"))
    assert not any(
        fetch.is_allowed("http", host) for host in ("example.org", "127.0.0.1.example.org")
    )


def test_a_remote_layer_never_leads_to_this_disk():
    assert (
        fetch.beside("https://example.org/a/pen.usda", "/etc/S.usda")
        == "https://example.org/etc/S.usda"
    )
    assert fetch.beside("https://example.org/a/pen.usda", "../../../S") == "https://example.org/S"


def test_paths_between_repositories_hold_from_a_worktree_anywhere(tmp_path):
    handbook = start_site(Repo.init(tmp_path / "handbook"), "A")
    labs, work = Repo.init(tmp_path / "labs"), Repo(tmp_path / "far/away")
    labs.git("worktree", "add", "-qb", "work", work.path)
    rfds(work).init(site=2, name="labs", pen=32473, pen_layer=str(handbook.path / "pen-32473.usda"))
    rfds(work).new("B")
    assert [serial.number for serial in rfds(work).serials()] == ["1000", "2000"]
    work.commit()
    labs.git("merge", "work")
    labs.git("worktree", "remove", work.path)
    handbook.commit()
    handbook.git("worktree", "add", "-qb", "work", work.path)
    for place in (labs, handbook, work):
        assert [serial.number for serial in rfds(place).serials()] == ["1000", "2000"]


def test_only_a_command_that_has_skip_missing_suggests_it(folder):
    start_site(folder).write("dibs.toml", '[rfds.sources.2]\nregister = "gone.usda"\n')
    assert "--skip-missing" in refusal(folder, rfds(folder).serials)
    assert ["--skip-missing" in problem.hint for problem in problems(folder)] == [False]


def test_a_source_that_is_no_site_is_named(folder):
    start_site(folder).write("dibs.toml", '[rfds.sources.labs]\nregister = "labs.usda"\n')
    assert "[rfds.sources.labs]" in refusal(folder, rfds(folder).sites)
