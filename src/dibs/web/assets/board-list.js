// Draws the cards as a table that sorts by any of its columns.
"use strict";

{
  const { capitalised, make } = dibs;
  const { marks } = board;
  const BATCH = 100;
  let room = BATCH;

  const cell = (...parts) => make("td.optional", {}, make("span.cell", {}, ...parts));
  const status = (column) => make("td", {}, make("span.cell", {}, marks.status(column), column.title));
  const COLUMNS = [
    ["id", "ID", (card) => make("td.id.optional", {}, marks.id(card))],
    ["title", "Title", (card) => make("td.wide", {}, make("a", { href: board.href(card) }, dibs.withCode(card.title)))],
    ["tags", "Tags", (card) => cell(marks.duplicate(card), marks.blocked(card), marks.tags(card))],
    ["status", "Status", (card) => status(board.column(card.column))],
    ["kind", "Kind", (card) => cell(marks.kind(card), capitalised(card.kind ?? ""))],
    ["priority", "Priority", (card) => cell(marks.priority(card), capitalised(card.priority ?? ""))],
    ["due_date", "Due", (card) => cell(marks.due(card))],
    ["claimed_by", "Claimed by", (card) => cell(marks.claim(card))],
  ];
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

  board.drawList = (cards) => {
    const present = ["id", "title", "tags", ...board.fields()];
    const columns = COLUMNS.filter(([field]) => present.includes(field));
    const rows = board
      .sorted(cards, board.view.sort)
      .slice(0, room)
      .map((card) => make("tr", { "data-id": card.id, "data-path": card.path }, columns.map(([, , draw]) => draw(card))));
    const head = make("thead", {}, make("tr", {}, columns.map(heading)));
    const grow = () => {
      room += BATCH;
      board.draw();
    };
    const more = cards.length > room && board.moreButton("div", "Show more", true, grow);
    board.element.replaceChildren(make("div", {}, make("table.rows", {}, head, make("tbody", {}, rows)), more));
  };
}
