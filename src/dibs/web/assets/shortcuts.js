// Keyboard shortcuts, and the sheet that lists them.
"use strict";

{
  const { byId, make } = dibs;
  const actions = new Map();
  const sheet = byId("shortcuts");
  const rows = [];

  /** `shown` are the keys on the sheet. `bindings` maps names such as "shift+arrowup" to actions. */
  dibs.shortcut = (label, shown, bindings) => {
    rows.push({ label, shown });
    for (const [names, action] of Object.entries(bindings)) {
      for (const name of names.split(" ")) actions.set(name, action);
    }
  };

  dibs.showShortcuts = () => {
    const lines = rows.flatMap(({ label, shown }) => [
      make("dt", {}, label),
      make("dd", {}, shown.map((key) => make("kbd", {}, key))),
    ]);
    sheet.querySelector("dl").replaceChildren(...lines);
    sheet.showModal();
  };

  document.addEventListener("keydown", (event) => {
    if (event.isComposing || event.defaultPrevented) return;
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && event.target.form) {
      event.preventDefault();
      return event.target.form.requestSubmit();
    }
    // On Linux and Windows an arrow would choose the next value, and most of these menus save at once.
    if (event.target.matches("select") && event.key.startsWith("Arrow") && !event.altKey && event.target.showPicker) {
      event.preventDefault();
      return event.target.showPicker();
    }
    // A field keeps the focus for a moment after its menu has closed.
    const typing = event.target.matches("input:not([type=checkbox]), textarea, select") && event.target.checkVisibility();
    if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
    if (document.querySelector("dialog[open], :popover-open, .dragging")) return;
    // Some keyboards need Shift for `/` or `?`, so it counts only with letters and named keys.
    const shifted = event.shiftKey && /^[a-z]+$/i.test(event.key);
    const action = actions.get((shifted ? "shift+" : "") + event.key.toLowerCase());
    if (action && action() !== false) event.preventDefault();
  });
}
