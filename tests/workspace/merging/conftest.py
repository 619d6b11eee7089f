import pytest

import dibs
from tests.support.merges import KINDS


@pytest.fixture(params=KINDS)
def kind(request):
    return KINDS[request.param]


@pytest.fixture(params=["driver", "plain git"])
def driver(request):
    return request.param == "driver"


@pytest.fixture
def main(repo, kind, driver):
    """A repository with one record."""
    kind.start(repo)
    kind.add(repo, 0, "Export stalls")
    if driver:
        dibs.open(repo).init()
    repo.commit()
    return repo
