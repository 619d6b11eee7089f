// Dragging a card, by mouse or after a long touch. A slot shows where it will land.
"use strict";

{
  const START_DISTANCE = 5;
  const LONG_TOUCH_MS = 300;
  const SCROLL_EDGE = 56;
  const SCROLL_SPEED = 0.3;
  const calm = matchMedia("(prefers-reduced-motion: reduce)");
  let press = null;
  let drag = null;
  let justDropped = false;

  const lift = () => {
    const { item, x, y } = press;
    if (!item.isConnected) return finish(false);
    const box = item.getBoundingClientRect();
    const [ghost, slot] = [item.cloneNode(true), dibs.make("li.landing")];
    ghost.className += " lifted";
    ghost.inert = true;
    ghost.style.width = `${box.width}px`;
    slot.style.height = `${box.height}px`;
    const lists = board.targetsOf(item);
    const count = board.selectedWith(board.cardOf(item)).length;
    if (count > 1) ghost.dataset.count = count;
    drag = { item, ghost, slot, lists, x, y, grip: { x: x - box.left, y: y - box.top } };
    item.after(slot);
    item.hidden = true;
    document.body.append(ghost);
    board.element.classList.add("dragging");
    follow();
  };

  const others = (list) => [...list.querySelectorAll(".card:not([hidden])")];

  const placeSlot = (list) => {
    const { slot, y } = drag;
    const top = list.getBoundingClientRect().top - list.scrollTop;
    // Offsets ignore the sliding below, so cards in motion don't make the slot flicker.
    const next = others(list).find((card) => y < top + card.offsetTop + card.offsetHeight / 2);
    const anchor = next ?? list.querySelector(".more");
    if (slot.parentElement === list && drag.anchor === anchor) return;
    drag.anchor = anchor;
    const before = new Map([...others(slot.parentElement), ...others(list)].map((card) => [card, card.offsetTop]));
    list.insertBefore(slot, anchor);
    for (const [card, was] of calm.matches ? [] : before) {
      const shift = was - card.offsetTop;
      if (shift) card.animate({ translate: [`0 ${shift}px`, "0 0"] }, { duration: 130, easing: "ease-out" });
    }
  };

  const push = (at, low, high) =>
    SCROLL_SPEED * (Math.max(0, at - high + SCROLL_EDGE) - Math.max(0, low + SCROLL_EDGE - at));

  const aim = () => {
    const gap = (list) => {
      const { left, right, top, bottom } = list.getBoundingClientRect();
      return Math.hypot(Math.max(left - drag.x, drag.x - right, 0), Math.max(top - drag.y, drag.y - bottom, 0));
    };
    const list = drag.lists.reduce((nearest, other) => (gap(other) < gap(nearest) ? other : nearest));
    placeSlot(list);
    return list;
  };

  const follow = () => {
    const { ghost, grip, x, y } = drag;
    ghost.style.translate = `${x - grip.x}px ${y - grip.y}px`;
    const list = aim();
    const [outer, inner] = [board.element, list].map((element) => element.getBoundingClientRect());
    board.element.scrollBy(push(x, outer.left, outer.right), push(y, outer.top, outer.bottom));
    list.scrollBy(0, push(y, inner.top, inner.bottom));
    drag.frame = requestAnimationFrame(follow);
  };

  const finish = (dropped) => {
    clearTimeout(press?.timer);
    press = null;
    if (!drag) return;
    const list = aim();
    const { item, ghost, slot, frame } = drag;
    const index = [...list.querySelectorAll(".card:not([hidden]), .landing")].indexOf(slot);
    drag = null;
    cancelAnimationFrame(frame);
    ghost.remove();
    slot.remove();
    item.hidden = false;
    board.element.classList.remove("dragging");
    justDropped = true;
    if (dropped) board.moveTo(item, list, index)?.classList.add("arrived");
    else board.draw();
  };

  // Letting go over the card's own link would otherwise open it.
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, () => (justDropped = false), true);
  board.element.addEventListener("click", (event) => {
    if (justDropped) event.preventDefault();
    justDropped = false;
  });

  board.element.addEventListener("pointerdown", (event) => {
    const item = event.target.closest(".card");
    if (!item || event.button !== 0 || !event.isPrimary || board.cardOf(item)?.fixed) return;
    const timer = event.pointerType === "touch" ? setTimeout(lift, LONG_TOUCH_MS) : null;
    press = { item, x: event.clientX, y: event.clientY, timer };
  });
  addEventListener("pointermove", ({ clientX: x, clientY: y }) => {
    if (press && !drag && Math.hypot(x - press.x, y - press.y) > START_DISTANCE * (press.timer ? 2 : 1)) {
      // A finger that moves this early is scrolling.
      if (press.timer) finish(false);
      else lift();
    }
    if (drag) Object.assign(drag, { x, y });
  });
  addEventListener("pointerup", () => finish(true));
  addEventListener("pointercancel", () => finish(false));
  addEventListener("keydown", (event) => event.key === "Escape" && finish(false));
  board.element.addEventListener("touchmove", (event) => drag && event.preventDefault(), { passive: false });
  board.element.addEventListener("contextmenu", (event) => press?.timer && event.preventDefault());
  board.element.addEventListener("animationend", (event) => event.target.parentElement.classList.remove("arrived"));
}
