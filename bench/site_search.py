"""A static site's search, with many long documents and with few: python -m bench.site_search"""

import random
import string
from itertools import accumulate

from bench.measure import DIBS, git, median_of, report, report_ratio, run, seconds
from tests.support.browser import chromium

MANY, FEW, BYTES, RUNS = 1000, 100, 20_000, 7
_FIRST_RESULTS = """(words) => new Promise((resolve) => {
  const [input, list] = ["#palette input", "#palette ul"].map((at) => document.querySelector(at));
  const start = performance.now();
  const look = () => list.querySelector("mark") && resolve(performance.now() - start);
  new MutationObserver(look).observe(list, { childList: true });
  input.value = words;
  input.dispatchEvent(new Event("input"));
})"""


def build(root, count, words):
    """Words are as frequent as in prose. Only the document that is listed last has the rare one."""
    weights = list(accumulate(1 / rank for rank in range(1, len(words) + 1)))
    (root / "doc/adr").mkdir(parents=True)
    for n in range(1, count + 1):
        text = " ".join(random.Random(n).choices(words, cum_weights=weights, k=BYTES // 7))
        head = f"# {n}. Decision {n}\n\n## Status\n\nAccepted\n\n## Context\n\n"
        (root / f"doc/adr/{n:04}-decision.md").write_text(head + text + " sphygmograph" * (n == 1))
    git(root, "init")
    seconds([DIBS, "site", "_site"], root)
    return (root / "_site/index.html").as_uri()


def search_seconds(browser, url, words, early):
    """From the key to the first results, in a browser that has nothing cached."""
    with browser.new_context() as context:
        page, loaded = context.new_page(), []
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(url)
        page.keyboard.press("Control+k")
        early += [url for url in loaded if "/assets/index/" in url]
        return page.evaluate(_FIRST_RESULTS, words) / 1000


def figures(scratch):
    chance = random.Random(0)
    words = ["".join(chance.choices(string.ascii_lowercase, k=3 + n % 7)) for n in range(30_000)]
    urls = [build(scratch / str(count), count, words) for count in (MANY, FEW)]
    early = []
    with chromium() as browser:
        for name, query in (("common words", f"{words[3]} {words[4]}"), ("a rare word", "sphygmo")):
            pairs = [
                [search_seconds(browser, url, query, early) for url in urls] for _ in range(RUNS)
            ]
            yield report_ratio(f"{name}, {MANY:,} documents against {FEW}", median_of(pairs), 3)
    yield report("files of the index loaded before a search", len(early), 0, "")


if __name__ == "__main__":
    run(figures)
