"""Front matter in documents is read and written as YAML. PyYAML's own loader is the judge."""

import pytest
import yaml

from dibs import FileError
from tests.support.rfds import codes, rfds

PATH = "docs/decisions/0001-old.md"
TITLES = {
    "title: >-\n  Poll for\n  uploads\n": "Poll for uploads",
    "title: | # why\n  Poll for\n\n  uploads\n\n": "Poll for uploads",
    "title:\n  Poll for\n  uploads\n": "Poll for uploads",
    "title: Poll for\n  uploads\n": "Poll for uploads",
    "title: 'Don''t poll'\n": "Don't poll",
    'title: "Say \\"hi\\": ok"\n': 'Say "hi": ok',
    'title: "Caf\\u00e9 \\\n  time" # it\'s "late"\n': "Café time",
    "title: C# or F# # which\n": "C# or F#",
    "'title': !!str 2027\n": "2027",
    "short: &name Poll\ntitle: *name\n": "Poll",
    'note: "é\ntitle: no"\ntitle: Poll\n': "Poll",
    "title: ~\n": "old",
    "title:\n": "old",
}
NEW_TITLES = ['It\'s "a": b #c \\n', "yes", "1.10", "- [x]", "{é} TITLE", "Plain words"]


def document(keys, closing="---"):
    return f"---\n{keys}tags: [a]  # kept\n{closing}\n\nText.\n"


def loaded(folder, path):
    return yaml.safe_load(folder.read(path).split("---\n")[1])


@pytest.mark.parametrize("keys", TITLES)
def test_a_title_is_listed_and_replaced_whole_however_yaml_spells_it(folder, keys):
    folder.write(PATH, document(keys))
    others = loaded(folder, PATH)
    site = rfds(folder)
    assert site.list()[0].title == TITLES[keys]
    for title in NEW_TITLES:
        changed = site.retitle(1, title)
        assert changed.title == title
        assert loaded(folder, changed.path) == {**others, "title": title}
        assert folder.read(changed.path).endswith("\ntags: [a]  # kept\n---\n\nText.\n")


def test_a_title_that_is_also_the_heading_changes_in_both_and_keeps_its_line_ends(folder):
    folder.write(PATH, "\ufeff---\r\ntitle: 'Don''t'\r\n---\r\n# Don't\r\n")
    path = rfds(folder).retitle(1, "Won't").path
    assert folder.read(path) == "\ufeff---\r\ntitle: 'Won''t'\r\n---\r\n# Won't\r\n"


@pytest.mark.parametrize(
    ("keys", "after"),
    [
        ("status: >-\n  accepted\n", "rejected"),
        ("status:\n  accepted\n", "rejected"),
        ("Status: 'accepted (Bo''s call: #4)'\n", "rejected (Bo's call: #4)"),
        ('state: "accepted, \\"for now\\""\n', 'rejected, "for now"'),
        ("status:\n  - accepted\n", ["rejected"]),
        ("status: [accepted]\n", ["rejected"]),
    ],
)
def test_a_state_changes_and_keeps_what_is_said_beside_it(folder, keys, after):
    folder.write(PATH, document(keys))
    site = rfds(folder)
    assert site.list()[0].state == "accepted"
    assert site.state(1, "rejected").state == "rejected"
    assert loaded(folder, PATH) == {keys.partition(":")[0]: after, "tags": ["a"]}


def test_superseding_writes_yaml_and_a_new_document_follows_the_keys(folder):
    folder.write(PATH, document("title: >-\n  Poll\n'status': >-\n  accepted\n"))
    made = rfds(folder).new("Queue", supersedes=1)
    assert loaded(folder, PATH)["status"] == "superseded by ADR-0002"
    assert loaded(folder, made.path) == {"title": "Queue", "status": "proposed"}


@pytest.mark.parametrize("title", NEW_TITLES[:1] + NEW_TITLES[3:])
@pytest.mark.parametrize("placeholder", ["TITLE", "'TITLE'", "{TITLE}", ">-\n  A short\n  title"])
def test_a_template_is_filled_in_as_yaml(folder, placeholder, title):
    keys = f'title: {placeholder}\nabout: "On TITLE"\nalso: [TITLE, 1]\nid: NUMBER\nday: DATE\n'
    folder.write("docs/decisions/template.md", document(keys + "status: >-\n  {open | shut}\n"))
    made = rfds(folder).new(title)
    assert loaded(folder, made.path) == {
        **yaml.safe_load("{id: 1, day: 2026-12-01, status: proposed, tags: [a]}"),
        "title": title,
        "about": f"On {title}",
        "also": [title, 1],
    }
    assert rfds(folder).list() == [made]


@pytest.mark.parametrize("closing", ["---", "..."])
@pytest.mark.parametrize(
    ("line", "title", "after"),
    [
        ("title: Queues: why # kept", "Queues: why", "title: New # kept"),
        ("title: 'Don't'", "Don't", "title: 'New'"),
        ("title:[RFC] Queues", "[RFC] Queues", "title: New"),
        ("title: >-\n  Sound", "Sound", "title: New"),
    ],
)
def test_front_matter_that_is_not_yaml_is_still_read_and_edited_key_by_key(
    folder, line, title, after, closing
):
    broken = "by: {a | [b](c)}\n"
    folder.write(PATH, document(f"{line}\n{broken}status: open\n", closing))
    site = rfds(folder)
    assert (site.list()[0].title, codes(folder)) == (title, ["broken-link"])
    site.state(1, "shut")
    path = site.retitle(1, "New").path
    assert folder.read(path) == document(f"{after}\n{broken}status: shut\n", closing)


@pytest.mark.parametrize(
    "keys", ["status: &s open\nwas: *s\n", "status:\n  - open\n  - late\n", "status: @\n  c\n"]
)
def test_a_change_that_would_lose_or_alter_other_text_is_refused(folder, keys):
    folder.write(PATH, document(keys))
    with pytest.raises(FileError, match="status can't be changed") as refused:
        rfds(folder).state(1, "shut")
    assert (refused.value.path, folder.read(PATH)) == (PATH, document(keys))


def test_a_skills_name_is_checked_and_renamed_as_yaml(folder):
    site = rfds(folder)
    site.init(site=1, name="acme", pen=32473)
    made = site.new("Old", skill=True)
    skill = made.path.replace("README", "SKILL")
    folder.write(skill, "---\nname: >-\n  old\ndescription:\n  Use it.\n---\n")
    assert codes(folder) == []
    skill = site.retitle(made.number, "No").path.replace("README", "SKILL")
    assert loaded(folder, skill) == {"name": "no", "description": "Use it."}
