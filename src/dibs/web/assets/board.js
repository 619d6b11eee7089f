// Draws the board in whichever view is chosen, and searches it.
"use strict";

{
  const { byId, icon, make, searchable } = dibs;
  const SEARCH_DELAY_MS = 80;
  const search = byId("search");
  let timer;
  let index;

  const sharedIds = (cards) => {
    const [seen, shared] = [new Set(), new Set()];
    for (const { id } of cards) (seen.has(id) ? shared : seen).add(id);
    return shared;
  };

  const emptyState = () => {
    const { noun, cards } = board.data;
    const button = (classes, label, click) => make(`button${classes}`, { click }, label);
    const parts = cards.length
      ? [icon("search"), make("h2", {}, `No ${noun}s match`), button("", "Clear the search and filters", board.clearFilters)]
      : [
          icon("board"),
          make("h2", {}, `No ${noun}s yet`),
          dibs.isLive &&
            make("p", {}, `Each ${noun} is a Markdown file. Add one here, with `, make("code", {}, "dibs add"), " or in any editor, and it appears at once."),
          dibs.isLive && button(".primary", `Add the first ${noun}`, () => board.add()),
        ];
    return make("div.empty", {}, parts);
  };

  board.draw = () => {
    if (board.element.classList.contains("dragging")) return;
    const { cards: all, columns, whole } = board.data;
    const cards = board.shownCards();
    const total = whole ? all.length : columns.reduce((sum, column) => sum + column.count, 0);
    const counts = board.isNarrowed() ? [cards.length, total] : [total];
    byId("total").textContent = counts.map((count) => count.toLocaleString("en")).join(" of ");
    board.sharedIds = sharedIds(all);
    board.drawToolbar();
    board.keepingFocus(() => {
      if (!cards.length) board.element.replaceChildren(emptyState());
      else if (board.view.layout === "list") board.drawList(cards);
      else if (board.view.layout === "graph") board.drawGraph(cards);
      else board.drawColumns(cards);
    });
    for (const listener of board.drawListeners) listener();
  };

  // A page opened from a file may load scripts, but may not fetch.
  const searchIndex = () =>
    (index ??= new Promise((resolve) => {
      const load = () => resolve(new Map(dibs.searchIndex.map(([path, text]) => [path, searchable(text)])));
      document.head.append(make("script", { src: board.data.searchIndex, load }));
    }));

  const pathsHolding = async (words) => {
    if (dibs.isLive) {
      return dibs.request("GET", `${dibs.path("ui", board.data.project, "search")}?${new URLSearchParams({ q: words })}`);
    }
    const [texts, holds] = [await searchIndex(), board.holder(words)];
    return board.data.cards.filter((card) => holds(card, texts.get(card.path))).map(({ path }) => path);
  };

  board.searchTexts = async () => {
    const { words } = board.view;
    const paths = words.trim() ? await pathsHolding(words).catch(() => null) : [];
    if (words !== board.view.words) return;
    board.found = { words: paths ? words : "", paths: new Set(paths) };
    if (words) board.draw();
  };

  search.value = board.view.words;
  search.addEventListener("input", () => {
    board.changeView({ words: search.value });
    clearTimeout(timer);
    timer = setTimeout(board.searchTexts, SEARCH_DELAY_MS);
  });

  document.addEventListener("DOMContentLoaded", () => {
    board.draw();
    if (document.referrer) board.focusLastOpened();
    board.searchTexts();
    requestAnimationFrame(() => setTimeout(() => performance.mark("board-painted")));
  });
}
