// The view of a board that the address holds, and which cards that view shows.
"use strict";

{
  const { searchable } = dibs;
  const FILTER = "f.";
  const SHORTEST_PART_OF_ID = 4;

  const query = new URLSearchParams(location.search);
  board.view = {
    layout: query.get("view") ?? board.data.view,
    words: query.get("q") ?? "",
    group: query.get("group") ?? "",
    sort: query.get("sort") ?? "",
    /** The list's columns, between commas, if they aren't the usual ones. */
    columns: query.get("columns") ?? "",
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
    const { layout, words, group, sort, columns, filters } = Object.assign(board.view, changes);
    const simple = { view: layout === board.data.view ? "" : layout, q: words, group, sort, columns };
    const saved = new URLSearchParams(Object.entries(simple).filter(([, value]) => value));
    for (const [field, values] of filters) for (const value of values) saved.append(FILTER + field, value);
    history.replaceState(null, "", location.pathname + (saved.size ? `?${saved}` : ""));
    board.draw();
  };

  /** Whether a card holds all the words, in `text` or in its id, as model/search.py has it. */
  board.holder = (words) => {
    const parts = searchable(words).split(/\s+/);
    const names = (part, id) => part === id || (part.length >= SHORTEST_PART_OF_ID && /\d/.test(part) && id.includes(part));
    const ids = (card) => [card.id, ...(card.fields?.importedfrom ?? [])].map(searchable);
    return (card, text) => parts.every((part) => text.includes(part) || ids(card).some((id) => names(part, id)));
  };

  board.isNarrowed = () => Boolean(board.view.words.trim() || board.view.filters.size);

  board.shownCards = () => {
    let { cards } = board.data;
    for (const [field, wanted] of board.view.filters) cards = board.having(cards, field, wanted);
    const { words } = board.view;
    if (!words.trim()) return cards;
    // Until the whole texts have been searched, the last answer stands in if it can.
    if (board.found.words.trim() && words.startsWith(board.found.words)) {
      return cards.filter((card) => board.found.paths.has(card.path));
    }
    const holds = board.holder(words);
    return cards.filter((card) => holds(card, searchable(`${card.title} ${card.tags ?? ""}`)));
  };
}
