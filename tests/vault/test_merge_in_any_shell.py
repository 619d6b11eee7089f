import pytest

from tests.support.vaults import note


@pytest.mark.parametrize("named", ["notes", "../elsewhere"])
def test_the_vault_that_the_shell_names_does_not_change_a_merge(repo, monkeypatch, named):
    repo.write("dibs.toml", '[vault]\ndir = "notes"\n[vault.stages]\nsent = "closed"\n')
    repo.write("notes/p/a.md", note("status: open"))
    repo.dibs("init")
    repo.commit()
    for branch, status in (("theirs", "sent"), ("ours", "doing")):
        repo.git("checkout", "--quiet", "-b", branch, "main")
        repo.write("notes/p/a.md", note(f"status: {status}"))
        repo.commit()
    monkeypatch.setenv("DIBS_VAULT", named)
    repo.git("merge", "theirs")
    assert repo.read("notes/p/a.md") == note("status: sent")
