import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dibs import FileError
from dibs.formats.usda import layer as usda
from dibs.formats.usda.tokens import quote
from dibs.rfds.register.reading import Register
from dibs.rfds.sites.pen import PenLayer, SiteRow, new_pen_layer
from tests.support.rfds import PEN, array_register, row_register, usd_layer

TEXT = st.text(st.characters(codec="utf-8", exclude_characters="\0\r"), max_size=8) | st.text(
    "\"'\\#/*{}()\n@é", max_size=6
)
NAME = st.text("abS_1", min_size=1, max_size=3).map("n{}".format)
BREAK = st.sampled_from(
    ["\n", "\n\n\t", ' # a } "comment\n', ' // def "X" {\n  ', "\n/* a\n) */\n"]
)
SPACE = st.sampled_from([" ", "\t", "   ", " /* c */ "])


@st.composite
def strings(draw):
    """Any text, quoted and escaped in any of the ways that USD allows."""
    mark = draw(st.sampled_from(['"', "'", '"""', "'''"]))
    parts = []
    for char in draw(TEXT):
        ways = ["".join(form % byte for byte in char.encode()) for form in ("\\x%02x", "\\%03o")]
        if char in "\\\"'":
            ways = [f"\\{char}", *ways]
        elif char == "\n":
            ways = ["\\n", *["\n"] * (len(mark) == 3)]
        else:
            ways = [char, char, *ways]
        parts.append(draw(st.sampled_from(ways)))
    return mark + "".join(parts) + mark


@st.composite
def typed_values(draw):
    numbers = st.integers(-9999, 9999).map(str)
    kind, items = draw(
        st.sampled_from([("string", strings()), ("token", strings()), ("int", numbers)])
    )
    if draw(st.booleans()):
        return kind, draw(items)
    values = draw(st.lists(items, max_size=3))
    gap = draw(SPACE | BREAK if values else SPACE)
    last = draw(st.sampled_from(["", ","])) if values else ""
    return f"{kind}[]", f"[{gap}{f',{gap}'.join(values)}{last}{gap}]"


@st.composite
def prims(draw, name, depth=0):
    space, lines = draw(SPACE), []
    for key in draw(st.lists(NAME, max_size=3, unique=True)):
        kind, value = draw(typed_values())
        lead = draw(st.sampled_from(["", "custom ", "custom uniform "]))
        tail = draw(st.sampled_from(["", ";", ' (doc = "about")']))
        lines.append(f"{lead}{kind}{space}{key}{space}={space}{value}{tail}")
    if depth < 2:
        lines += [draw(prims(n, depth + 1)) for n in draw(st.lists(NAME, max_size=2, unique=True))]
    if draw(st.booleans()):
        lines.append('def "S1000"\n{\n  custom string slug = "usual"\n}')
    head = draw(st.sampled_from(["def", "def Scope", "over"]))
    doc = draw(st.sampled_from(["", f" (\n{draw(strings())}\n)"]))
    body = "".join(line + draw(BREAK) for line in lines)
    return f'{head}{space}"{name}"{doc}{draw(SPACE | BREAK)}{{{draw(BREAK)}{body}}}'


@st.composite
def layers(draw):
    keys = draw(st.lists(NAME, max_size=3, unique=True))
    custom = "".join("{1} {0} = {2}\n".format(key, *draw(typed_values())) for key in keys)
    return f"#usda 1.0\n(\ncustomLayerData = {{\n{custom}}}\n){draw(BREAK)}{draw(prims('Top'))}\n"


def listed(value):
    return value if isinstance(value, str | int) else list(value)


def plain(value):
    """A value's data without its places."""
    if isinstance(value.data, list):
        return [plain(item) for item in value.data]
    if isinstance(value.data, dict):
        return {key: plain(entry.value) for key, entry in value.data.items()}
    return value.data


def as_dibs_reads(prim):
    attributes = {name: plain(entry.value) for name, entry in prim.attributes.items()}
    return prim.name, attributes, [as_dibs_reads(child) for child in prim.children]


def as_usd_reads(prim):
    attributes = {attribute.name: listed(attribute.default) for attribute in prim.attributes}
    return prim.name, attributes, [as_usd_reads(child) for child in prim.nameChildren]


