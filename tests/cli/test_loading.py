import sys

import pytest

from tests.support.tickets import put_ticket

ID = "T-005zd00"
SCRIPT = (
    "import atexit, sys; from dibs.cli.main import main\n"
    "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
)
NEEDLESS = {
    f"show {ID}": "json dibs.tickets.patching dibs.tickets.scanning",
    "list --vault .": "dibs.tickets.board dibs.rfds.store",
    "next": "dibs.workspace.team.lines dibs.workspace.team.shared",
    "check": "hashlib yaml tempfile",
    f"close {ID}": "hashlib",
}


@pytest.mark.parametrize("command", NEEDLESS)
def test_a_command_loads_nothing_costly_that_it_has_no_use_for(repo, command):
    put_ticket(repo, ID[2:], "Export")
    repo.commit()
    loaded = repo.run(sys.executable, "-c", SCRIPT, *command.split()).stderr.split()
    assert "dibs.workspace.api" in loaded
    assert set(NEEDLESS[command].split()).intersection(loaded) == set()
