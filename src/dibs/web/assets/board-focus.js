// Going from card to card with the keyboard, and keeping the focus when cards are drawn again.
"use strict";

{
  const ITEM = "[data-path]";
  const items = (within = board.element) => [...within.querySelectorAll(ITEM)].filter((item) => item.checkVisibility());
  let keeping = null;

  board.focusedItem = () => document.activeElement.closest(ITEM);
  /** An element's card. If it was retitled since it was drawn, its id still finds it. */
  board.cardOf = ({ dataset: { path, id } }) =>
    board.data.cards.find((card) => card.path === path) ?? board.data.cards.find((card) => card.id === id && !card.fixed);
  board.focusedPath = () => keeping;

  board.focus = (item) => {
    const link = item?.querySelector("a");
    link?.focus({ preventScroll: true });
    link?.scrollIntoView({ block: "nearest", inline: "nearest" });
  };

  /** A card's element, in `lane` if it is still there. */
  board.itemOf = (path, lane) => {
    const all = [...board.element.querySelectorAll(`[data-path="${CSS.escape(path)}"]`)];
    return all.find((item) => lane?.contains(item)) ?? all[0];
  };

  board.keepingFocus = (draw) => {
    const item = board.focusedItem();
    const lane = item?.closest(".lane");
    keeping = item?.dataset.path;
    draw();
    if (item && !board.focusedItem()) board.itemOf(keeping, lane)?.querySelector("a").focus({ preventScroll: true });
  };

  /** The lists beside a card's own, nearest first. */
  board.listsBeside = (item, step) => {
    const lists = [...(item.closest(".columns")?.querySelectorAll(".cards") ?? [])];
    const at = lists.indexOf(item.parentElement);
    return step > 0 ? lists.slice(at + 1) : lists.slice(0, Math.max(at, 0)).reverse();
  };

  const vertically = (step) => () => {
    const item = board.focusedItem();
    const peers = items().filter((other) => other.parentElement.dataset.column === item?.parentElement.dataset.column);
    board.focus(item ? peers[peers.indexOf(item) + step] : items()[0]);
  };

  const sideways = (step) => () => {
    const item = board.focusedItem();
    if (!item) return board.focus(items()[0]);
    const peers = board.listsBeside(item, step).map(items).find((found) => found.length) ?? [];
    const distance = (other) => Math.abs(other.getBoundingClientRect().top - item.getBoundingClientRect().top);
    board.focus(peers.sort((a, b) => distance(a) - distance(b))[0]);
  };

  dibs.shortcut("Go from card to card, or use H J K L", ["←", "↓", "↑", "→"], {
    "arrowup k": vertically(-1),
    "arrowdown j": vertically(1),
    "arrowleft h": sideways(-1),
    "arrowright l": sideways(1),
  });
  /** Coming back from a card's page, the keyboard goes on from that card. */
  board.focusLastOpened = () => board.focus(items().find((item) => item.querySelector("a").href === document.referrer));

  dibs.shortcut("Open the card", ["Enter"], {});
  dibs.byId("search").addEventListener("keydown", (event) => {
    if (event.isComposing || (event.key !== "ArrowDown" && event.key !== "Enter")) return;
    event.preventDefault();
    board.focus(items()[0]);
  });
}
