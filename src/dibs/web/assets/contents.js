// A document's list of contents follows the reader.
"use strict";

{
  const READING_LINE = 120;

  const follow = () => {
    const links = [...document.querySelectorAll("#contents a")];
    const top = (link) => dibs.byId(decodeURIComponent(link.hash.slice(1)))?.getBoundingClientRect().top;
    const atEnd = scrollY > 0 && innerHeight + scrollY >= document.documentElement.scrollHeight - 1;
    const asked = links.find((link) => link.hash === location.hash && top(link) >= 0 && top(link) < innerHeight);
    // The last sections may be too short ever to reach the reading line.
    const current = atEnd ? (asked ?? links.at(-1)) : links.findLast((link) => top(link) <= READING_LINE);
    for (const link of links) link.ariaCurrent = link === current ? "location" : null;
    const panel = document.querySelector(".following");
    if (current) panel.scrollTop += Math.max(current.getBoundingClientRect().bottom + 40 - innerHeight, 0) + Math.min(current.getBoundingClientRect().top - READING_LINE, 0);
  };

  let known = null;
  const begin = () => {
    const list = dibs.byId("contents");
    // On a phone the list stands above the text, which should come first.
    if (list !== known && matchMedia("(max-width: 1000px)").matches) list?.removeAttribute("open");
    known = list;
    follow();
  };

  addEventListener("scroll", follow, { passive: true });
  addEventListener("hashchange", follow);
  document.addEventListener("refreshed", begin);
  begin();
}
