// What the scripts of a card's page share, and its checkboxes, attachments and deletion.
"use strict";

const card = {
  /** The card as it is on disk. */
  saved: () => JSON.parse(dibs.byId("card-data").textContent),
  api: (...rest) => dibs.path("api", "projects", card.saved().project, "tasks", card.saved().id, ...rest),
  ui: (action) => dibs.path("ui", card.saved().project, card.saved().id, action),
  draft: (kind, { project, id } = card.saved()) => dibs.draft(dibs.byId("card-data").dataset.root, project, id, kind),
  /** Its drafts can't be reached again while it is. */
  isMissing: () => !dibs.isLeaving && !dibs.byId("unavailable").hidden,
  /** What was saved, with the server's doubts about it. */
  outcome: (said, { warnings }) => [said, ...warnings.map(dibs.capitalised)].join("\n"),

  /** Goes to the page that the card has under a new name, and takes the edit form's draft along. */
  follow(note) {
    const [old, moved] = [card.draft("edit"), card.draft("edit", note)];
    if (old.read()) {
      if (moved.read() && !confirm("That note has unsaved changes of its own. Replace them with these?")) return;
      moved.keep(old.read());
      if (!moved.isAtRisk) old.keep(null);
    }
    dibs.isLeaving = true;
    location.replace(note.href);
  },
};

{
  const { byId, make, request } = dibs;
  let writes = Promise.resolve();

  /** Runs writes in turn, and shows the card as each leaves it. `putBack` is for one that fails. */
  card.write = (send, putBack) => {
    const sent = writes.then(send);
    writes = sent.catch(() => putBack?.());
    return sent.finally(() => dibs.isLeaving || dibs.refreshRegions());
  };

  const write = (said, sent, putBack) => card.write(async () => dibs.undoable(said, await request(...sent)), putBack).catch(dibs.complain);

  document.addEventListener("change", ({ target }) => {
    if (target.matches("[data-line]")) {
      const tick = { line: Number(target.dataset.line), source: target.dataset.source, checked: target.checked };
      write(tick.checked ? "Ticked a box" : "Cleared a box", ["POST", card.ui("tick"), tick], () => (target.checked = !tick.checked));
    } else if (target.id === "attach") {
      const attached = [...document.querySelectorAll("[data-detach]")].map((button) => button.dataset.detach);
      for (const file of target.files) {
        if (attached.includes(file.name) && !confirm(`Replace the attached file ${file.name}?`)) continue;
        const upload = new FormData();
        upload.append("file", file);
        write(`Attached ${file.name}`, ["POST", card.api("attachments"), upload]);
      }
      target.value = "";
    }
  });

  document.addEventListener("click", ({ target }) => {
    const name = target.closest("[data-detach]")?.dataset.detach;
    if (name && confirm(`Delete the file ${name}?`)) write(`Deleted ${name}`, ["DELETE", card.api("attachments", name)]);
  });

  byId("delete").addEventListener("click", () => byId("confirm-delete").showModal());
  byId("confirm-delete").addEventListener("submit", async ({ submitter }) => {
    const saved = card.saved();
    if (submitter?.value !== "delete" || !(await dibs.mayTake([saved], "Delete"))) return;
    // Or the page would report its own card as missing on the way out.
    dibs.isLeaving = true;
    await dibs.refreshRegions();
    const remove = async () => {
      dibs.undoable(`Deleted “${dibs.unescaped(saved.title)}”`, await request("DELETE", card.api()), { onNextPage: true });
      location.replace(byId("back").href);
    };
    card.write(remove, () => (dibs.isLeaving = false)).catch(dibs.complain);
  });
  dibs.action("Delete this card", () => byId("delete").click());

  // Finding these searches the whole repository, so the page doesn't wait for them.
  request("GET", card.ui("mentions")).then(
    (places) => {
      const items = places.map((place) => make("li", {}, make("code", {}, place)));
      byId("mentions").replaceChildren(make("h2", {}, "Named in files"), make("ul.records", {}, items));
      byId("mentions").hidden = !places.length;
    },
    () => {},
  );
}
