// Selecting several cards, and the bar that moves, assigns, tags or closes them.
"use strict";

{
  const { byId, commaList, make } = dibs;
  const bar = byId("selection");
  const dialog = byId("change-selected");
  const form = dialog.querySelector("form");
  const ids = new Set();
  let anchor = null;
  let asking = null;

  const selected = () => board.shownCards().filter((card) => ids.has(card.id) && !card.fixed);
  const items = () => [...board.element.querySelectorAll("[data-path]")];

  board.selectedWith = (card) => (ids.has(card?.id) ? selected() : [card]);

  const draw = () => {
    const cards = ids.size ? selected() : [];
    for (const item of items()) {
      const box = item.querySelector(".select");
      item.classList.toggle("selected", Boolean(box) && ids.has(item.dataset.id));
      if (box) box.checked = ids.has(item.dataset.id);
    }
    bar.hidden = !cards.length;
    bar.querySelector("b").textContent = `${cards.length.toLocaleString("en")} selected`;
    const { columns } = board.data;
    const choices = columns.filter(({ fixed }) => !fixed).map(({ name, title }) => new Option(title, name));
    if (document.activeElement !== byId("move-selected")) byId("move-selected").replaceChildren(new Option("Move to…", ""), ...choices);
  };

  const choose = (chosen) => {
    ids.clear();
    for (const id of chosen) ids.add(id);
    draw();
  };

  const toggle = (item, asRange) => {
    const all = items().map(({ dataset }) => dataset.id);
    const ends = [all.indexOf(anchor), all.indexOf(item.dataset.id)].sort((a, b) => a - b);
    if (asRange && ends[0] >= 0) for (const id of all.slice(ends[0], ends[1] + 1)) ids.add(id);
    else if (!ids.delete(item.dataset.id)) ids.add(item.dataset.id);
    anchor = item.dataset.id;
    draw();
  };

  board.checkbox = (card) => !card.fixed && make("input.select", { type: "checkbox", tabindex: -1, "aria-label": `Select ${card.title}` });

  board.element.addEventListener("click", (event) => {
    const item = event.target.closest("[data-path]");
    const onBox = event.target.matches(".select");
    // Ctrl+click opens a new tab, as on any link, until something is selected.
    const asked = onBox || event.shiftKey || (ids.size && (event.ctrlKey || event.metaKey));
    if (!item?.querySelector(".select") || !asked || event.defaultPrevented) return;
    if (!onBox) event.preventDefault();
    toggle(item, event.shiftKey);
  });

  const change = (values, text, verb) => {
    const cards = selected();
    board.save("change", { ids: cards.map(({ id }) => id), ...values }, text(board.named(cards)), verb && { taken: cards, verb });
  };

  const close = () => change({ resolution: "completed" }, (named) => `Closed ${named}`, "Close");

  const QUESTIONS = {
    assign: {
      heading: "Assign",
      hint: "Names between commas, or me. Leave it empty for nobody.",
      key: "assignees",
      save: (names) => change({ assignees: names }, (named) => (names.length ? `Assigned ${named} to ${names.join(", ")}` : `Unassigned ${named}`)),
    },
    tag: {
      heading: "Tag",
      hint: "Tags between commas. A minus before one removes it.",
      key: "tags",
      save(words) {
        if (!words.length) return;
        const untag = words.filter((word) => word.startsWith("-")).map((word) => word.slice(1));
        change({ tags: words.filter((word) => !word.startsWith("-")), untag }, (named) => `Tagged ${named}`);
      },
    },
  };

  const ask = (name) => {
    if (asking !== QUESTIONS[name]) form.reset();
    asking = QUESTIONS[name];
    form.querySelector("h2").textContent = `${asking.heading} ${board.named(selected())}`;
    form.querySelector("small").textContent = asking.hint;
    const known = board.grouped(board.data.cards, asking.key).map(([value]) => value).filter(Boolean);
    form.querySelector("datalist").replaceChildren(...known.slice(0, 200).map((value) => new Option(value)));
    dialog.showModal();
    form.elements.values.select();
  };

  form.addEventListener("submit", () => asking.save(commaList(form.elements.values.value)));
  form.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
  byId("move-selected").addEventListener("change", ({ target }) => {
    if (target.value) board.move(selected(), target.value);
    target.value = "";
  });

  const ACTIONS = [
    ["assign", "Assign the selected cards", "A", () => ask("assign")],
    ["tag", "Tag the selected cards", "G", () => ask("tag")],
    ["close", "Close the selected cards", "D", close],
    ["clear", "Select none", "Escape", () => choose([])],
  ];
  const selectAll = () => choose(board.shownCards().map(({ id }) => id));
  dibs.shortcut("Select the card", ["X"], { x: () => board.focusedItem()?.querySelector(".select") && toggle(board.focusedItem()) });
  dibs.shortcut("Select all that are shown", ["Shift", "X"], { "shift+x": selectAll });
  dibs.action("Select all that are shown", selectAll);
  dibs.shortcut("Move the selected cards", ["M"], { m: () => !bar.hidden && byId("move-selected").focus() });
  for (const [name, label, key, run] of ACTIONS) {
    byId(`${name}-selected`).addEventListener("click", run);
    dibs.shortcut(label, [key.replace("Escape", "Esc")], { [key.toLowerCase()]: () => !bar.hidden && run() });
    dibs.action(label, run, () => !bar.hidden);
  }
  board.afterDraw(draw);
}
