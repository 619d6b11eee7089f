import pytest

from tests.support.terminal import on_terminal, without_colour
from tests.support.tickets import FOLDER, comment_text, ticket_text

ID, PATH = "T-005zd00", f"{FOLDER}/005zd00-export.md"
BODY = "- [ ] one  \n  1. [X] two\n\n```\n- [ ] code\n```\n\n> * - [ ] three\n\n- [ ]\n[ ] no item"


def test_boxes_are_counted_alike_in_lists_and_pages_and_not_in_comments(folder, tickets):
    folder.write(PATH, ticket_text("Export", BODY) + comment_text("Bo", "- [x] mine"))
    assert tickets.list()[0].checklist == tickets.show(ID).checklist == (1, 3)
    assert folder.json("list")[0]["checklist"] == {"done": 1, "total": 3}
    assert folder.json("show", ID)["boxes"][2] == {"n": 3, "done": False, "text": "three"}
    assert folder.dibs("show", ID).stdout.endswith("1 [ ] one\n2 [X] two\n3 [ ] three\n".lower())
    assert "[ ] 3 three" in without_colour(on_terminal(folder, "show", ID))


@pytest.mark.parametrize("kind", ["ticket", "note"])
def test_a_tick_changes_one_byte_however_the_file_was_saved(folder, kind):
    path, place, text = PATH, [ID], ticket_text("Export", BODY + "\n```\nleft open")
    if kind == "note":
        path, place, text = "v/a/n.md", ["n", "--vault", "v"], f"---\nzip: 01\n---\n\n\n{BODY}"
    text = "\ufeff" + text.rstrip("\n").replace("\n", "\r\n", 9)
    folder.write(path, text)
    assert "3 [x] three" in folder.dibs("tick", *place, "3", "2").stdout
    assert folder.read(path) == text.replace("[ ] three", "[x] three")
    folder.dibs("tick", *place, "3", "--undo")
    assert folder.read(path) == text


def test_a_box_that_isnt_there_is_named_and_no_other_is_ticked(board, refusal):
    card, plain = board.add("Export", body=BODY), board.add("Plain")
    assert "has no box 4: it has 3" in refusal(board.tick, card.id, 1, 4)
    assert "has no box 0" in refusal(board.tick, card.id, 0)
    assert "has no checklist" in refusal(board.tick, plain.id, 1)
