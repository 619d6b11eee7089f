// Moves cards at once on screen and then on disk, and takes in what changes there.
"use strict";

{
  const { project } = board.data;
  let writes = Promise.resolve();
  let unsaved = 0;
  let moves = 0;

  board.reload = dibs.coalesced(async () => {
    const before = moves;
    if (unsaved) return;
    const data = await dibs.request("GET", dibs.path("ui", project));
    // This answer is older than a move on screen, and that move will ask again.
    if (moves !== before) return;
    Object.assign(board.data, data);
    board.draw();
    await board.searchTexts();
  });

  /** Puts a card in a column, below the card `after` or else above the card `before`. */
  board.move = (path, column, { after, before }) => {
    const original = board.data.cards;
    const card = original.find((other) => other.path === path);
    if (!card) return board.draw();
    const cards = original.filter((other) => other !== card);
    const at = cards.findIndex((other) => other.path === (after ?? before)?.path);
    cards.splice(after ? at + 1 : Math.max(at, 0), 0, { ...card, column });
    board.data.cards = cards;
    board.draw();

    const place = after ? { after: after.id } : { before: before?.id };
    const url = dibs.path("api", "projects", project, "tasks", card.id, "move");
    unsaved += 1;
    moves += 1;
    writes = writes
      .then(() => dibs.request("PATCH", url, { bucket: column, ...place }))
      .catch((error) => {
        if (board.data.cards === cards) board.data.cards = original;
        board.draw();
        dibs.complain(error);
      })
      .then(() => {
        unsaved -= 1;
        board.reload();
      });
  };

  /** Moves the card of `item` to the place `index` among the other cards of `list`. */
  board.moveTo = (item, list, index) => {
    const { path } = item.dataset;
    const lane = item.closest(".lane");
    const others = list.cards.filter((card) => card.path !== path);
    const at = Math.max(0, Math.min(index, others.length));
    if (list.cards[at]?.path === path) return board.draw();
    board.move(path, list.dataset.column, { after: others[at - 1], before: others[at] });
    const { title } = board.column(list.dataset.column);
    dibs.announce(`Moved to ${title}, place ${at + 1} of ${others.length + 1}`);
    return board.itemOf(path, lane);
  };

  const nudge = (across, down) => () => {
    const item = board.focusedItem();
    if (!item?.matches(".card")) return false;
    const own = item.parentElement;
    const list = across ? board.listsBeside(item, across)[0] : own;
    const index = own.cards.findIndex((card) => card.path === item.dataset.path);
    if (list) board.focus(board.moveTo(item, list, index + down));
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
  dibs.protect(() => unsaved > 1);
  dibs.onChange(board.reload);
}
