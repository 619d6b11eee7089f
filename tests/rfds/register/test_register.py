import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dibs import FileError
from dibs.rfds.check import history
from dibs.rfds.register import edit
from dibs.rfds.register.reading import read_register
from dibs.rfds.sites.pen import PenLayer
from tests.support.rfds import (
    array_register,
    codes,
    dibs_rows,
    problems,
    refusal,
    rfds,
    row_register,
    usd_layer,
    usd_rows,
    write_site,
)

REAL = ["array/SERIALS.usda", "rows/SERIALS.usda", "rows/SERIALS-vsekai-fabric.usda"]
SLUGS = {1000: "a", 1001: "b"}
ROWS, ARRAYS = row_register(SLUGS), array_register(SLUGS, {1002: 1000})
HAND_WRITTEN = """\
#usda 1.0
("A doc string"; customLayerData = {string site = '1'; string pen = "1.3.6.1.4.1.32473"})
def "Serials" { def "Acme" {
\tdef "Allocated" { def "Rfd" { string[] columns = ['serial', 'slug']
\t\tdef "S1001" ("Second") { string slug = 'b'; }  # the later one
\t\tdef "S1000" {
\t\t\t// why it is so
\t\t\ttoken slug = '''a'''
\t\t}
\t}
\t}
\tdef "Deleted" { def "Retired" { string[] columns = ["serial", "recorded_in"]
\t\tint[] serial = [
\t\t\t1002  # gone early
\t\t]; int[] recorded_in = [
\t\t\t1000,
\t\t]; }
\t}
}
}
"""


def real(corpus, name):
    return read_register((corpus / "registers" / name).read_text(encoding="utf-8"), name)


def expected(corpus, name):
    folder, _, file = name.partition("/")
    return json.loads((corpus / "registers" / folder / "expected.json").read_text())[file]


@pytest.mark.parametrize("name", REAL)
def test_real_registers_read_exactly_as_in_usd(corpus, name):
    register = real(corpus, name)
    rows = {str(serial): row for serial, row in register.rows.items()}
    deleted = {serial: row for serial, row in rows.items() if row.state == "deleted"}
    values = {str(serial): cells for serial, (_, cells) in dibs_rows(register).items()}
    assert expected(corpus, name) == {
        "site": register.site,
        "siteName": register.name,
        "arc": register.arc,
        "frozen": register.frozen,
        "allocated": {serial: row.slug for serial, row in rows.items() if row.state == "allocated"},
        "deleted": {serial: row.recorded_in for serial, row in deleted.items()},
        "deleted_slugs": {serial: row.slug for serial, row in deleted.items() if row.slug},
        "unused": sorted(row.serial for row in rows.values() if row.state == "unused"),
        "flight_level": {n: v["flight_level"] for n, v in values.items() if "flight_level" in v},
    }


def test_the_real_composing_layer_reads_as_in_usd(corpus, folder):
    name = "pen-66606.usda"
    for file in (name, "SERIALS.usda"):
        folder.write(file, (corpus / "registers/rows" / file).read_bytes())
    layer, wanted = PenLayer(folder.read(name), name), expected(corpus, f"rows/{name}")
    assert (layer.pen, layer.sublayers) == (wanted["pen"], wanted["subLayers"])
    assert list(map(str, layer.sites.values())) == wanted["sites"]
    assert layer.reserved == {int(row[0]) for row in wanted["sitesWithoutRegister"]}
    assert [site for site in layer.sites.values() if site.frozen] == wanted["sitesDecommissioned"]
    serials = rfds(folder).serials(skip_missing=True)
    assert [problem.path for problem in serials.problems] == wanted["unresolved"]
    assert {serial.site for serial in serials} == {1}
    assert [real(corpus, REAL[1]).scope.name] == wanted["composed_site_scopes"]


