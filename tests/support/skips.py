"""In CI a skipped test is a failure, unless it needs the corpus and this clone has none."""

import os
from pathlib import Path

import pytest

NAMED_CORPUS = os.environ.get("CORPUS_DIR")
CORPUS = Path(NAMED_CORPUS or Path(__file__).parents[3] / "shared" / "corpus")
NO_CORPUS = "other projects' files are not part of this repository: set CORPUS_DIR"


@pytest.fixture(scope="session")
def corpus():
    """Real files from other projects. Copy them before writing."""
    if not CORPUS.is_dir():
        pytest.skip(NO_CORPUS)
    return CORPUS


def pytest_configure():
    if NAMED_CORPUS and not CORPUS.is_dir():
        raise pytest.UsageError(f"CORPUS_DIR names no folder: {CORPUS}")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("CI") and reporter and not all(map(_lacks_corpus, _skipped(reporter))):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


def pytest_terminal_summary(terminalreporter):
    if left_out := sorted(r.nodeid for r in _skipped(terminalreporter) if _lacks_corpus(r)):
        terminalreporter.section("left out, for want of the corpus")
        terminalreporter.line("\n".join(left_out))


def _skipped(reporter):
    return reporter.stats.get("skipped", [])


def _lacks_corpus(report):
    _file, _line, reason = report.longrepr
    return reason.endswith(NO_CORPUS) and not CORPUS.is_dir()
