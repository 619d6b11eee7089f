"""REST gives the library's answers about RFDs."""

from tests.support.rfds import adr, rfds
from tests.support.web import serving


def test_rfds_are_searched_linked_indexed_and_drawn(repo):
    repo.write("ADR/ADR001-poll.md", adr(1, "Poll", body="A walrus."))
    repo.write("ADR/20240105-push.md", "# Push\n\n- Status: proposed\n\nAnother walrus.\n")
    with serving(repo) as api:
        link = {"relation": "amends", "number": "001"}
        assert api.post("/api/rfds/20240105-push/links", json=link).json()["links"] == [link]
        found = api.ok("GET", "/api/rfds?search=walrus&state=accepted")
        assert found == repo.json("rfd", "search", "walrus", "--state", "accepted")
        assert [rfd["links"] for rfd in found] == [
            [{"relation": "amended-by", "number": "20240105-push"}]
        ]
        assert api.ok("GET", "/api/rfds/graph") == rfds(repo).graph().to_json()
        assert api.ok("GET", "/api/rfds/index") == {"table": rfds(repo).index()}
        assert api.post("/api/rfds/1/links", json=link).status_code in (400, 422)


def test_pages_link_a_document_that_is_cited_by_its_name_or_by_a_link(repo):
    repo.write("rfcs/0001/README.md", "# Poll\n\nRFC 2119, and RFC 20240105-push.\n")
    repo.write("rfcs/20240105-push.md", "# Push\n\nUnlike [the first](0001/).\n")
    with serving(repo) as api:
        first, second = (api.get(f"/rfd/{name}").text for name in ("0001", "20240105-push"))
    assert ">RFC 20240105-push</a>" in first
    assert "dangling" not in first + second
    assert "Cited by" in first
    assert "Cited by" in second
