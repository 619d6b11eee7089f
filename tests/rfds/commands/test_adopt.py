import os
import random
import re

import pytest

import dibs
from tests.support.rfds import adr, codes, readme, refusal, rfds, usd_rows

SITE = {"site": 1, "name": "acme", "pen": 32473}


def test_adopting_200_overlapping_hexadecimal_numbers_keeps_every_meaning(repo):
    chance = random.Random(4)
    serials = chance.sample(range(400), 205)
    old = {serial: f"1{serial:03x}" for serial in serials}
    living, gone = serials[:200], serials[200:]
    assert len({old[s] for s in living} & {str(1000 + s) for s in living}) > 20
    # Few slugs, so that one document's new folder name is another's old one.
    folder = {serial: f"{old[serial]}-topic-{serial % 2}" for serial in serials}

    def mentions(lead):
        a, b, c, d, e = chance.sample(living, 5)
        lost = chance.choice(gone)
        return (
            f"<{a}>RFD {old[a]}, <{b}>RFD\n{old[b]} and <{lost}>RFD {old[lost].upper()}.\n"
            f"<{c}>[RFD {old[c]}]({lead}{folder[c]}/README.md#why) "
            f"<{d}>[{old[d]}]({lead}{folder[d]}/)\n"
            f"[<{e}>ref]: {lead}{folder[e]}/DETAILS.md\n"
        )

    for serial in living:
        main = readme(old[serial], f"Was <{serial}>", mentions("../") + "See DETAILS.md.")
        repo.write(
            f"rfd/{folder[serial]}/README.md", main.replace("\n", chance.choice(["\n", "\r\n"]))
        )
        details = f"# RFD {old[serial]} details: Was <{serial}>\n\n{mentions('../')}"
        repo.write(f"rfd/{folder[serial]}/DETAILS.md", details)
    repo.write("src/code.py", mentions("../rfd/"))
    repo.commit()
    repo.write("untracked.md", mentions("rfd/"))
    before = repo.snapshot()
    planned = rfds(repo).adopt(**SITE, hex=True, dry_run=True)
    assert repo.snapshot() == before
    assert rfds(repo).adopt(**SITE, hex=True).renamed == planned.renamed

    cited = linked = 0
    for path in [path for path in repo.snapshot() if not path.endswith(".usda")]:
        text = repo.read(path)
        for meant, number in re.findall(
            r"<(\d+)>\[?(?:RFD\s+)?(\w{4})\b", text.split("\n", 1)[path.startswith("rfd/")]
        ):
            assert int(number) == 1000 + int(meant)
            cited += 1
        for meant, link in re.findall(r"<(\d+)>(?:\[[^]]*\]\(|ref\]: )([^)#\s]*)", text):
            target = os.path.join(os.path.dirname(path), link)
            assert (
                f"Was <{meant}>"
                in repo.read(target + "README.md" * target.endswith("/")).split("\n")[0]
            )
            linked += 1
    assert cited > 400 * 5
    assert linked == 402 * 3
    assert {rfd.number: rfd.title for rfd in rfds(repo).list()} == {
        str(1000 + serial): f"Was <{serial}>" for serial in living
    }
    rows = usd_rows(repo.read("SERIALS.usda"))
    assert {n - 1000 for n, (scope, _) in rows.items() if scope == "deleted"} == set(gone)
    assert codes(repo, "main") == []


def test_adopting_adrs_moves_each_into_a_folder_and_keeps_its_links(repo):
    body = "See ADR-0001, ADR 7, ![plot](img/p.png) and [the code](../../src/a.py). `[no](link)`"
    repo.write("doc/adr/0001-a.md", adr(1, "A", "Superseded by [2. B](0002-b.md)"))
    repo.write("doc/adr/0002-b.md", adr(2, "B", body=body).replace("\n", "\r\n"))
    repo.write("doc/adr/README.md", "* [1. A](./0001-a.md#context)\n")
    repo.write("doc/adr/template.md", "superseded by ADR-0123\n")
    repo.write("src/a.py", "# doc/adr/0002-b.md says why; so does RFD 2000.\n")
    card = dibs.open(repo).add("Build it", implements="2")
    change = rfds(repo).adopt(**SITE)
    assert change.renamed == (
        ("0001", "1001", "rfd/1001-a/README.md"),
        ("0002", "1002", "rfd/1002-b/README.md"),
        ("7", "1007", None),
    )
    assert "2000 (src/a.py:1)" in change.notes[-1]
    assert [(r.title, r.state) for r in rfds(repo).list()] == [("A", "moved"), ("B", "published")]
    assert "Superseded by [1002. B](../1002-b/README.md)\n" in repo.read("rfd/1001-a/README.md")
    assert repo.read("rfd/1002-b/README.md").endswith(
        "See RFD 1001, RFD 1007, ![plot](../../doc/adr/img/p.png) and [the code](../../src/a.py). "
        "`[no](link)`\r\n"
    )
    assert repo.read("doc/adr/README.md") == "* [1001. A](../../rfd/1001-a/README.md#context)\n"
    assert repo.read("src/a.py").startswith("# rfd/1002-b/README.md says why")
    assert [ticket.id for ticket in rfds(repo).show(1002).tickets] == [card.id]
    assert codes(repo) == []
    assert rfds(repo).new("Next").number == "1008"
    assert "already" in refusal(repo, rfds(repo).adopt, **SITE)


