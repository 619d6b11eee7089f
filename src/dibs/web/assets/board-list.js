// Draws the cards as a table that sorts by any of its columns.
"use strict";

{
  const { capitalised, make } = dibs;
  const { marks } = board;
  const BATCH = 100;
  let room = BATCH;

  const cell = (...parts) => make("td.optional", {}, make("span.cell", {}, ...parts));
  const status = (card, column = board.column(card.column)) =>
    make("td", {}, make("span.cell", {}, marks.status(column), column.title, marks.blocked(card)));
  const COLUMNS = [
    ["id", "ID", (card) => make("td.id.optional", {}, marks.id(card))],
    ["title", "Title", (card) => make("td.wide", {}, make("a", { href: board.href(card) }, dibs.withCode(card.title)))],
    ["tags", "Tags", (card) => cell(marks.duplicate(card), marks.tags(card))],
    ["status", "Status", status],
    ["kind", "Kind", (card) => cell(marks.kind(card), capitalised(card.kind ?? ""))],
    ["priority", "Priority", (card) => cell(marks.priority(card), capitalised(card.priority ?? ""))],
    ["due_date", "Due", (card) => cell(marks.due(card))],
    ["claimed_by", "Claimed by", (card) => cell(marks.claim(card))],
  ];
  const USUAL = ["id", "title", "status", "claimed_by", "assignees", "priority", "due_date", "tags", "kind"];
  const HEADING_CLASSES = { title: ".wide", status: "" };

  const heading = ([field, label]) => {
    const { sort } = board.view;
    const direction = sort === field ? "ascending" : sort === `-${field}` && "descending";
    const click = () => {
      board.changeView({ sort: { ascending: `-${field}`, descending: "" }[direction] ?? field });
      dibs.byId(`sort-${field}`).focus();
    };
    const button = make("button.quiet", { id: `sort-${field}`, click }, label);
    return make(`th${HEADING_CLASSES[field] ?? ".optional"}`, { "aria-sort": direction }, button);
  };

  const columnFor = (name) => {
    const { read, name: field } = board.field(name);
    const text = (card) => read(card).map((value) => board.valueLabel(field, value)).join(", ");
    return COLUMNS.find(([own]) => own === field) ?? [field, board.fieldLabel(field), (card) => cell(make("span", { title: text(card) }, text(card)))];
  };

  const offered = () => [...new Set(["id", "title", "tags", ...board.fields()])];

  /** The names of the list's columns: those in the address, or else the usual ones that some card has. */
  const shown = () => {
    const chosen = dibs.commaList(board.view.columns).map((name) => board.field(name).name);
    if (chosen.length) return chosen.includes("title") ? chosen : ["title", ...chosen];
    const present = offered();
    return USUAL.map((name) => board.field(name).name).filter((name) => present.includes(name));
  };

  const menu = dibs.byId("columns-menu");
  menu.addEventListener("beforetoggle", (event) => {
    if (event.newState !== "open") return;
    const { right, bottom } = dibs.byId("columns").getBoundingClientRect();
    Object.assign(menu.style, { left: `${Math.max(8, right - 280)}px`, top: `${bottom + 6}px` });
    const choice = (name) => {
      const change = () => board.changeView({ columns: [...shown().filter((other) => other !== name), ...(box.checked ? [name] : [])].join(",") });
      const box = make("input", { type: "checkbox", change, checked: shown().includes(name) });
      return make("label.check", {}, box, make("span.grow", {}, columnFor(name)[1]));
    };
    menu.firstElementChild.replaceChildren(make("h2", {}, "Columns"), ...offered().filter((name) => name !== "title").map(choice));
  });

  board.drawList = (cards) => {
    const columns = shown().map(columnFor);
    const box = (tag, card) => board.checkbox && make(`${tag}.pick`, {}, card && board.checkbox(card));
    const rows = board
      .sorted(cards, board.view.sort)
      .slice(0, room)
      .map((card) => make("tr", { "data-id": card.id, "data-path": card.path }, box("td", card), columns.map(([, , draw]) => draw(card))));
    const head = make("thead", {}, make("tr", {}, box("th"), columns.map(heading)));
    const grow = () => {
      room += BATCH;
      board.draw();
    };
    const more = cards.length > room && board.moreButton("div", "Show more", true, grow);
    board.element.replaceChildren(make("div", {}, make("table.rows", {}, head, make("tbody", {}, rows)), more));
  };
}
