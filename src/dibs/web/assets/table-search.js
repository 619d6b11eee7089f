// Hides the rows of a table that don't hold all the words in the search field, and lists any other records that do.
"use strict";

{
  const { byId, make } = dibs;
  const DELAY_MS = 120;
  const search = byId("search");
  const found = byId("found");
  let timer;

  const findMore = async (shown) => {
    const query = search.value;
    const records = query.trim() ? await dibs.find(query).catch(dibs.complain) : [];
    if (query !== search.value) return;
    const links = (records ?? []).map((record) => dibs.resultLink(record, query));
    const more = links.filter((link) => !shown.some((row) => row.querySelector("a").href === link.href));
    found.querySelector("ul").replaceChildren(...more.map((link) => make("li", {}, link)));
    found.hidden = !more.length;
    if (byId("no-rows")) byId("no-rows").hidden = shown.length + more.length > 0;
  };

  const apply = () => {
    const words = dibs.searchable(search.value).split(/\s+/);
    const rows = [...document.querySelectorAll(".rows tbody tr")];
    for (const row of rows) {
      const text = dibs.searchable(row.textContent);
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden);
    clearTimeout(timer);
    if (found) timer = setTimeout(findMore, DELAY_MS, shown);
    else if (rows.length) byId("no-rows").hidden = shown.length > 0;
  };

  search.value = new URLSearchParams(location.search).get("q") ?? "";
  search.addEventListener("input", () => {
    const query = search.value ? `?${new URLSearchParams({ q: search.value })}` : "";
    history.replaceState(null, "", location.pathname + query);
    apply();
  });
  document.addEventListener("refreshed", apply);
  apply();
}