@settings(max_examples=100)
@given(layers())
def test_generated_layers_read_the_same_as_in_usd(text):
    theirs, ours = usd_layer(text), usda.parse(text, "layer.usda")
    assert [*map(as_dibs_reads, ours.prims)] == [*map(as_usd_reads, theirs.rootPrims)]
    custom = {key: plain(entry.value) for key, entry in ours.custom.items()}
    assert custom == {key: listed(value) for key, value in theirs.customLayerData.items()}


@given(st.text(st.characters(codec="utf-8", exclude_characters="\0")))
def test_any_text_is_written_so_that_usd_reads_it_back(text):
    layer = usd_layer(f'#usda 1.0\ndef "A" {{\nstring a = {quote(text)}\n}}\n')
    assert layer.GetAttributeAtPath("/A.a").default == text


SEEDS = [
    row_register({1000: "a", 1001: "b"}, deleted=[1002]),
    array_register({1000: "a", 1001: "b"}, {1002: 1000}),
    PenLayer(new_pen_layer(PEN), "").with_site(SiteRow(1, "a", "b", f"{PEN}.1.1"), "./S.usda"),
]
NOISE = st.text(max_size=2) | st.sampled_from(
    [
        *"\"'{}[]()=,;@\\#\n.<٣²",
        '"""',
        "/*",
        "None",
        "def",
        "[]",
        "9" * 5000,
        "1e999",
        "\\xff",
        "int",
    ]
)
WORDS = st.sampled_from(
    ["None", "1", "1.5", '"x"', '""', "[]", "[1]", "[[]]", "{}", "(1)", "float", "x"]
)


@settings(max_examples=1500)
@given(
    st.sampled_from(SEEDS),
    st.lists(
        st.tuples(st.integers(0, 2**16), st.integers(0, 12), NOISE | WORDS), min_size=1, max_size=3
    ),
    st.booleans(),
)
def test_damaged_layers_are_read_or_refused_with_a_line(text, damage, whole_words):
    for place, length, noise in damage:
        if whole_words:
            words = text.split(" ")
            n = [n for n, word in enumerate(words) if word.strip()][place % len(text.split()) // 2]
            words[n] = noise + "\n" * words[n].endswith("\n")
            text = " ".join(words)
        else:
            place = place * 7919 % len(text)
            text = text[:place] + noise + text[place + length :]
    for reader in (Register, PenLayer):
        try:
            reader(text, "layer.usda")
        except FileError as error:
            assert error.line
            assert error.hint


def test_a_register_cut_short_anywhere_is_never_a_shorter_table():
    for whole in SEEDS[:2]:
        for length in range(len(whole.rstrip())):
            with pytest.raises(FileError):
                Register(whole[:length] + "\n", "SERIALS.usda")


@pytest.mark.parametrize(
    ("line", "construct"),
    [
        ('def "B" (references = @other.usda@) {}', "references"),
        ('def "B" (prepend payload = @other.usda@) {}', "payload"),
        ('def "B" (active = false) {}', "inactive"),
        ('variantSet "v" = {}', "variantSet"),
        ("int a.timeSamples = {1: 2}", "timeSamples"),
        ('reorder nameChildren = ["B"]', "reorder"),
    ],
)
def test_what_is_not_supported_is_named_with_its_line(line, construct):
    with pytest.raises(FileError, match=f"layer.usda:3: uses .*{construct}"):
        usda.parse(f'#usda 1.0\ndef "A" {{\n{line}\n}}\n', "layer.usda")


@pytest.mark.parametrize(
    "line",
    [
        'string a = "x" string b = "y"',
        'def "B" { string a = "x" }',
        'def "B" {} def "C" {}',
        'def "B" {}\ndef "B" {}',
        'def "1B" {}',
        'int a = "3"',
        "int[] a = 1",
        "int[] a = [\n]",
        "token a = word",
        'string[] a = ["x" "y"]',
        'string a =\n"x"',
    ],
)
def test_what_usd_refuses_dibs_refuses(line):
    text = f'#usda 1.0\ndef "A" {{\n{line}\n}}\n'
    usd_layer("#usda 1.0\n")
    with pytest.raises(Exception, match="Error in"):
        usd_layer(text)
    with pytest.raises(FileError):
        usda.parse(text, "layer.usda")


@pytest.mark.parametrize("piece", ["[", '"', "/* ", "(a=", "@", "\\", 'def "A" {\n', "<"])
def test_a_megabyte_of_one_opening_is_refused_in_one_pass(piece):
    with pytest.raises(FileError):
        usda.parse('#usda 1.0\ndef "A" {\nint[] a = ' + piece * (2**20 // len(piece)), "layer.usda")
