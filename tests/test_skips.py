"""What a skipped test does to a run in CI."""

import shutil
import sys

import pytest

from tests.support import skips

NEEDS_CORPUS = "def test_real_files(corpus): assert corpus.is_dir()\n"
SKIPS = "import pytest\ndef test_other(): pytest.skip('no browser')\n"


@pytest.fixture
def run(folder):
    """Runs tests as CI does, in a clone that has nothing beside it."""

    def run(tests, code, *flags, corpus=""):
        folder.write("clone/tests/support/test_some.py", tests)
        shutil.copy(skips.__file__, folder.path / "clone/tests/support")
        env = {
            "CI": "true",
            "CORPUS_DIR": corpus,
            "PYTHONPATH": str(folder.path / "clone/tests/support"),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }
        return folder.run(sys.executable, "-m", "pytest", "-pskips", *flags, env=env, code=code)

    return run


def test_without_the_corpus_its_tests_are_named_and_the_run_passes(run):
    output = run(NEEDS_CORPUS, 0, "-pxdist.plugin", "-n1").stdout
    assert "test_some.py::test_real_files" in output.partition("left out")[2]


@pytest.mark.parametrize("has_corpus", [False, True])
def test_any_other_skip_fails(run, folder, has_corpus):
    if has_corpus:
        folder.write("shared/corpus/file", "")
    assert ("1 passed, 1 skipped" in run(NEEDS_CORPUS + SKIPS, 1).stdout) == has_corpus


def test_a_mistyped_corpus_is_not_taken_for_an_absent_one(run):
    assert "names no folder" in run(NEEDS_CORPUS, 4, corpus="nowhere").stderr
