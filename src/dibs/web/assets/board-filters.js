// The toolbar: the view, the filters and the swimlanes.
"use strict";

{
  const { byId, icon, make, searchable } = dibs;
  const MOST_VALUES = 8;
  const menu = byId("filter-menu");
  const [finder, choices] = menu.children;
  const group = byId("group");
  const layouts = [...document.querySelectorAll("[data-view]")];

  const setFilter = (field, values) => {
    if (values.length) board.view.filters.set(field, values);
    else board.view.filters.delete(field);
    board.changeView({});
  };

  board.clearFilters = () => {
    byId("search").value = "";
    board.changeView({ words: "", filters: new Map() });
  };

  const choice = (field, value, count) => {
    const chosen = () => board.view.filters.get(field) ?? [];
    const { same } = board.field(field);
    const others = () => chosen().filter((other) => same(other) !== same(value));
    const change = () => setFilter(field, box.checked ? [...others(), value] : others());
    const box = make("input", { type: "checkbox", change });
    box.checked = others().length < chosen().length;
    const label = make("span.grow", {}, board.valueLabel(field, value));
    return make("label.check", {}, box, label, make("span.count", { "aria-hidden": "true" }, `${count}`));
  };

  const drawChoices = () => {
    const wanted = searchable(finder.value.trim());
    const sections = board.fields().flatMap((field) => {
      const title = board.fieldLabel(field);
      const matches = ([value]) => searchable(`${title} ${board.valueLabel(field, value)}`).includes(wanted);
      const values = board.grouped(board.data.cards, field).filter(matches);
      const most = wanted ? 5 * MOST_VALUES : MOST_VALUES;
      const rest = values.length > most && make("p", {}, `Type to find ${values.length - most} more`);
      const boxes = values.slice(0, most).map(([value, cards]) => choice(field, value, cards.length));
      return values.length ? make("div", { role: "group", "aria-label": title }, make("h2", {}, title), boxes, rest) : [];
    });
    choices.replaceChildren(...(sections.length ? sections : [make("p", {}, "Nothing matches")]));
  };

  const activeFilter = ([field, values]) => {
    const shown = values.map((value) => board.valueLabel(field, value)).join(" or ");
    const label = `Remove the filter ${board.fieldLabel(field)}: ${shown}`;
    const text = make("span", {}, `${board.fieldLabel(field)} `, make("b", {}, shown));
    return make("button.chip", { "aria-label": label, click: () => setFilter(field, []) }, text, icon("close"));
  };

  board.drawToolbar = () => {
    const { view } = board;
    for (const button of layouts) button.setAttribute("aria-pressed", button.dataset.view === view.layout);
    const clear = view.filters.size > 1 ? [make("button.quiet", { click: board.clearFilters }, "Clear")] : [];
    byId("active-filters").replaceChildren(...[...view.filters].map(activeFilter), ...clear);
    byId("grouping").hidden = ["list", "graph"].includes(view.layout);
    byId("columns").hidden = view.layout !== "list";
    const fields = [...new Set(["", ...board.fields().filter((field) => field !== "status"), view.group])];
    if (group.dataset.fields !== fields.join("\n")) {
      group.dataset.fields = fields.join("\n");
      const label = (field) => (field ? `Lanes by ${board.fieldLabel(field).toLowerCase()}` : "No lanes");
      group.replaceChildren(...fields.map((field) => new Option(label(field), field)));
    }
    group.value = view.group;
  };

  menu.addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") return;
    const { left, bottom } = byId("filter").getBoundingClientRect();
    Object.assign(menu.style, { left: `${Math.max(8, Math.min(left, innerWidth - 288))}px`, top: `${bottom + 6}px` });
    finder.value = "";
    drawChoices();
  });
  menu.addEventListener("keydown", (event) => {
    const stops = [...menu.querySelectorAll("input")];
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) stops[stops.indexOf(event.target) + step]?.focus();
    else if (event.key === "Enter") (event.target === finder ? stops[1] : event.target)?.click();
    else if (event.key === "Escape") menu.hidePopover();
    else return;
    event.preventDefault();
  });
  finder.addEventListener("input", drawChoices);
  group.addEventListener("change", () => board.changeView({ group: group.value }));
  for (const button of layouts) button.addEventListener("click", () => board.changeView({ layout: button.dataset.view }));

  for (const layout of ["board", "list"]) dibs.action(`Show the ${layout}`, () => board.changeView({ layout }), () => board.view.layout !== layout);
  dibs.action("Clear the search and filters", board.clearFilters, board.isNarrowed);
  dibs.shortcut("Filter", ["F"], { f: () => byId("filter").click() });
  dibs.shortcut("Board or list", ["V"], {
    v: () => board.changeView({ layout: board.view.layout === "list" ? "board" : "list" }),
  });
}
