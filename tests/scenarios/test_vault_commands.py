"""Someone points the `dibs` command at a vault of many years."""

import os
import subprocess

import pytest

from tests.support.repos import DIBS
from tests.support.vaults import note

PERSON = note("type: person", "aliases:", "  - Sam", body="| a | b |\n|---|---|\n![[a.png]]")


@pytest.fixture
def vault(folder, monkeypatch):
    monkeypatch.setenv("DIBS_VAULT", str(folder.path))
    folder.write(".obsidian/templates.json", '{"folder": "Templates"}')
    folder.write("Templates/Daily.md", note("created: {{date}} {{time}}"))
    folder.write("Daily/2024-01-01.md", "Dear diary\n")
    folder.write("People/Sam.md", PERSON.replace("\n", "\r\n"))
    folder.write("Work/Plan.md", note("status: Waiting", body="# Ship it\n"))
    folder.write("Work/Acme/Plan.md", note("status: todo"))
    return folder


def ids(cards):
    return [f"{card['project']}/{card['id']}" for card in cards]


def test_reading_writes_nothing_and_a_move_adds_one_line(vault):
    before = vault.snapshot()
    assert ids(vault.json("list")) == [
        "Daily/2024-01-01",
        "People/Sam",
        "Work/Plan",
        "Work:Acme/Plan",
    ]
    assert ids(vault.json("search", "SHIP")) == ["Work/Plan"]
    assert vault.json("show", "Sam")["extra"] == {"aliases": ["Sam"]}
    assert "Waiting" in vault.dibs("board").stdout
    assert vault.json("check")["problems"] == []
    assert vault.snapshot() == before

    vault.dibs("start", "Sam")
    moved = PERSON.replace("Sam\n", "Sam\nstatus: in-progress\n").replace("\n", "\r\n")
    assert vault.snapshot() == before | {"People/Sam.md": moved.encode()}


def test_flags_and_an_archived_project_keep_notes_off_the_board(vault):
    vault.write("Work/index.md", note("archived: true"))
    assert ids(vault.json("list", "--require", "status")) == ["Work:Acme/Plan"]
    excluded = ("--exclude", "Templates", "--exclude", "Daily/*", "--exclude", "Acme")
    assert ids(vault.json("list", *excluded)) == ["People/Sam"]
    assert ids(vault.json("list", "-p", "Work")) == ["Work/Plan"]


def test_refusals_say_what_to_do(vault):
    assert "-p Work" in vault.refused("close", "Plan")
    assert "-p " in vault.refused("add", "Which project?")
    assert "backlog, todo, in-progress" in vault.refused("move", "Sam", "someday")
    assert "no comments" in vault.refused("comment", "Sam", "Hello")
    assert "reserved" in vault.refused("add", "T", "-p", "New", "--id", "index")
    assert "2031-02-30" in vault.refused("edit", "Sam", "--due", "2031-02-30")


def test_any_id_works_in_every_command(vault):
    odd = "Café 100% #1 what? 日本"
    before = vault.snapshot()
    card = vault.json(
        "add", "no", "-p", "Home", "--id", odd, "--priority", "HIGH", "--due", "2027-01-02"
    )
    assert (card["title"], card["priority"], card["due_date"]) == ("no", "high", "2027-01-02")
    assert vault.json(odd.replace("é", "e\u0301"))["path"] == f"Home/{odd}.md"
    moved = vault.json("edit", odd, "--to-project", "Work", "--set", "zip=01234")
    assert moved["extra"] == {"zip": "01234"}
    vault.dibs("move", odd, "--before", "Plan", "-p", "Work")
    assert ids(vault.json("list", "--status", "waiting")) == [f"Work/{odd}", "Work/Plan"]
    assert vault.json("close", odd)[0]["column"] == "done"
    vault.dibs("delete", odd, "--yes")
    assert vault.snapshot() == before


def test_a_broken_note_is_named_and_the_others_still_work(vault):
    broken = vault.write("Work/Broken.md", note("title: T", "assignee: [@sam]")).read_bytes()
    vault.write(os.fsdecode(b"Work/caf\xe9.md"), "")
    listed = vault.dibs("list", "-p", "Work")
    assert "Plan" in listed.stdout and "Work/Broken.md:3" in listed.stderr
    vault.dibs("add", "Another", "-p", "Work")
    assert "Work/Broken.md:3" in vault.refused("close", "Broken")
    assert [p["code"] for p in vault.json("check", code=1)["problems"]] == ["unreadable"] * 2
    assert vault.snapshot()["Work/Broken.md"] == broken


def at_once(vault, commands):
    running = [
        subprocess.Popen([DIBS, *words], cwd=vault, stdout=subprocess.DEVNULL) for words in commands
    ]
    assert [process.wait() for process in running] == [0] * len(running)


def test_sixteen_processes_that_add_one_title_get_sixteen_tasks(vault):
    vault.write("dibs.toml", '[vault]\nnew_ids = "slug"\n')
    at_once(vault, [("add", "Same title", "-p", "New")] * 16)
    found = set(ids(vault.json("list", "-p", "New")))
    assert len(found) == len(os.listdir(vault.path / "New")) == 16
    assert "New/same-title" in found


def test_twenty_processes_that_each_add_a_tag_lose_none(vault):
    tags = {f"t{n}" for n in range(20)}
    at_once(vault, [("edit", "Sam", "--tag", tag) for tag in tags])
    assert set(vault.json("show", "Sam")["tags"]) == tags


def test_the_next_write_clears_away_what_a_killed_writer_left(vault):
    leftover = vault.write("People/.tmp_dibs-0123456789ab", "half")
    assert ids(vault.json("list", "-p", "People")) == ["People/Sam"]
    vault.dibs("close", "Sam")
    assert not leftover.exists()
