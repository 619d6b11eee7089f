import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, find_chromium

expect.set_options(timeout=15_000)


# Playwright keeps an event loop running, which must be gone before other packages' tests start.
@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        pytest.skip("these tests need Chromium on PATH")
    with chromium() as browser:
        yield browser


class Errors(list):
    #: Part of an error that may come any number of times, even as the page closes.
    expected = None


@pytest.fixture
def errors():
    """The console's errors. A test that expects some takes them out."""
    seen = Errors()
    yield seen
    assert [error for error in seen if not (seen.expected and seen.expected in error)] == []


@pytest.fixture
def open_page(browser, errors):
    contexts = []

    def note(message):
        if message.type == "error":
            errors.append(message.text)

    def open_page(url, **options):
        contexts.append(browser.new_context(reduced_motion="reduce", **options))
        page = contexts[-1].new_page()
        page.set_default_timeout(15_000)
        page.on("console", note)
        page.on("pageerror", lambda error: errors.append(error.stack))
        page.goto(url)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def visit(api, open_page):
    """Opens a page of the server, and waits until it hears of changes."""

    def visit(path, **options):
        page = open_page(api.url + path, **options)
        expect(page.locator("#connection")).to_have_text("Live")
        return page

    return visit
