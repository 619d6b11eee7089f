import sys
from pathlib import Path

TOUR = Path(__file__).parents[2] / "examples/tour.py"


def test_the_tour_merges_comments_and_repairs_a_clash(folder):
    shown = folder.run(sys.executable, TOUR).stdout
    assert "--- #1 demo" in shown and "--- #2 docs" in shown
    assert shown.index("[duplicate-id]") < shown.index(" -> T-") < shown.index("No problems.")
    assert "Pick the dark colours" in shown.partition("--where")[2].partition("5.")[0]
    assert "# Todo (4)" in shown and "Search inside attachments\t#search @search" in shown