def test_the_real_step_from_arrays_to_rows_lost_nothing(corpus):
    arrays, rows = real(corpus, REAL[0]), real(corpus, REAL[1])
    assert list(history.compare(arrays, rows)) == []
    assert {p.code for p in history.compare(rows, arrays)} == {"serial-gone", "serial-reused"}


def test_the_real_repository_passes_check_and_takes_its_next_serial(corpus, repo):
    def lay_out(*names):
        repo.git("rm", "-rq", "--ignore-unmatch", ".")
        for name in names:
            rows = real(corpus, name).rows.items()
            write_site(repo, {serial: row.slug for serial, row in rows if row.state == "allocated"})
        for name in names:
            repo.write(name.partition("/")[2], (corpus / "registers" / name).read_bytes())

    lay_out(REAL[0])
    repo.commit()
    lay_out(*REAL[1:])
    repo.write("pen-66606.usda", (corpus / "registers/rows/pen-66606.usda").read_bytes())
    assert problems(repo, "main") == []
    assert rfds(repo).new("Next").oid == "urn:oid:1.3.6.1.4.1.66606.1.2.2231"
    assert "frozen" in refusal(repo, rfds(repo).new, "Next", site=1)
    assert rfds(repo).resolve("107c", hex=True).number == "1124"
    assert [site.state for site in rfds(repo).sites()] == [
        "frozen",
        "active",
        "reserved",
        "reserved",
    ]


def is_subsequence(short, long):
    rest = iter(long)
    return all(item in rest for item in short)


@pytest.mark.parametrize("name", REAL)
def test_an_append_to_a_real_register_only_adds(corpus, name):
    before = real(corpus, name)
    serial = before.highest + 1
    after = edit.add_row(before, "allocated", serial, {"slug": edit.text_cell("new")})
    assert usd_rows(after.text) == {**usd_rows(before.text), serial: ("allocated", {"slug": "new"})}
    units = list if name.startswith("array") else str.splitlines
    assert is_subsequence(units(before.text), units(after.text))


def test_upgrading_the_real_arrays_keeps_every_row_and_every_other_line(corpus):
    before = real(corpus, REAL[0])
    after = edit.upgrade(before)
    assert usd_rows(after.text) == usd_rows(before.text)
    assert not any(table.arrays for table in after.tables)
    gone = set(before.text.splitlines()) - set(after.text.splitlines())
    assert sorted(line.split()[2] for line in gone) == ["recorded_in", "serial", "serial", "slug"]


STEPS = st.lists(
    st.tuples(
        st.sampled_from(["add", "add", "slug", "delete", "freeze", "unfreeze", "upgrade"]),
        st.integers(1000, 1008),
        st.text('ab"\\\n#é', min_size=1, max_size=4),
    ),
    max_size=8,
)


ONE_A_LINE = ARRAYS.replace("[1000, 1001]", "[\n1000, # gone early\n1001\n]").replace(
    '"a", ', '\n"a",\n'
)
STARTS = [ROWS, ARRAYS, ONE_A_LINE, HAND_WRITTEN, row_register({}), array_register({})]


def test_an_array_can_be_emptied():
    register = read_register(ONE_A_LINE, "")
    for serial in (1001, 1000):
        register = edit.remove_row(register, register.rows[serial])
    assert list(usd_rows(register.text)) == [1002]
    assert "# gone early" in register.text


