// The sidebar, and the shortcuts that every page has.
"use strict";

{
  const { byId, shortcut } = dibs;
  const sidebar = byId("sidebar");
  const opener = byId("show-sidebar");
  const search = byId("search");
  const back = byId("back");

  byId("switch-theme").addEventListener("click", dibs.switchTheme);
  byId("show-shortcuts").addEventListener("click", dibs.showShortcuts);

  document.addEventListener("click", (event) => {
    const open = opener.contains(event.target) || sidebar.contains(event.target);
    if (!open && sidebar.classList.contains("open")) event.preventDefault();
    sidebar.classList.toggle("open", open && opener.offsetParent !== null);
    opener.setAttribute("aria-expanded", sidebar.classList.contains("open"));
  });

  // Going back to a board keeps the filters that it was left with.
  if (back && document.referrer.startsWith(`${back.href}?`)) back.href = document.referrer;

  // `#decision` is GitHub's name for the heading whose id here is `h-decision`.
  const findHeading = () => document.querySelector(":target") || byId(`h-${new URLSearchParams(`id=${location.hash.slice(1)}`).get("id")}`)?.scrollIntoView();
  addEventListener("hashchange", findHeading);
  if (performance.getEntriesByType("navigation")[0]?.type === "navigate") addEventListener("load", findHeading);

  if (search) {
    shortcut("Search", ["/"], { "/": () => search.select() });
    search.addEventListener("keydown", (event) => {
      if (event.key === "Escape" && !search.value) search.blur();
    });
  }
  if (back) shortcut("Go up to the list", ["U"], { u: () => back.click() });
  document.addEventListener("DOMContentLoaded", () => {
    shortcut("Light or dark", ["T"], { t: dibs.switchTheme });
    shortcut("This sheet", ["?"], { "?": dibs.showShortcuts });
  });
}
