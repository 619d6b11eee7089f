import sys
from pathlib import Path

TOUR = Path(__file__).parents[2] / "examples/tour.py"


def test_the_tour_merges_comments_repairs_a_clash_and_holds_a_stand_up(folder):
    shown = folder.run(sys.executable, TOUR).stdout
    assert "--- #1 demo" in shown and "--- #2 docs" in shown
    assert shown.index("[duplicate-id]") < shown.index(" -> T-") < shown.index("No problems.")
    assert "Pick the dark colours" in shown.partition("--where")[2].partition("5.")[0]
    status = shown.partition("status --fetch")[2].partition("board")[0]
    assert "# In progress (2)" in status and "\tlaptop/dark-mode\t" in status
    assert "# Awaiting merge (1)" in status and "# New elsewhere (1)" in status
    assert shown.partition("--limit")[2].count("\tclosed\t") == 1
    assert "## Chores\n\n- Rewrite the quick start" in shown
