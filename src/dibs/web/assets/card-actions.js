// What a card's page saves at once: its properties, checkboxes and attachments.
"use strict";

const card = {
  /** The card as it is on disk. */
  saved: () => JSON.parse(dibs.byId("card-data").textContent),
  api: (...rest) => dibs.path("api", "projects", card.saved().project, "tasks", card.saved().id, ...rest),
  ui: (action) => dibs.path("ui", card.saved().project, card.saved().id, action),
};

{
  const { byId, make, request } = dibs;
  let writes = Promise.resolve();

  const write = (send, undo) => {
    writes = writes
      .then(send)
      .catch((error) => {
        undo?.();
        dibs.complain(error);
      })
      .then(() => {
        if (!dibs.isLeaving) dibs.refreshRegions();
      });
  };

  /** Saves a picker's value, unless the file no longer has the one that the picker showed. */
  const choose = (picker) => {
    const { name, value, options, dataset } = picker;
    const edit = { changes: { [name]: value || null }, base: { [name]: dataset.shown } };
    const title = (wanted) => [...options].find((option) => option.value === (wanted ?? ""))?.text ?? wanted;
    const send = async () => {
      const { conflicts } = await request("POST", card.ui("edit"), edit);
      if (!(name in conflicts)) return;
      throw new Error(`${picker.getAttribute("aria-label")} was changed on disk to ${title(conflicts[name])}, so ${title(value)} was not saved.`);
    };
    dataset.shown = value;
    write(send, () => {
      dataset.shown = edit.base[name];
      for (const option of options) option.selected = option.value === dataset.shown;
    });
  };

  document.addEventListener("change", ({ target }) => {
    if (target.matches("aside select")) {
      choose(target);
    } else if (target.matches("[data-line]")) {
      const tick = { line: Number(target.dataset.line), source: target.dataset.source, checked: target.checked };
      write(() => request("POST", card.ui("tick"), tick), () => (target.checked = !tick.checked));
    } else if (target.id === "attach") {
      const attached = [...document.querySelectorAll("[data-detach]")].map((button) => button.dataset.detach);
      for (const file of target.files) {
        if (attached.includes(file.name) && !confirm(`Replace the attached file ${file.name}?`)) continue;
        const upload = new FormData();
        upload.append("file", file);
        write(() => request("POST", card.api("attachments"), upload));
      }
      target.value = "";
    }
  });

  document.addEventListener("click", ({ target }) => {
    const name = target.closest("[data-detach]")?.dataset.detach;
    if (name && confirm(`Delete the file ${name}?`)) write(() => request("DELETE", card.api("attachments", name)));
  });

  byId("delete").addEventListener("click", () => byId("confirm-delete").showModal());
  byId("confirm-delete").addEventListener("submit", async ({ submitter }) => {
    if (submitter?.value !== "delete") return;
    // Or the page would report its own card as missing on the way out.
    dibs.isLeaving = true;
    await dibs.refreshRegions();
    const leave = () => location.replace(byId("back").href);
    write(() => request("DELETE", card.api()).then(leave), () => (dibs.isLeaving = false));
  });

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
