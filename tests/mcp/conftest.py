import pytest

from tests.support.mcp import in_process


@pytest.fixture
def agent(repo):
    with in_process(repo) as connected:
        yield connected
