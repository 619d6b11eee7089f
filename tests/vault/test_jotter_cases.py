"""Jotter's own conformance cases."""

import json

import pytest

from dibs.core.errors import FileError
from dibs.formats.yaml import frontmatter
from dibs.formats.yaml.scalars import typed
from dibs.model.board import Patch
from dibs.vault import ids
from tests.support.vaults import note


@pytest.fixture(autouse=True)
def day_of_reading(monkeypatch):
    monkeypatch.setenv("DIBS_NOW", "2026-10-14T12:00:00Z")


def cases(folder):
    found = [
        (file.with_suffix(".md").read_bytes(), json.loads(file.read_bytes()))
        for file in sorted(folder.glob("*.json"))
    ]
    assert found
    return found


def in_jotters_words(card, keys):
    values = card.to_json()
    values |= {"bucket": card.status, "project_id": card.project}
    values["priority"] = card.priority or "none"
    return {key: values[key] for key in keys}


def test_every_task_reads_as_expected_before_and_after_an_edit(notes, corpus):
    own_titles = {"empty-frontmatter": "empty-frontmatter", "no-frontmatter": "Just a note"}
    for data, case in cases(corpus / "jotter/tasks"):
        stem, expected = case["context"]["file_stem"], case["expected"]
        project = notes.project(case["context"]["default_project_id"])
        notes.write(f"{project.name}/{stem}.md", data)
        if expected.get("error"):
            notes.refusal(FileError, project.update, stem, Patch(status="done"))
            continue
        if expected["title"] == "Untitled Task":
            expected["title"] = own_titles[stem]
        assert in_jotters_words(project.get(expected["id"]), expected) == expected
        edited = project.update(expected["id"], Patch(status="archive"))
        expected["bucket"] = "archive"
        if "updated_at" in expected:
            expected["updated_at"] = "2026-10-14T12:00:00Z"
        assert in_jotters_words(edited, expected) == expected


def test_every_project_reads_as_expected_and_keeps_its_text_through_an_edit(notes, corpus):
    for data, case in cases(corpus / "jotter/projects"):
        name, expected = case["context"]["dir_name"], case["expected"]
        notes.write(f"{name}/index.md", data)
        project = notes.vault().project(name)
        manifest = project.manifest()
        found = vars(manifest) | {"id": project.name}
        found["buckets"] = [bucket._asdict() for bucket in manifest.buckets]
        extra, body = expected.pop("extra", {}), expected.pop("body", None)
        assert {key: found[key] for key in expected} == expected

        project.add_bucket({"title": "Later"})
        assert project.update_manifest({"title": "Renamed"}).buckets[:-1] == manifest.buckets
        values, text = frontmatter.read(notes.read(f"{name}/index.md"))
        assert extra.items() <= typed(values).items()
        assert body in (None, text)


def test_slugs_and_reserved_names_are_jotters(corpus):
    table = json.loads((corpus / "jotter/filenames/slug.json").read_bytes())
    assert [ids.slug_of(c["title"]) for c in table["cases"]] == [c["slug"] for c in table["cases"]]
    assert all(map(ids.id_fault, table["reserved"]))


def test_older_keywords_resolve_on_the_day_of_reading(notes, corpus, monkeypatch):
    for case in json.loads((corpus / "jotter/planned/legacy.json").read_bytes())["cases"]:
        monkeypatch.setenv("DIBS_NOW", case["today"] + "T12:00:00Z")
        card = notes.card(note(f"planned_date: {case['value']}"))
        assert card.details["planned_date"] == case["expected"], case
        assert notes.problems() == []