def test_adopting_says_which_limit_long_documents_need(folder):
    folder.write("docs/rfd/001-a.md", "# RFD 001: A\n\n- **Status**: Implemented\n" + "line\n" * 60)
    assert "readme_lines = 65" in rfds(folder).adopt(**SITE).notes[-1]
    folder.write("dibs.toml", "[rfds]\nreadme_lines = 65\n")
    assert codes(folder) == []


@pytest.mark.parametrize(
    ("names", "hexadecimal", "cause"),
    [
        (["0005-a", "1005-b"], False, "two documents would become RFD 1005"),
        (["0001-a", "107c-b"], False, "--hex"),
        (["13e8-a"], True, "no place"),
        (["2001-a"], True, "no place"),
        ([], False, "no numbered documents"),
    ],
)
def test_a_mapping_that_is_not_one_to_one_changes_nothing(folder, names, hexadecimal, cause):
    for name in names:
        folder.write(f"rfd/{name}/README.md", readme(name[:4], "Title"))
    assert cause in refusal(folder, rfds(folder).adopt, **SITE, hex=hexadecimal)


@pytest.mark.parametrize("done", range(1, 12, 2))
def test_an_adoption_cut_short_is_finished_without_mapping_anything_twice(
    folder, monkeypatch, done
):
    for old in ("1010", "1016", "1022"):
        folder.write(f"rfd/{old}-a/README.md", readme(old, f"Was {old}", "RFD 1010, ../1016-a/"))
    steps = iter(range(done))

    def dying(real):
        return lambda *args: (next(steps), real(*args))

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", dying(os.replace))
        patch.setattr(os, "rename", dying(os.rename))
        try:
            rfds(folder).adopt(**SITE, hex=True)
        except (StopIteration, RuntimeError):
            patch.undo()
            rfds(folder).adopt(**SITE, hex=True)
    for old, new in (("1010", 1016), ("1016", 1022), ("1022", 1034)):
        assert folder.read(f"rfd/{new}-a/README.md") == readme(
            new, f"Was {old}", "RFD 1016, ../1022-a/"
        )
    assert codes(folder) == []


def test_adopting_maps_each_way_of_citing_and_names_what_it_is_unsure_of(repo):
    repo.write("doc/adr/0001-a b.md", adr(1, "A"))
    repo.write("doc/adr/0002-c.md", adr(2, "C"))
    unsure = "adr-0002 https://example.org/0002-c.md\n"
    repo.write("NOTES.md", f"ADR0002, ADR#2, ADR-0001/0002 [a](doc/adr/0001-a%20b.md)\n{unsure}")
    notes = rfds(repo).adopt(**SITE).notes
    mapped = "RFD 1002, RFD 1002, RFD 1001/1002 [a](rfd/1001-a%20b/README.md)\n"
    assert repo.read("NOTES.md") == mapped + unsure
    assert notes[-1].endswith("unchanged: adr-0002 (NOTES.md:2), 0002-c (NOTES.md:2)")


def test_a_citation_from_an_older_numbering_is_not_read_as_hexadecimal(repo):
    body = "Formerly RFD 0120 and RFD 0010. See RFD 1300, RFD 1010 and RFD 1011."
    for name in ("100a-a", "1010-b"):
        repo.write(f"{name}/README.md", readme(name[:4], "Title", body))
    change = rfds(repo).adopt(**SITE, hex=True)
    assert [new for _, new, _ in change.renamed] == ["1010", "1016", "1017"]
    assert repo.read("1010-a/README.md").endswith(
        "Formerly RFD 0120 and RFD 0010. See RFD 1300, RFD 1016 and RFD 1017.\n"
    )
    for digits in ("0120", "0010", "1300"):
        assert f"{digits} (1010-b/README.md:5)" in " ".join(change.notes)
