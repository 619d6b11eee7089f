"""RFD commands, failed and killed at each file operation.

test_faults.py has `retitle` and `promote`; tests/rfds cuts the others short.
"""

import pytest

from tests.scenarios import test_faults
from tests.support.rfds import adr, array_register, readme, start_site, write_site

pytestmark = test_faults.pytestmark

PLAN = "## Implementation Plan\n\n1. Store it\n2. Read it"


def empty(repo):
    pass


def site(repo):
    start_site(repo, "First")
    repo.write("rfd/1000-first/README.md", readme(1000, "First", PLAN))


def arrays(repo):
    write_site(repo, {1000: "a"}, array_register({1000: "a"}))


def plain(repo):
    repo.write("doc/adr/0001-a.md", adr(1, "A"))


COMMANDS = [
    (empty, "init", "--site", "1", "--name", "acme", "--pen", "32473"),
    (site, "state", "1000", "published"),
    (plain, "delete", "1", "--yes"),
    (arrays, "upgrade"),
    (site, "tickets", "1000", "--yes"),
]


@pytest.mark.parametrize("case", COMMANDS, ids=lambda case: f"{case[0].__name__} {case[1]}")
def test_each_file_stays_whole_and_a_second_run_finishes_the_job(repo, case):
    prepare, *args = case
    rule = test_faults.test_each_file_stays_whole_and_a_second_run_finishes_the_job
    rule(repo, (prepare, "rfd", *args))
