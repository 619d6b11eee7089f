import pytest

from tests.support.vaults import Notes


@pytest.fixture
def notes(tmp_path):
    return Notes(tmp_path.resolve() / "vault")
