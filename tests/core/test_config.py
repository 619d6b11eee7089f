import pytest

import dibs


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("dibs.toml", '[tickets]\ndir = "work"\n'),
        ("dibs.toml", '\ufeff[tickets]\r\ndir = "work"'),
        ("pyproject.toml", '[tool.dibs.tickets]\ndir = "work"\n'),
        ("pyproject.toml", '[tool]\ndibs = {tickets = {dir = "work"}}\n'),
    ],
)
def test_settings_are_found_from_any_subfolder(repo, name, text):
    repo.write(name, text)
    repo.write("src/deep/file", "")
    assert dibs.open(repo.path / "src/deep").add("One").path.startswith("work/")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[ticket]\ndir = "x"', "ticket is not a setting\nhint: did you mean tickets?"),
        ('[tickets]\ndri = "x"', "did you mean tickets.dir?"),
        ("base = 3", "base is 3\nhint: make it text in quotes"),
        ('[vault]\nnew_ids = "uuid"', '"ulid" or "slug"'),
        ("tickets = 1", "make it a table"),
        ("base = ", "is not valid TOML"),
    ],
)
def test_a_wrong_setting_is_named_with_its_remedy(repo, text, message):
    repo.write("dibs.toml", text)
    with pytest.raises(dibs.FileError, match=r"dibs\.toml") as raised:
        dibs.open(repo)
    assert message in raised.value.describe()


def test_a_broken_pyproject_without_settings_for_dibs_is_none_of_its_business(repo):
    repo.write("pyproject.toml", "[project\n")
    assert dibs.open(repo).add("One").title == "One"
