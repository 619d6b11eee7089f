// The board's third view: how the cards that it shows hang together.
"use strict";

{
  const { counted, icon, make } = dibs;
  const MOST_DRAWN = 300;
  const keyOf = (card, name = card.id) => JSON.stringify([card.project, name]);
  const stageOf = (card) => (card.awaiting ? "closed" : board.column(card.column)?.stage);
  const namesIn = ({ after = [], partOf }) => (partOf ? [...after, partOf] : after);

  const nodeOf = (card) => ({
    key: keyOf(card),
    id: card.id,
    title: card.title,
    stage: stageOf(card),
    href: board.href(card),
    after: card.after?.map((name) => keyOf(card, name)),
    partOf: card.partOf && keyOf(card, card.partOf),
  });

  const nothingTied = () =>
    make("div.empty", {}, icon("graph"), make("h2", {}, "Nothing here depends on anything"), make("p", {}, `A ${board.data.noun} is drawn once it has a parent, a child or a blocker.`));

  board.drawGraph = (shown) => {
    const all = new Map(board.data.cards.map((card) => [keyOf(card), card]));
    const named = new Set(shown.flatMap((card) => namesIn(card).map((name) => keyOf(card, name))));
    const tied = shown.filter((card) => namesIn(card).length || named.has(keyOf(card)));
    const nodes = new Map();
    // What a card needs is drawn with it, and faintly if the filters leave it out.
    for (const card of tied.toSorted((a, b) => (stageOf(a) === "closed") - (stageOf(b) === "closed"))) {
      if (nodes.size >= MOST_DRAWN && !nodes.has(keyOf(card))) continue;
      nodes.set(keyOf(card), nodeOf(card));
      for (const name of nodes.size <= MOST_DRAWN ? namesIn(card) : []) {
        const key = keyOf(card, name);
        if (!nodes.has(key)) nodes.set(key, all.has(key) ? nodeOf(all.get(key)) : { key, title: name });
      }
    }
    if (!nodes.size) return board.element.replaceChildren(nothingTied());
    const inside = new Set(shown.map((card) => keyOf(card)));
    const [loose, cut] = [shown.length - tied.length, tied.filter((card) => !nodes.has(keyOf(card))).length];
    const notes = [loose && `Not drawn: ${counted(loose, board.data.noun)} tied to no other here.`, cut && `Filter to see ${cut.toLocaleString("en")} more.`];
    const marked = [...nodes.values()].map((node) => ({ ...node, isOutside: Boolean(node.id) && !inside.has(node.key) }));
    dibs.drawGraph(board.element, marked, { note: notes.filter(Boolean).join(" ") });
  };

  dibs.action("Show the dependency graph", () => board.changeView({ layout: "graph" }), () => board.view.layout !== "graph");
}
