// Hides the rows of a table that don't hold all the words in the search field.
"use strict";

{
  const search = dibs.byId("search");

  const apply = () => {
    const words = dibs.searchable(search.value).split(/\s+/);
    const rows = [...document.querySelectorAll(".rows tbody tr")];
    for (const row of rows) {
      const text = dibs.searchable(row.textContent);
      row.hidden = !words.every((word) => text.includes(word));
    }
    if (rows.length) dibs.byId("no-rows").hidden = rows.some((row) => !row.hidden);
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
