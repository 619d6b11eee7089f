from dibs.formats.diagrams import Edge, Node, dot, mermaid

NODES = [Node("end", "Ship"), Node("b", "Test", faint=True)]
EDGES = [Edge("b", "end", "blocks"), Edge("end", "b", dashed=True)]


def test_mermaid_numbers_its_nodes():
    assert mermaid(NODES, EDGES).splitlines() == [
        "flowchart LR",
        '  n1["Ship"]',
        '  n2["Test"]',
        '  n2 -->|"blocks"| n1',
        "  n1 -.-> n2",
        "  classDef faint opacity:0.5",
        "  class n2 faint",
    ]


def test_dot_keeps_the_ids():
    assert dot(NODES, EDGES).splitlines()[3:] == [
        '  "end" [label="Ship"];',
        '  "b" [label="Test", color=gray, fontcolor=gray];',
        '  "b" -> "end" [label="blocks"];',
        '  "end" -> "b" [style=dashed];',
        "}",
    ]


def test_labels_stay_text():
    nodes = [Node("a", '"] <b>`x`\n\\N &lt;')]
    assert mermaid(nodes, []).splitlines()[1] == (
        '  n1["#34;#93; #60;b#62;#96;x#96; #92;N #38;lt#59;"]'
    )
    assert dot(nodes, []).splitlines()[3] == r'  "a" [label="\"] <b>`x` \\N &amp;lt;"];'
