// Ctrl+K: one box that finds any record, place or action.
"use strict";

{
  const { byId, icon, make, searchable } = dibs;
  const DELAY_MS = dibs.isLive ? 80 : 0;
  const dialog = byId("palette");
  const [input, list, status] = ["input", "ul", "p"].map((tag) => dialog.querySelector(tag));
  const actions = [];
  let found = { query: "", records: [] };
  let searching = Promise.resolve();
  let chosen = 0;

  /** Offers `run` under `label`, whenever `applies()`. */
  dibs.action = (label, run, applies = () => true) => actions.push({ label, run, applies });

  const offers = () => {
    const link = (attributes, name, label) => make("a", attributes, icon(name), make("span.name", {}, label));
    const places = [...document.querySelectorAll(".places a")];
    const all = [
      ...actions.filter(({ applies }) => applies()).map(({ label, run }) => link({ click: () => { dialog.close(); run(); } }, "right", label)),
      ...places.map((place) => link({ href: place.href }, "right", `Go to ${place.querySelector("span").textContent}`)),
    ];
    const words = searchable(input.value).split(/\s+/);
    return all.filter((offer) => words.every((word) => searchable(offer.textContent).includes(word)));
  };

  const choose = (n) => {
    const options = [...list.children];
    chosen = options.length ? (n + options.length) % options.length : 0;
    for (const [at, option] of options.entries()) option.setAttribute("aria-selected", at === chosen);
    input.setAttribute("aria-activedescendant", options[chosen]?.id ?? "");
    options[chosen]?.scrollIntoView({ block: "nearest" });
  };

  const draw = (failure = "") => {
    const links = [...offers(), ...found.records.map((record) => dibs.resultLink(record, found.query))];
    list.replaceChildren(...links.map((link, n) => make("li", { id: `result-${n}`, role: "option", pointermove: () => choose(n) }, link)));
    status.textContent = failure || (links.length || found.query !== input.value ? "" : "Nothing matches.");
    choose(0);
  };

  const search = async () => {
    const query = input.value;
    await new Promise((resolve) => setTimeout(resolve, DELAY_MS));
    if (query !== input.value) return;
    let failure = "";
    const records = await dibs.find(query).catch((error) => {
      failure = error.message;
      return [];
    });
    if (query !== input.value) return;
    found = { query, records };
    draw(failure);
  };

  const open = () => {
    if (document.querySelector("dialog[open]")) return;
    input.value = "";
    found = { query: "", records: [] };
    dialog.showModal();
    draw();
  };

  input.addEventListener("input", () => {
    draw();
    searching = search();
  });
  input.addEventListener("keydown", async (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.isComposing || !(step || event.key === "Enter" || event.key === "Escape")) return;
    event.preventDefault();
    if (step) return choose(chosen + step);
    if (event.key === "Escape") return dialog.close();
    // A quick Enter means the result of what was typed, not one that is still on show.
    await searching;
    if (dialog.open) list.children[chosen]?.firstChild.click();
  });
  dialog.addEventListener("click", (event) => (event.target === dialog || event.target.closest("a[href]")) && dialog.close());
  document.addEventListener("keydown", (event) => {
    if (event.key.toLowerCase() !== "k" || !(event.ctrlKey || event.metaKey) || event.shiftKey || event.altKey) return;
    event.preventDefault();
    open();
  });
  byId("show-palette").addEventListener("click", open);
  dibs.shortcut("Find anything", ["Ctrl", "K"], {});
  document.addEventListener("DOMContentLoaded", () => {
    dibs.action("Switch between light and dark", dibs.switchTheme);
    dibs.action("Show the keyboard shortcuts", dibs.showShortcuts);
  });
}
