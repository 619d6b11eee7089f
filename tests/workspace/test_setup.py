import json
import tomllib

import pytest

import dibs

SERVER = {"command": "dibs", "args": ["mcp"]}
TEAM = {"file_names": "keep", "order": "priority"}


def there_and_back(repo, **options):
    """The files after `init`; checks that it is safe to repeat, and that undo leaves no trace."""
    before = repo.snapshot()
    assert dibs.open(repo).init(**options)
    after = repo.snapshot()
    assert dibs.open(repo).init(**options) == () and repo.snapshot() == after
    assert dibs.open(repo).init(**options, undo=True)
    assert dibs.open(repo).init(**options, undo=True) == () and repo.snapshot() == before
    return {name: data.decode("utf-8-sig") for name, data in after.items()}


def test_a_team_gets_the_driver_and_its_settings_and_with_a_remote_shared_claims(repo):
    assert tomllib.loads(there_and_back(repo, team=True)["dibs.toml"]) == {"tickets": TEAM}
    clone = repo.clone("clone", "--origin", "up")
    assert 'added to dibs.toml: [claims] remote = "up"' in clone.dibs("init", "--team").stdout
    assert "merge=dibs" in clone.read(".gitattributes")
    assert dibs.open(clone).start(dibs.open(clone).add("One").id)[0].claimed_by.expires


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dibs.toml", '# Ours\nbase = "main"'),
        ("dibs.toml", '\ufeff[ tickets ] # ours\r\ndir = "t"\r\n\r\n[rfds]\r\ndir = "r"\r\n'),
        ("dibs.toml", 'tickets.dir = "t"\n'),
        ("dibs.toml", '[tickets]\norder = "priority"\n'),
        (
            "pyproject.toml",
            '[tool.dibs]\nbase = "main"\n\n[x]\ny = """\n[tool.dibs.tickets]\n"""\n',
        ),
        ("pyproject.toml", '[tool.dibs]\ntickets.dir = "t"\n'),
    ],
)
def test_the_settings_join_those_that_are_there_however_they_are_written(repo, name, text):
    repo.write(name, text)
    after = there_and_back(repo, team=True)
    values = tomllib.loads(after[name])
    assert values.get("tool", {}).get("dibs", values)["tickets"].items() >= TEAM.items()
    assert after.keys() == {name, ".gitattributes"}


def test_a_teams_own_choices_stay(repo):
    repo.write("dibs.toml", '[tickets]\nfile_names = "title"\n')
    repo.git("remote", "add", "origin", repo.path)
    assert 'file_names stays "title"' in repo.dibs("init", "--team").stderr
    repo.write("dibs.toml", repo.read("dibs.toml") + "lease_hours = 2\n")
    dibs.open(repo).init(team=True, undo=True)
    assert (
        repo.read("dibs.toml") == '[tickets]\nfile_names = "title"\n\n[claims]\nlease_hours = 2\n'
    )


@pytest.mark.parametrize(
    ("guide", "servers"),
    [
        (None, None),
        ("# Rules\n", '{\n\t"mcpServers": {\n\t\t"a": {"n": 1.0, "s": "}\\u00e9"}\n\t}\n}\n'),
        ("\ufeff# Rules\r\n\r\nBe kind.", '\ufeff{\r\n  "other": [1, 2]\r\n}'),
        ("Größe\n\n", '{"mcpServers":{}}'),
        ("x", "{}\n"),
    ],
)
def test_agents_get_a_block_and_a_server_and_nothing_else_changes(repo, guide, servers):
    if guide:
        repo.write("AGENTS.md", guide)
        repo.write(".mcp.json", servers)
    after = there_and_back(repo, agents=True)
    assert after.keys() == {"AGENTS.md", ".mcp.json"}
    assert after["AGENTS.md"].startswith((guide or "").lstrip("\ufeff"))
    assert "dibs prime" in after["AGENTS.md"]
    assert json.loads(after[".mcp.json"])["mcpServers"]["dibs"] == SERVER


def test_an_old_block_is_renewed_in_place_and_a_server_of_ones_own_stays(repo):
    repo.write("AGENTS.md", "Above\n<!-- dibs:begin -->\nOutdated\n<!-- dibs:end -->\nBelow\n")
    own = repo.write(".mcp.json", '{"mcpServers": {"dibs": {"command": "uvx"}}}').read_text()
    assert repo.json("init", "--agents") == {
        "changed": ["updated in AGENTS.md: how to work with dibs"]
    }
    assert "Outdated" not in repo.read("AGENTS.md")
    dibs.open(repo).init(agents=True, undo=True)
    assert (repo.read("AGENTS.md"), repo.read(".mcp.json")) == ("Above\nBelow\n", own)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".mcp.json", "{,}"),
        (".mcp.json", '{"mcpServers": []}'),
        ("AGENTS.md", "<!-- dibs:begin -->\nMine\n"),
        ("AGENTS.md", b"\xff"),
        ("dibs.toml", 'tickets = { dir = "t" }\n'),
    ],
)
def test_a_file_that_cant_be_added_to_is_named_and_nothing_changes(repo, name, text):
    repo.write(name, text)
    before = repo.snapshot()
    with pytest.raises(dibs.FileError, match=name):
        dibs.open(repo).init(team=True, agents=True)
    assert repo.snapshot() == before and "merge.dibs" not in repo.git("config", "--list")
