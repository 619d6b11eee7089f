// Selecting several cards, and the bar that moves, assigns, tags or closes them.
"use strict";

{
  const { byId, commaList, make, searchable } = dibs;
  const MOST_OFFERED = 20;
  const bar = byId("selection");
  const ids = new Set();
  let anchor = null;

  const selected = () => board.shownCards().filter((card) => ids.has(card.id) && !card.fixed);
  const items = () => [...board.element.querySelectorAll("[data-path]")];

  board.selectedWith = (card) => (ids.has(card?.id) ? selected() : [card]);

  const draw = () => {
    const cards = ids.size ? selected() : [];
    for (const item of items()) {
      const box = item.querySelector(".select");
      item.classList.toggle("selected", Boolean(box) && ids.has(item.dataset.id));
      if (box) box.checked = ids.has(item.dataset.id);
    }
    bar.hidden = !cards.length;
    bar.querySelector("b").textContent = `${cards.length.toLocaleString("en")} selected`;
  };

  const choose = (chosen) => {
    ids.clear();
    for (const id of chosen) ids.add(id);
    draw();
  };

  const toggle = (item, asRange) => {
    const all = items().map(({ dataset }) => dataset.id);
    const ends = [all.indexOf(anchor), all.indexOf(item.dataset.id)].sort((a, b) => a - b);
    if (asRange && ends[0] >= 0) for (const id of all.slice(ends[0], ends[1] + 1)) ids.add(id);
    else if (!ids.delete(item.dataset.id)) ids.add(item.dataset.id);
    anchor = item.dataset.id;
    draw();
  };

  board.checkbox = (card) => !card.fixed && make("input.select", { type: "checkbox", tabindex: -1, "aria-label": `Select ${card.title}` });

  board.element.addEventListener("click", (event) => {
    const item = event.target.closest("[data-path]");
    const onBox = event.target.matches(".select");
    // Ctrl+click opens a new tab, as on any link, until something is selected.
    const asked = onBox || event.shiftKey || (ids.size && (event.ctrlKey || event.metaKey));
    if (!item?.querySelector(".select") || !asked || event.defaultPrevented) return;
    if (!onBox) event.preventDefault();
    toggle(item, event.shiftKey);
  });

  /** The selected cards or, with none, the one that has the focus. */
  const targets = () => {
    const own = board.focusedItem() && board.cardOf(board.focusedItem());
    return bar.hidden ? [own].filter((card) => card && !card.fixed) : selected();
  };

  const change = (cards, values, text, verb) =>
    board.save("change", { ids: cards.map(({ id }) => id), ...values }, text, verb && { taken: cards, verb });

  /** Options for the values of a field. One that all the cards have is ticked. */
  const values = (cards, key, typed, choose) => {
    const { same } = board.field(key);
    const known = board.grouped(board.data.cards, key).map(([value]) => value).filter((value) => value && same(value).includes(same(typed)));
    const exact = known.filter((value) => same(value) === same(typed));
    const option = (value, note) => {
      const isChosen = cards.every((card) => board.field(key).read(card).some((own) => same(own) === same(value)));
      return { text: value, note, isChosen, choose: () => choose(commaList(value), isChosen) };
    };
    return [...[...new Set([...exact, ...known])].slice(0, MOST_OFFERED).map((value) => option(value)), typed && !exact.length && option(typed, "new")];
  };

  const PICKERS = {
    move: (cards, named) => ({
      label: `Move ${named} to…`,
      offer: (typed) =>
        board.data.columns
          .filter(({ fixed, title }) => !fixed && searchable(title).includes(searchable(typed)))
          .map(({ name, title, stage }) => {
            const isChosen = cards.every((card) => card.column === name && !card.away);
            return { text: title, stage, isChosen, choose: () => isChosen || board.move(cards, name) };
          }),
    }),
    assign(cards, named) {
      const assign = (names) => change(cards, { assignees: names }, names.length ? `Assigned ${named} to ${names.join(", ")}` : `Unassigned ${named}`);
      const usual = [{ text: "Me", choose: () => assign(["me"]) }, { text: "Nobody", choose: () => assign([]) }];
      const offer = (typed) => {
        const whole = usual.filter(({ text }) => !typed || searchable(text) === searchable(typed));
        return typed && whole.length ? whole : [...whole, ...values(cards, "assignees", typed, assign)];
      };
      return { label: `Assign ${named} to…`, offer };
    },
    tag(cards, named) {
      const tag = (tags, isHeld) => change(cards, isHeld ? { untag: tags } : { tags }, isHeld ? `Removed the tag ${tags} from ${named}` : `Tagged ${named}`);
      return { label: `Tag ${named} with…`, offer: (typed) => values(cards, "tags", typed, tag) };
    },
  };

  const pick = (name) => () => {
    const [cards, item] = [targets(), board.focusedItem()];
    const picker = PICKERS[name](cards, board.named(cards));
    const leave = item ? () => board.focus(board.itemOf(item.dataset.path)) : undefined;
    dibs.pick(bar.hidden ? item : byId(`${name}-selected`), { ...picker, hint: picker.label, leave });
  };

  const close = () => change(targets(), { resolution: "completed" }, `Closed ${board.named(targets())}`, "Close").catch(dibs.complain);

  const selectAll = () => choose(board.shownCards().map(({ id }) => id));
  dibs.shortcut("Select the card", ["X"], { x: () => board.focusedItem()?.querySelector(".select") && toggle(board.focusedItem()) });
  dibs.shortcut("Select all that are shown", ["Shift", "X"], { "shift+x": selectAll });
  dibs.shortcut("Select none", ["Esc"], { escape: () => !bar.hidden && choose([]) });
  dibs.action("Select all that are shown", selectAll);
  byId("clear-selected").addEventListener("click", () => choose([]));
  for (const [name, key, run] of [["move", "M", pick("move")], ["assign", "A", pick("assign")], ["tag", "G", pick("tag")], ["close", "D", close]]) {
    const verb = dibs.capitalised(name);
    byId(`${name}-selected`).addEventListener("click", run);
    dibs.shortcut(`${verb} the card, or those selected`, [key], { [key.toLowerCase()]: () => targets().length > 0 && run() });
    dibs.action(`${verb} the selected cards`, run, () => !bar.hidden);
  }
  board.afterDraw(draw);
}
