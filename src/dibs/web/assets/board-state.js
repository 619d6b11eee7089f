// A board's cards, the view of them that the address holds, and which cards that view shows.
"use strict";

const board = { data: JSON.parse(dibs.byId("board-data").textContent), element: dibs.byId("board") };

{
  const { capitalised, searchable } = dibs;
  const PRIORITIES = ["urgent", "high", "medium", "low"];
  const FILTER = "f.";
  const one = (value) => (value ? [value] : []);
  const OWN_FIELDS = new Map([
    ["status", (card) => [card.column]],
    ["kind", (card) => one(card.kind)],
    ["priority", (card) => one(card.priority)],
    ["tags", (card) => card.tags ?? []],
    ["claimed_by", (card) => one(card.claim)],
    ["blocked", (card) => one(card.blocked && "blocked")],
    ["due_date", (card) => one(card.due)],
  ]);

  const query = new URLSearchParams(location.search);
  board.view = {
    layout: query.get("view") ?? board.data.view,
    words: query.get("q") ?? "",
    group: query.get("group") ?? "",
    sort: query.get("sort") ?? "",
    /** For each field, the values of which a card must have one. "" stands for having none. */
    filters: new Map(
      [...query.keys()]
        .filter((key) => key.startsWith(FILTER))
        .map((key) => [key.slice(FILTER.length), query.getAll(key)]),
    ),
  };
  /** The paths of the cards whose whole text holds `words`, once that is known. */
  board.found = { words: "", paths: new Set() };

  board.changeView = (changes) => {
    const { layout, words, group, sort, filters } = Object.assign(board.view, changes);
    const simple = { view: layout === board.data.view ? "" : layout, q: words, group, sort };
    const saved = new URLSearchParams(Object.entries(simple).filter(([, value]) => value));
    for (const [field, values] of filters) for (const value of values) saved.append(FILTER + field, value);
    history.replaceState(null, "", location.pathname + (saved.size ? `?${saved}` : ""));
    board.draw();
  };

  board.valuesOf = (card, field) => {
    if (OWN_FIELDS.has(field)) return OWN_FIELDS.get(field)(card);
    return card.fields && Object.hasOwn(card.fields, field) ? card.fields[field] : [];
  };

  /** The fields that some card has. */
  board.fields = () => {
    const { cards } = board.data;
    const others = new Set();
    for (const card of cards) for (const field in card.fields) others.add(field);
    const own = [...OWN_FIELDS].filter(([, read]) => cards.some((card) => read(card).length));
    return [...new Set([...own.map(([field]) => field), ...[...others].sort()])];
  };

  board.fieldLabel = (field) => capitalised(field.replaceAll("_", " "));
  board.column = (name) => board.data.columns.find((column) => column.name === name);

  board.valueLabel = (field, value) => {
    if (!value) return { blocked: "Not blocked", claimed_by: "Unclaimed" }[field] ?? `No ${field.replaceAll("_", " ")}`;
    if (field === "status") return board.column(value)?.title ?? value;
    return ["kind", "priority", "blocked"].includes(field) ? capitalised(value) : value;
  };

  const collator = new Intl.Collator(undefined, { numeric: true });
  /** Compares two values of a field. Having none comes last. */
  board.order = (field) => {
    const ranks = field === "status" ? board.data.columns.map(({ name }) => name) : field === "priority" && PRIORITIES;
    return (a, b) => !a - !b || (ranks ? ranks.indexOf(a) - ranks.indexOf(b) : collator.compare(a, b));
  };

  /** Cards by each of their values of a field, in that field's order. */
  board.grouped = (cards, field) => {
    const groups = new Map();
    for (const card of cards) {
      const values = board.valuesOf(card, field);
      for (const value of values.length ? new Set(values) : [""]) {
        if (!groups.has(value)) groups.set(value, []);
        groups.get(value).push(card);
      }
    }
    const order = board.order(field);
    return [...groups].sort(([a], [b]) => order(a, b));
  };

  board.isNarrowed = () => Boolean(board.view.words.trim() || board.view.filters.size);

  board.shownCards = () => {
    let { cards } = board.data;
    for (const [field, wanted] of board.view.filters) {
      cards = cards.filter((card) => {
        const values = board.valuesOf(card, field);
        return values.length ? values.some((value) => wanted.includes(value)) : wanted.includes("");
      });
    }
    const { words } = board.view;
    if (!words.trim()) return cards;
    // Until the whole texts have been searched, the last answer stands in if it can.
    if (board.found.words.trim() && words.startsWith(board.found.words)) {
      return cards.filter((card) => board.found.paths.has(card.path));
    }
    const parts = searchable(words).split(/\s+/);
    return cards.filter((card) => {
      const text = searchable(`${card.id} ${card.title} ${card.tags ?? ""}`);
      return parts.every((part) => text.includes(part));
    });
  };
}
