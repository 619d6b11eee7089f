from tests.support.rfds import adr


def test_an_agent_searches_links_and_supersedes_several(repo, agent):
    repo.write("doc/adr/0001-a.md", adr(1, "A", body="A walrus."))
    repo.write("doc/adr/0002-b.md", adr(2, "B"))
    repo.write("doc/adr/short-template.md", "# TITLE\n\nStatus: Draft\n")
    repo.write("doc/adr/template.md", "# TITLE\n")
    linked = agent.call("rfd_link", number=2, relation="extends", other=1)
    assert linked["links"] == [{"relation": "extends", "number": "0001"}]
    assert (
        agent.call("rfd_create", title="C", supersedes="1, 2", template="short")["state"] == "Draft"
    )
    assert agent.call("rfd_list", state="superseded")["total"] == 2
    assert agent.call("rfd_list", search="walrus")["rfds"] == repo.json("rfd", "search", "walrus")
