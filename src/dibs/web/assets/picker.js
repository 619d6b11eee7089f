// A box below a button, in which a value is searched for, chosen or typed.
"use strict";

{
  const { byId, icon, make } = dibs;
  const [WIDTH, MARGIN, LEAST_ROOM, DELAY_MS] = [380, 8, 260, 60];

  const place = (box, anchor) => {
    const { left, top, bottom } = anchor.getBoundingClientRect();
    const below = innerHeight - bottom;
    const opensUp = below < LEAST_ROOM && top > below;
    box.style.left = `${Math.max(MARGIN, Math.min(left, innerWidth - WIDTH - MARGIN))}px`;
    box.style[opensUp ? "bottom" : "top"] = `${(opensUp ? innerHeight - top : bottom) + 4}px`;
    box.style.maxHeight = `${Math.min(380, (opensUp ? top : below) - 2 * MARGIN)}px`;
  };

  const face = ({ text, note, stage, sign, isChosen }) => [
    sign && icon(sign),
    stage && make("i.icon.status", { "data-stage": stage, "data-queue": "", "aria-hidden": "true" }),
    make("span.name", { dir: "auto" }, stage ? dibs.withCode(text) : text),
    note && make("span.id", {}, note),
    isChosen && make("span.chosen", { role: "img", "aria-label": "chosen" }, icon("check")),
  ];

  /**
   * `offer(typed)` gives the options: each has a `text` and a `choose()`, and may have a `note`, a
   * card's `stage` or the icon `sign`, and `isChosen`. If choosing fails, the box says why and keeps
   * what was typed. `leave()` places the focus afterwards, if the anchor isn't to have it.
   */
  dibs.pick = (anchor, { label, hint, text = "", offer, leave }) => {
    byId("picker")?.remove();
    const input = make("input", {
      role: "combobox",
      "aria-label": label,
      "aria-expanded": "true",
      "aria-controls": "picker-options",
      placeholder: hint,
      autocomplete: "off",
    });
    const list = make("ul", { id: "picker-options", role: "listbox", tabindex: "-1" });
    const failure = make("p.failure", { role: "alert", hidden: "" });
    const box = make("div", { id: "picker", popover: "" }, input, failure, list);
    let [options, active, searching] = [[], 0, null];

    const isOpen = () => box.matches(":popover-open");
    const fail = (error) => {
      if (!isOpen()) return dibs.complain(error);
      failure.textContent = error.message;
      failure.hidden = false;
    };
    const close = () => {
      if (!isOpen()) return;
      box.remove();
      if (leave) leave();
      // The page may have been drawn again meanwhile.
      else byId(anchor.id)?.focus();
    };
    const activate = (n) => {
      active = options.length ? (n + options.length) % options.length : 0;
      for (const [at, item] of [...list.children].entries()) item.setAttribute("aria-selected", at === active);
      input.setAttribute("aria-activedescendant", list.children[active]?.id ?? "");
      list.children[active]?.scrollIntoView({ block: "nearest" });
    };
    const choose = async (option) => {
      if (!option || input.readOnly) return;
      input.readOnly = failure.hidden = true;
      try {
        await option.choose();
        close();
      } catch (error) {
        fail(error);
      }
      input.readOnly = false;
    };
    const search = async (delay) => {
      const typed = input.value;
      await new Promise((resolve) => setTimeout(resolve, delay));
      if (typed !== input.value) return;
      const offered = (await Promise.resolve(offer(typed.trim())).catch(fail)) ?? [];
      if (typed !== input.value) return;
      options = offered.filter(Boolean);
      const item = (option, n) =>
        make("li", { id: `option-${n}`, role: "option", click: () => choose(option), pointermove: () => activate(n) }, face(option));
      list.replaceChildren(...options.map(item));
      list.dataset.empty = typed ? "Nothing matches" : "Type to begin";
      activate(0);
    };

    input.addEventListener("input", () => {
      failure.hidden = true;
      searching = search(DELAY_MS);
    });
    input.addEventListener("keydown", async (event) => {
      const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (event.isComposing || !(step || ["Enter", "Escape", "Tab"].includes(event.key))) return;
      event.preventDefault();
      if (!step && event.key !== "Enter") return close();
      // A quick key means the options for what was typed, not those that are still on show.
      await searching;
      if (step) activate(active + step);
      else if (options.length) choose(options[active]);
      else searching = search(0);
    });
    list.addEventListener("mousedown", (event) => event.preventDefault());
    box.addEventListener("toggle", () => isOpen() || box.remove());

    // Whatever is outside a modal dialog can't be used.
    (anchor.closest("dialog") ?? document.body).append(box);
    const shown = byId(anchor.id) ?? anchor;
    shown.scrollIntoView({ block: "nearest" });
    place(box, shown);
    box.showPopover();
    input.value = text;
    input.focus();
    input.select();
    searching = search(0);
  };
}
