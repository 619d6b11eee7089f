// The values that cards have under each field: when two are the same, and their order.
// The static site has no server to ask, so these are the rules of model/ordering.py once more.
"use strict";

const board = { data: JSON.parse(dibs.byId("board-data").textContent), element: dibs.byId("board") };
/** Functions that give a column's header a further button, and those to run after each drawing. */
board.columnActions = [];
board.drawListeners = [];
board.afterDraw = (listener) => board.drawListeners.push(listener);

{
  const { capitalised, searchable } = dibs;
  const folded = (name) => searchable(name).replace(/[\s_-]/g, "");
  const one = (value) => (value ? [value] : []);
  const compare = (a, b) => (a < b ? -1 : Number(a > b));

  /** Numbers first, by size. In other text, digits count as numbers too: `v9`, then `v10`. */
  const natural = (text) =>
    /^-?\d{1,15}(\.\d+)?$/.test(text) ? [0, Number(text)] : [1, text.replace(/\d+/g, (digits) => digits.padStart(20, "0"))];

  const builtIn = (name, label, read, more = {}) => ({ name, label, read, spellings: [folded(name)], ...more });
  const stored = (field) => {
    const [key] = field.spellings;
    const under = (values = {}) => (Object.hasOwn(values, key) ? values[key] : []);
    return { ...field, isStored: true, read: (card) => under(card.fields), unsplit: (card) => under(card.unsplit) };
  };
  const offered = () => [
    builtIn("status", "Status", (card) => [card.column], {
      spellings: ["status", "column"],
      choices: board.data.columns.map(({ name }) => folded(name)),
      same: folded,
    }),
    ...board.data.fields.map(stored),
    builtIn("claimed_by", "Claimed by", (card) => one(card.claim)),
    builtIn("blocked", "Blocked", (card) => one(card.blocked && "blocked")),
  ];
  const NOT_OFFERED = [
    builtIn("id", "ID", (card) => [card.id], { same: (id) => id, rank: (id) => [id] }),
    builtIn("title", "Title", (card) => [card.title]),
    builtIn("stage", "Stage", (card) => one(board.column(card.column)?.stage), { choices: ["open", "active", "closed"] }),
  ];
  const tagName = (tag) => searchable(tag).replace(/^#+/, "") || tag;

  const parentsOf = (tag) => [...tag.matchAll(/\//g)].map(({ index }) => tag.slice(0, index));

  board.column = (name) => board.data.columns.find((column) => column.name === name);

  /** The field that `name` means in any spelling. `same` gives one text for a value's spellings. */
  board.field = (name) => {
    const named = [...offered(), ...NOT_OFFERED].find(({ spellings }) => spellings.includes(folded(name)));
    const field = { choices: [], unsplit: () => [], ...(named ?? builtIn(name, name, () => [])) };
    field.same ??= field.name === "tags" ? tagName : searchable;
    field.rank ??= (value) => {
      const place = field.choices.indexOf(field.same(value));
      return [place < 0 ? field.choices.length : place, ...natural(field.same(value))];
    };
    return field;
  };

  /** A card as it will be once it has left one value of a field and joined another. */
  board.inLane = (card, { key, leave, join }) => {
    const { read, same, spellings } = board.field(key);
    const kept = read(card).filter((value) => ![same(leave), same(join)].includes(same(value)));
    return { ...card, fields: { ...card.fields, [spellings[0]]: [...kept, ...one(join)] } };
  };

  /** The names of the fields that some card has. */
  board.fields = () =>
    offered()
      .filter(({ read }) => board.data.cards.some((card) => read(card).length))
      .map(({ name }) => name);

  board.fieldLabel = (name) => {
    const field = board.field(name);
    // As on a card's page, unless a team has a key of that name, which means something else.
    const isOwner = field.name === "assignees" && !board.field("owner").isStored;
    return isOwner ? "Owner" : capitalised(field.label);
  };

  board.valueLabel = (field, value) => {
    if (!value) {
      return { blocked: "Not blocked", claimed_by: "Unclaimed", assignees: "Unassigned" }[field] ?? `No ${field.replaceAll("_", " ")}`;
    }
    if (field === "status") return board.column(value)?.title ?? value;
    const isWord = ["kind", "blocked"].includes(field) || board.field(field).choices.length;
    return isWord ? capitalised(value) : value;
  };

  const byRank = (a, b) => a.reduce((order, part, at) => order || compare(part, b[at]), 0);

  /** The cards that have one of `values` under a field. "" stands for having none. */
  board.having = (cards, name, values) => {
    const field = board.field(name);
    const wanted = new Set(values.map(field.same));
    const asksForNoChoice = field.choices.length > 0 && wanted.has("none");
    return cards.filter((card) => {
      const held = [...field.read(card), ...field.unsplit(card)].map(field.same);
      // In Obsidian, `inbox` stands for `inbox/to-read` too.
      if (field.name === "tags" && board.data.noun === "task") held.push(...held.flatMap(parentsOf));
      if (asksForNoChoice && !held.some((value) => field.choices.includes(value))) return true;
      return held.length ? held.some((value) => wanted.has(value)) : wanted.has("");
    });
  };

  /** `sort` is names between commas, and `-` reverses one. Cards without a value come last. */
  board.sorted = (cards, sort) =>
    dibs.commaList(sort).reduceRight((unsorted, signed) => {
      const { read, rank } = board.field(signed.replace(/^-/, ""));
      const sign = signed.startsWith("-") ? -1 : 1;
      const ranked = unsorted.map((card) => [read(card).map(rank).sort(byRank)[0], card]);
      return ranked.sort(([a], [b]) => (a && b ? sign * byRank(a, b) : !a - !b)).map(([, card]) => card);
    }, cards);

  /** Cards by each of their values of a field, under its commonest spelling. "", for none, is last. */
  board.grouped = (cards, name) => {
    const { read, same, rank } = board.field(name);
    const groups = new Map();
    for (const card of cards) {
      for (const [value, spelling] of new Map(read(card).map((item) => [same(item), item]))) {
        if (!groups.has(value)) groups.set(value, { members: [], counts: new Map() });
        const { members, counts } = groups.get(value);
        members.push(card);
        counts.set(spelling, (counts.get(spelling) ?? 0) + 1);
      }
    }
    const commonest = (counts) => [...counts].sort(([a, m], [b, n]) => n - m || compare(b, a))[0][0];
    const named = [...groups.values()].map(({ members, counts }) => [commonest(counts), members]);
    const ranks = new Map(named.map(([value]) => [value, rank(value)]));
    named.sort(([a], [b]) => byRank(ranks.get(a), ranks.get(b)));
    const without = cards.filter((card) => !read(card).length);
    return without.length ? [...named, ["", without]] : named;
  };
}
