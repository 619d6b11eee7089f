import pytest

from dibs import DibsError
from dibs.git.home import Home
from dibs.importers.github import import_github
from dibs.importers.github.repository import choose_repository
from dibs.importers.github.settings import api_address
from tests.support.github import FakeGitHub

TOKEN = "made-up-for-this-test"


def refusal(workspace, **options):
    with pytest.raises(DibsError) as refused:
        import_github(workspace, all=True, **options)
    assert refused.value.hint
    assert TOKEN not in refused.value.describe()
    return refused.value.describe()


@pytest.mark.parametrize("name", ["GITHUB_TOKEN", "GH_TOKEN"])
def test_a_private_repository_needs_the_token(workspace, github, remote, monkeypatch, name):
    remote.add_issue(comments=["One"])
    github.token = TOKEN
    assert "for a private repository" in refusal(workspace)
    monkeypatch.setenv(name, "wrong")
    assert "401: Bad credentials" in refusal(workspace)
    monkeypatch.setenv(name, f"{TOKEN}\n")
    assert len(import_github(workspace, all=True).tickets) == 1


def test_the_token_goes_to_no_other_server(workspace, github, remote, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    with FakeGitHub() as other:
        github.answer_next((301, {"location": f"{other.url}/issues"}, {}))
        assert "leads to another server" in refusal(workspace)
        github.answer_next((200, {"link": f'<{other.url}/issues>; rel="next"'}, []))
        assert "leads to another server" in refusal(workspace)
        remote.add_issue(comments=["One"])
        github.answer_next((200, {}, [remote.as_json(1) | {"comments_url": other.url}]))
        [ticket] = import_github(workspace, all=True).tickets
    assert other.requests == []
    assert workspace.show(ticket.id).comments[0].body == "One"


def test_the_token_is_in_no_message(workspace, github, remote, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    github.answer_next((403, {}, {"message": f"{TOKEN} may not read this"}))
    assert "403: *** may not read this" in refusal(workspace)
    monkeypatch.setenv("GITHUB_TOKEN", f"{TOKEN}\nmore")
    assert "GITHUB_TOKEN holds characters" in refusal(workspace)


@pytest.mark.parametrize(
    "address", ["http://github.example", "github.example", f"https://a:{TOKEN}@github.example", ":"]
)
def test_an_address_that_would_expose_the_token_is_refused(monkeypatch, address):
    monkeypatch.setenv("GITHUB_API_URL", address)
    with pytest.raises(DibsError, match="must be an https") as refused:
        api_address()
    assert TOKEN not in refused.value.describe()


def test_an_enterprise_address_keeps_its_path(workspace, github, remote, monkeypatch):
    monkeypatch.setenv("GITHUB_API_URL", f"{github.url}/api/v3/")
    github.answer_next((200, {}, []))
    import_github(workspace, all=True)
    assert github.requests[0].path == "/api/v3/repos/acme/app/issues"


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((200, {}, b"<html>Sign in</html>"), "it is not JSON"),
        ((200, {}, {"message": "Hello"}), "another shape"),
        ((200, {}, [{"number": 1}, 7]), "lacks one of its parts"),
        ((200, {"link": '<?per_page=100>; rel="next"'}, []), "in a circle"),
        ((301, {"location": "/again"}, {}), "redirects again and again"),
        ((410, {}, {"message": "Issues are disabled"}), "has its issues turned off"),
        ((500, {}, b"Oops"), "GitHub answered 500"),
    ],
)
def test_a_strange_answer_is_explained(repo, workspace, github, remote, answer, said):
    github.intercept = lambda _: answer
    assert said in refusal(workspace)
    assert repo.snapshot() == {}


def test_a_connection_that_drops_is_explained(workspace, github, remote):
    def hang_up(_):
        raise ConnectionResetError

    github.intercept = hang_up
    assert "127.0.0.1 can't be reached" in refusal(workspace)


@pytest.mark.parametrize(
    "address",
    [
        "https://github.com/acme/my.app",
        f"https://x-access-token:{TOKEN}@github.com/acme/my.app.git/",
        "git@github.com:acme/my.app.git",
        "ssh://git@ssh.github.com:443/acme/my.app.git",
        "git@github.com-work:acme/my.app",
    ],
)
def test_the_repository_is_read_from_any_form_of_origin(repo, address):
    repo.git("remote", "add", "origin", address)
    assert choose_repository(Home(str(repo.path)), None) == "acme/my.app"


def test_an_origin_elsewhere_is_not_taken_for_one_on_github(repo, monkeypatch):
    monkeypatch.delenv("GITHUB_API_URL", raising=False)
    repo.git("remote", "add", "origin", f"https://ada:{TOKEN}@git.example.org/acme/app")
    with pytest.raises(DibsError, match=r"origin is on git\.example\.org") as refused:
        choose_repository(Home(str(repo.path)), None)
    assert TOKEN not in refused.value.describe()


@pytest.mark.parametrize("name", [None, "app", "acme/..", "acme/app/issues", "acme/app?x=1"])
def test_a_missing_or_malformed_repository_makes_no_request(workspace, github, name):
    assert "--repo OWNER/NAME" in refusal(workspace, repo=name)
    assert github.requests == []
