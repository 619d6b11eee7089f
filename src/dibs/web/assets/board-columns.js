// Draws the columns and swimlanes. Only the head of each is in the page until it is scrolled.
"use strict";

{
  const { arrange, icon, make } = dibs;
  const BATCH = 30;
  const BATCH_IN_LANE = 10;
  const LANE_BATCH = 15;
  // Elements last from one drawing to the next, and so do their scrolling and focus.
  let kept = new Map();
  let used = new Map();
  let filled = new Set();
  let lanesShown = LANE_BATCH;

  const keep = (parts, create) => {
    const key = JSON.stringify(parts);
    if (!used.has(key)) used.set(key, kept.get(key) ?? create());
    return used.get(key);
  };

  const nearing = new IntersectionObserver((entries) => {
    for (const { isIntersecting, target } of entries) if (isIntersecting) target.firstChild.click();
  });

  /** A button that shows more. An `automatic` one presses itself when it is scrolled to. */
  board.moreButton = (tag, label, automatic, click) => {
    const element = make(`${tag}.more`, {}, make("button.quiet", { click }, label));
    if (automatic) nearing.observe(element);
    return element;
  };

  const header = (column, count) => {
    const total = board.data.whole ? board.data.cards.filter((card) => card.column === column.name).length : column.count;
    const shown = board.isNarrowed() ? count : total;
    const over = column.limit && total > column.limit;
    const label = `New ${board.data.noun} in ${column.title}`;
    return keep(["header", { ...column, count: shown }, over], () =>
      make(
        "header",
        {},
        board.marks.status(column),
        make("h2", { title: column.title }, column.title),
        make(
          `span.count${over ? ".over" : ""}`,
          { title: column.limit && `${over ? "Over the" : "The"} limit of ${column.limit}` },
          shown.toLocaleString("en") + (column.limit ? ` / ${column.limit}` : ""),
        ),
        make("small", {}, column.subtitle),
        board.columnActions.map((action) => action(column)),
        dibs.isLive &&
          !column.fixed &&
          make("button.quiet.square", { "aria-label": label, title: label, click: () => board.add(column.name) }, icon("plus")),
      ),
    );
  };

  const face = (card) => {
    const element = board.face(card);
    element.append(board.checkbox?.(card) || "");
    return element;
  };

  /** The list of one column in one lane. Its `cards` are all of them, drawn or not. */
  const cell = (lane, column, cards) => {
    const batch = lane === null ? BATCH : BATCH_IN_LANE;
    const list = keep(["cell", lane, column.name], () =>
      Object.assign(make("ul.cards", { "aria-label": column.title, "data-column": column.name }), { room: batch }),
    );
    list.cards = cards;
    list.dataset.empty = board.isNarrowed() ? "No matches" : `No ${board.data.noun}s`;
    const wanted = cards.findIndex((card) => card.path === board.focusedPath());
    list.room = Math.max(list.room, wanted + 2);
    const faces = cards.slice(0, list.room).map((card) => keep([lane, board.look(card)], () => face(card)));
    const rest = cards.length - list.room;
    const grow = () => {
      list.room += BATCH;
      board.draw();
    };
    const label = `Show more (${rest.toLocaleString("en")})`;
    if (rest > 0) faces.push(keep(["more", lane, column.name, rest], () => board.moreButton("li", label, lane === null, grow)));
    arrange(list, faces);
    return list;
  };

  const row = (name, classes, cards, contents) => {
    const element = keep(["row", name], () => make(`div.columns${classes}`));
    const sections = board.data.columns.map((column) => {
      const section = keep(["column", name, column.name], () => make("div.column"));
      section.classList.toggle("vacant", !filled.has(column.name));
      arrange(section, contents(column, cards.filter((card) => card.column === column.name)));
      return section;
    });
    arrange(element, sections);
    return element;
  };

  const lane = ([value, cards]) => {
    const name = `${board.view.group}=${value}`;
    const element = keep(["lane", name], () => make("details.lane", { open: "", "data-lane": value }));
    const summary = keep(["summary", name, cards.length], () =>
      make("summary", {}, icon("right"), board.valueLabel(board.view.group, value), make("span.count", {}, `${cards.length}`)),
    );
    arrange(element, [summary, row(name, ".laned", cards, (column, own) => [cell(name, column, own)])]);
    return element;
  };

  const withLanes = (cards) => {
    const lanes = board.grouped(cards, board.view.group);
    const heads = row("heads", ".laned.heads", cards, (column, own) => [header(column, own.length)]);
    const parts = [heads, ...lanes.slice(0, lanesShown).map(lane)];
    const grow = () => {
      lanesShown += LANE_BATCH;
      board.draw();
    };
    const more = () => board.moreButton("div", "Show more lanes", true, grow);
    return lanes.length > lanesShown ? [...parts, keep(["lanes", lanesShown], more)] : parts;
  };

  board.drawColumns = (cards) => {
    filled = new Set(cards.map((card) => card.column));
    const plain = (column, own) => [header(column, own.length), cell(null, column, own)];
    arrange(board.element, board.view.group ? withLanes(cards) : [row("plain", "", cards, plain)]);
    for (const [key, element] of kept) if (!used.has(key)) nearing.unobserve(element);
    [kept, used] = [used, new Map()];
  };
}
