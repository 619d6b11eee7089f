"""The system's Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

_NO_BACKGROUND_NETWORKING = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]


def find_chromium():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "chrome"))), None)


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=find_chromium(), args=_NO_BACKGROUND_NETWORKING
        )
        yield browser
        browser.close()


def card(page, title):
    return page.locator("#board .card").filter(has=page.get_by_text(title, exact=True))


def titles(page, column):
    return page.locator(f'.cards[data-column="{column}"] .title')


def follow(link):
    """Click, and wait until the next page has run its scripts."""
    with link.page.expect_navigation():
        link.click()


def hold_over(page, source, target, height=0.2):
    """Pick up one element with the mouse, and hold it at a fraction of another's height."""
    start, end = source.bounding_box(), target.bounding_box()
    page.mouse.move(start["x"] + 40, start["y"] + 15)
    page.mouse.down()
    page.mouse.move(end["x"] + 60, end["y"] + end["height"] * height, steps=4)
