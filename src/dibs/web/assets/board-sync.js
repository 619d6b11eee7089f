// Saves moves, and takes in what changes on disk. A card that is being saved is drawn faint.
"use strict";

{
  const { project } = board.data;
  /** The cards as the server last gave them, and the moves that it hasn't answered yet. */
  let saved = board.data.cards;
  const unsaved = [];
  /** A status of one's own has a column only while a task has it, but this page keeps those it emptied. */
  const left = new Map();
  let writes = Promise.resolve();
  let settled = 0;

  const withMove = (cards, { paths, column, after, before, lanes }) => {
    const moved = cards.filter((card) => paths.includes(card.path));
    const others = cards.filter((card) => !moved.includes(card));
    const at = others.findIndex((card) => card.id === (after ?? before));
    const changed = moved.map((card) => ({ ...(lanes ? board.inLane(card, lanes) : card), column }));
    return others.toSpliced(after ? at + 1 : Math.max(at, 0), 0, ...changed);
  };

  const show = () => {
    board.data.cards = unsaved.reduce(withMove, saved);
    board.draw();
  };

  board.take = (data) => {
    for (const [name, { column, at }] of left) {
      if (!data.columns.some((other) => other.name === name)) data.columns.splice(at, 0, { ...column, count: 0, isGone: true });
    }
    Object.assign(board.data, data);
    saved = data.cards;
    show();
  };

  board.reload = dibs.coalesced(async () => {
    const before = settled;
    const data = await dibs.request("GET", board.data.url ?? dibs.path("ui", project));
    // This answer may be older than a move that was saved meanwhile, and that move asks again.
    if (settled !== before) return;
    board.take(data);
    await board.searchTexts();
  });

  board.named = (cards) => (cards.length === 1 ? `“${dibs.unescaped(cards[0].title)}”` : dibs.counted(cards.length, board.data.noun));

  /**
   * Runs writes in turn, and says what came of each once it is saved. One that fails is rejected.
   * If another worktree holds one of the cards `taken`, it asks first, with `verb`.
   */
  board.save = (action, values, text, { taken = [], verb, onSaved, onSettled } = {}) => {
    const write = async () => {
      if (taken.length && dibs.mayTake && !(await dibs.mayTake(taken, verb))) return;
      const force = values.force || taken.some((card) => card.heldElsewhere);
      const answer = await dibs.request("POST", dibs.path("ui", project, "all", action), { ...values, force });
      onSaved?.(answer);
      const repeats = answer.repeats.map(({ title, next }) => `“${dibs.unescaped(title)}” repeats, and is next on ${next}`);
      const lines = [answer.repeats.length < values.ids.length && text, ...repeats, ...answer.warnings.map(dibs.capitalised)];
      dibs.undoable(lines.filter(Boolean).join("\n"), answer);
    };
    const sent = writes.then(write).finally(() => {
      settled += 1;
      onSettled?.();
      board.reload();
    });
    writes = sent.catch(() => {});
    return sent;
  };

  /** Puts cards in a column, below the card `after` or else above the card `before`, by their ids. */
  board.move = (cards, name, place = {}, said = "") => {
    const column = board.column(name);
    if (!place.lanes && cards.every((card) => card.away === name)) {
      board.draw();
      return dibs.toast(`${board.named(cards)} ${cards.length === 1 ? "is" : "are"} in ${column.title} in this worktree already. The board shows the furthest that any branch has got.`);
    }
    const leaving = cards.filter((card) => card.column !== name || card.away);
    for (const card of leaving) {
      const own = board.column(card.column);
      if (!own.fixed) left.set(own.name, { column: own, at: board.data.columns.indexOf(own) });
    }
    const move = { paths: cards.map(({ path }) => path), column: name, ...place };
    unsaved.push(move);
    show();
    const { lanes } = place;
    const where = [leaving.length && column.title, lanes && board.valueLabel(lanes.key, lanes.join)].filter(Boolean);
    const text = `Moved ${board.named(cards)} ${where.length ? `to ${where.join(", ")}` : `within ${column.title}`}`;
    const values = { ids: cards.map(({ id }) => id), column: name, ...place, force: column.isGone };
    board.save("move", values, text, {
      taken: leaving,
      verb: "Move",
      onSaved({ repeats }) {
        if (repeats.length) return;
        saved = withMove(saved, move);
        dibs.announce(said || text);
      },
      onSettled() {
        unsaved.splice(unsaved.indexOf(move), 1);
        show();
      },
    }).catch(dibs.complain);
  };

  /** Moves the card of `item`, with those selected if it is one, to the place `index` among the others of `list`. */
  board.moveTo = (item, list, index) => {
    const card = board.cardOf(item);
    if (!card) {
      board.draw();
      return dibs.toast(`That ${board.data.noun} has gone from the disk, so nothing was moved.`, { failed: true });
    }
    const cards = board.selectedWith(card);
    const [from, to] = [item, list].map((element) => element.closest(".lane"));
    const lanes = from === to ? undefined : { key: board.view.group, leave: from.dataset.lane, join: to.dataset.lane };
    const others = list.cards.filter((other) => other.path !== item.dataset.path);
    const at = Math.max(0, Math.min(index, others.length));
    if (!lanes && cards.length === 1 && list.cards[at]?.path === item.dataset.path) return board.draw();
    // An id that two files have can't name a place, and nor can a card that stands elsewhere in this worktree.
    const isMark = ({ id, fixed, away, column }) => !fixed && !away && !board.sharedIds.has(id) && !cards.some((own) => own.id === id) && column === list.dataset.column;
    const after = others.slice(0, at).findLast(isMark)?.id;
    const before = after ? undefined : others.slice(at).find(isMark)?.id;
    const { title } = board.column(list.dataset.column);
    board.move(cards, list.dataset.column, { after, before, lanes }, `Moved to ${title}, place ${at + 1} of ${others.length + 1}`);
    return board.itemOf(card.path, to);
  };

  /** The lists that the card of `item` may be put in. */
  board.targetsOf = (item) => {
    const changesLanes = board.view.group && board.field(board.view.group).isStored && board.selectedWith(board.cardOf(item)).length === 1;
    const lists = (changesLanes ? board.element : item.closest(".columns")).querySelectorAll(".cards");
    return [...lists].filter((list) => list.checkVisibility() && !board.column(list.dataset.column).fixed);
  };

  const nudge = (across, down) => () => {
    const item = board.focusedItem();
    if (!item?.matches(".card") || board.cardOf(item)?.fixed) return false;
    const own = item.parentElement;
    const targets = board.targetsOf(item);
    const index = own.cards.findIndex((card) => card.path === item.dataset.path) + down;
    if (across) {
      const list = board.listsBeside(item, across).find((other) => targets.includes(other));
      return list && board.focus(board.moveTo(item, list, index));
    }
    // Past the end of its lane, a card goes on into the next.
    const stacked = targets.filter((list) => list.dataset.column === own.dataset.column);
    const next = own.cards[index] ? null : stacked[stacked.indexOf(own) + down];
    if (stacked.includes(own)) board.focus(next ? board.moveTo(item, next, down > 0 ? 0 : Infinity) : board.moveTo(item, own, index));
  };

  dibs.shortcut("Move the card", ["Shift", "←", "↓", "↑", "→"], {
    "shift+arrowup shift+k": nudge(0, -1),
    "shift+arrowdown shift+j": nudge(0, 1),
    "shift+arrowleft shift+h": nudge(-1, 0),
    "shift+arrowright shift+l": nudge(1, 0),
  });
  dibs.shortcut("Edit the card", ["E"], {
    e: () => board.focusedItem() && location.assign(`${board.focusedItem().querySelector("a").href}#edit`),
  });
  board.afterDraw(() => {
    const paths = unsaved.flatMap((move) => move.paths);
    for (const item of board.element.querySelectorAll("[data-path]")) item.classList.toggle("saving", paths.includes(item.dataset.path));
  });
  dibs.protect(() => unsaved.length > 1);
  dibs.onChange(board.reload);
}
