// The form that edits a card. It sends only what was changed, and the server merges that.
"use strict";

{
  const { byId } = dibs;
  const form = byId("editor");
  const NAMES = ["title", "body", "tags", "blocked_by", "due_date"];
  /** What each field held before it was typed in. */
  const base = {};

  const asText = (value) => (Array.isArray(value) ? value.join(", ") : value);
  const isChanged = (name) => form.elements[name].value !== asText(base[name]);
  const isUnsaved = () => !form.hidden && NAMES.some(isChanged);

  const fill = (names) => {
    const saved = card.saved();
    for (const name of names) {
      base[name] = saved[name];
      // Setting the same text again would move the caret.
      if (isChanged(name)) form.elements[name].value = asText(base[name]);
    }
    byId("changed-on-disk").hidden = base.body === saved.body;
  };

  const show = (open) => {
    form.hidden = !open;
    (open ? form.elements.title : byId("edit")).focus();
  };

  const open = () => {
    if (form.hidden) fill(NAMES);
    form.querySelector(".failure").hidden = true;
    show(true);
  };

  const cancel = () => {
    if (!isUnsaved() || confirm("Discard your changes?")) show(false);
  };

  dibs.onSubmit(form, async () => {
    const changes = {};
    for (const name of NAMES.filter(isChanged)) {
      const { value } = form.elements[name];
      changes[name] = Array.isArray(base[name]) ? dibs.commaList(value) : value || null;
    }
    const { doubled } = await dibs.request("POST", card.ui("edit"), { changes, base });
    await dibs.refreshRegions();
    show(false);
    if (doubled) dibs.toast("Some lines were changed both here and on disk, so both versions are in the text now.", { failed: true });
    else dibs.announce("Saved");
  });

  document.addEventListener("refreshed", () => {
    const saving = form.querySelector("button.primary").disabled;
    if (!form.hidden && !saving) fill(NAMES.filter((name) => !isChanged(name)));
  });
  form.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && cancel());
  form.querySelector("[data-cancel]").addEventListener("click", cancel);
  byId("edit").addEventListener("click", open);
  dibs.shortcut("Edit", ["E"], { e: open });
  dibs.shortcut("Save or send", ["Ctrl", "Enter"], {});
  dibs.protect(isUnsaved);

  if (location.hash === "#edit") {
    history.replaceState(null, "", location.pathname);
    open();
  }
}
