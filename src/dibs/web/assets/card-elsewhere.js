// What other branches have said and changed. Reading them may take a while, so the page doesn't wait.
"use strict";

{
  const section = dibs.byId("elsewhere");
  let shown = "";

  const refresh = dibs.coalesced(async () => {
    const { project, id, path } = JSON.parse(dibs.byId("card-data").textContent);
    const response = await fetch(`${dibs.path("ui", project, id, "elsewhere")}?${new URLSearchParams({ path })}`);
    const html = response.ok ? (await response.text()).trim() : "";
    if (html === shown) return;
    shown = html;
    section.replaceChildren(...new DOMParser().parseFromString(html, "text/html").body.childNodes);
    section.hidden = !html;
    dibs.showAges();
  });
  dibs.onChange(() => void refresh());

  // Once the card has arrived in this worktree, its page is the one that can be edited.
  if (dibs.byId("absent")) {
    document.addEventListener("refreshed", ({ detail: page }) => {
      if (page.getElementById("card-data") && !page.getElementById("absent")) location.reload();
    });
  }
}
