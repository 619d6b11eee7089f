import subprocess
import sys

import pytest

import dibs


def modules_after(code, folder):
    probe = f"import sys, dibs; here = dibs.open('.'); {code}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", probe], cwd=folder.path, capture_output=True, text=True, check=True
    )
    return done.stdout.split()


def test_showing_a_ticket_loads_no_yaml_reader_even_if_it_has_front_matter(repo):
    ticket = dibs.open(repo.path).add("Poll")
    repo.write(ticket.path, f"---\na: >-\n  b\n---\n{repo.read(ticket.path)}")
    loaded = modules_after(f"assert here.show({ticket.id!r}).title == 'Poll'", repo)
    # The model takes only the type of a raw value from there.
    assert {n for n in loaded if "yaml" in n} <= {"dibs.formats.yaml", "dibs.formats.yaml.scalars"}


@pytest.mark.parametrize(("title", "needs_parser"), [("'Poll'", False), (">-\n  Poll", True)])
def test_listing_rfds_loads_the_yaml_parser_only_if_it_is_needed(folder, title, needs_parser):
    folder.write("doc/adr/0001-a.md", f"---\ntitle: {title}\nstatus: open\n---\n")
    loaded = modules_after("assert here.rfds.list()[0].title == 'Poll'", folder)
    assert ("yaml" in loaded) == needs_parser