@settings(max_examples=200)
@given(st.sampled_from(STARTS), STEPS)
def test_whatever_dibs_writes_opens_in_usd_with_the_same_content(text, steps):
    register = read_register(text, "SERIALS.usda")
    model = {n: (row.state, row.slug or row.recorded_in) for n, row in register.rows.items()}
    for action, serial, slug in steps:
        row, before = register.rows.get(serial), register
        if action == "add" and not row:
            register = edit.add_row(register, "allocated", serial, {"slug": edit.text_cell(slug)})
            model[serial] = ("allocated", slug)
            if not register.rows[serial].table.arrays:
                assert is_subsequence(before.text.split("\n"), register.text.split("\n"))
        elif action == "slug" and row and row.state == "allocated":
            register = edit.set_cell(register, row, "slug", edit.text_cell(slug))
            model[serial] = ("allocated", slug)
        elif action == "delete" and row and row.state == "allocated":
            record = {"recorded_in": edit.number_cell(1000)}
            register = edit.move_row(register, row, "deleted", serial, record)
            model[serial] = ("deleted", 1000)
        elif action == "freeze":
            register = edit.freeze(register, slug)
            assert register.frozen
        elif action in ("unfreeze", "upgrade"):
            register = getattr(edit, action)(register)
    assert usd_rows(register.text) == dibs_rows(register)
    assert register.frozen == ("decommissioned" in usd_layer(register.text).customLayerData)
    assert model == {n: (r.state, r.recorded_in or r.slug) for n, r in register.rows.items()}
    for comment in ("Second", "the later one", "why it is so", "gone early"):
        assert (comment in register.text) == (comment in text)


def test_a_freeze_that_is_lifted_leaves_the_same_bytes():
    assert edit.unfreeze(edit.freeze(read_register(ROWS, ""), "Now")).text == ROWS


BROKEN = {
    "ragged": (ARRAYS.replace(', "b"]', "]"), "string[] slug"),
    "a column is missing": (ARRAYS.replace("string[] slug", "string[] other"), 'def "Rfd"'),
    "a repeated key": (ARRAYS.replace("[1000, 1001]", "[1000, 1000]"), "[1000, 1000]"),
    "a repeated array": (ARRAYS.replace('"b"]', '"b"]\nint[] serial = [1]'), "serial = [1]"),
    "a repeated row": (ROWS.replace('"S1001"', ' "S1000"'), ' def  "S1000"'),
    "two tables": (ARRAYS.replace("[1002]", "[1001]"), "[1001]"),
    "another site's": (ROWS.replace("S1001", "S2001"), "S2001"),
    "three digits": (ROWS.replace("S1001", "S101"), "S101"),
    "hexadecimal": (ROWS.replace("S1001", "S107c"), "S107c"),
    "no slug": (ROWS.replace('custom string slug = "b"', ""), "S1001"),
    "no columns": (ROWS.replace("columns", "cols"), "S1000"),
    "no Allocated": (ARRAYS.replace("Allocated", "Taken"), '"Acme"'),
    "no site": (ROWS.replace('site = "1"', 'site = "0"'), 'site = "0"'),
    "a wrong arc": (ROWS.replace('.1.1"', '.1.2"'), "string arc"),
    "cut short": (ROWS[: ROWS.index('"b"') + 3], '"b"'),
    "conflict markers": (
        ROWS.replace('"b"\n', '"b"\n<<<<<<< ours\n=======\n>>>>>>> theirs\n'),
        "<<<<<<<",
    ),
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_register_is_named_with_its_line_and_never_written(folder, fault):
    text, mark = BROKEN[fault]
    line = text[: text.index(mark)].count("\n") + 1
    with pytest.raises(FileError) as caught:
        read_register(text, "SERIALS.usda")
    assert caught.value.line == line
    site = rfds(write_site(folder, SLUGS, text))
    for action in (
        lambda: site.new("More"),
        lambda: site.retitle(1000, "Other"),
        lambda: site.delete(1000, recorded_in=1001),
        lambda: site.freeze(1),
        site.upgrade,
        site.serials,
    ):
        assert f"SERIALS.usda:{line}: " in refusal(folder, action)
    assert caught.value.code in codes(folder)
    listed = site.list()
    assert (len(listed), listed.problems[0].line) == (2, line)


def test_a_register_keeps_its_bom_and_line_ends(folder):
    write_site(folder, SLUGS, "\ufeff" + ROWS.replace("\n", "\r\n").rstrip())
    rfds(folder).new("c")
    wanted = row_register({**SLUGS, 1002: "c"})
    assert folder.read("SERIALS.usda") == "\ufeff" + wanted.replace("\n", "\r\n").rstrip()
