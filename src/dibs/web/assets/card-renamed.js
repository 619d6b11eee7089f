// A note with no id gets another by being renamed. Its page then offers the note that it has become.
"use strict";

{
  const { byId, make } = dibs;
  let isUndoing = false;

  const offer = (note) =>
    make(
      "p.notice",
      {},
      make("span.grow", {}, "It may have been renamed or moved to ", make("b", {}, note.path), "."),
      make("button", { click: () => card.follow(note) }, "Continue there"),
    );

  const look = dibs.coalesced(async () => {
    const { project, id, version, body } = card.saved();
    const found = card.isMissing() && project !== "tickets" ? await dibs.request("POST", card.ui("successors"), { version, body }) : [];
    const others = found.filter((note) => note.project !== project || note.id !== id);
    // Undoing a move to another project takes the task from under its page.
    if (isUndoing && others.length === 1 && others[0].id === id) return card.follow(others[0]);
    const paths = others.map(({ path }) => path).join("\n");
    if (byId("renamed").dataset.paths !== paths) byId("renamed").replaceChildren(...others.map(offer));
    byId("renamed").dataset.paths = paths;
  });

  document.addEventListener("refreshed", look);
  document.addEventListener("undone", async () => {
    isUndoing = true;
    await dibs.refreshRegions();
    await look();
    isUndoing = false;
  });
}
