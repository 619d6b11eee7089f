// The form that edits a card. It sends only what was changed, and the server merges that.
"use strict";

{
  const { byId, make } = dibs;
  const form = byId("editor");
  const NAMES = [...form.querySelectorAll("[name]")].map((field) => field.name);
  /** What each field held before it was typed in. */
  const base = {};

  const asText = (value) => (Array.isArray(value) ? value.join(", ") : String(value ?? ""));
  const isChanged = (name) => form.elements[name].value !== asText(base[name]);
  const isUnsaved = () => !form.hidden && NAMES.some(isChanged);

  const take = (name, value) => {
    base[name] = value;
    // Setting the same text again would move the caret.
    if (isChanged(name)) form.elements[name].value = asText(value);
  };

  const conflictNotice = ([name, saved]) => {
    const field = form.elements[name];
    const label = field.getAttribute("aria-label");
    const quoted = (text) => (text ? make("b", {}, text) : "nothing");
    const choice = (words, choose) => {
      const click = () => {
        choose();
        notice.remove();
        form.querySelector(".failure").hidden = true;
        field.focus();
      };
      return make("button", { type: "button", click }, words);
    };
    const notice = make(
      "p.notice",
      { "data-field": name },
      make("span", {}, `${label} was changed on disk to `, quoted(asText(saved)), ". Yours is ", quoted(field.value), "."),
      choice("Keep mine", () => Object.assign(base, { [name]: saved })),
      choice("Use the one on disk", () => take(name, saved)),
    );
    return notice;
  };

  const showConflicts = (conflicts) => byId("conflicts").replaceChildren(...conflicts.map(conflictNotice));

  const fill = (names) => {
    const saved = card.saved();
    for (const name of names) take(name, saved[name]);
    byId("changed-on-disk").hidden = base.body === saved.body;
    // The text and lists are merged, so only a single value can be set two ways.
    const single = NAMES.filter((name) => name !== "body" && !Array.isArray(base[name]));
    const twoWays = (name) => ![asText(base[name]), form.elements[name].value].includes(asText(saved[name]));
    showConflicts(single.filter(twoWays).map((name) => [name, saved[name]]));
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
    const { conflicts, doubled } = await dibs.request("POST", card.ui("edit"), { changes, base });
    await dibs.refreshRegions();
    showConflicts(Object.entries(conflicts));
    if (Object.keys(conflicts).length) throw new Error("Nothing was saved. Choose which value to keep, then save again.");
    show(false);
    if (doubled) dibs.toast("Some lines were changed both here and on disk, so both versions are in the text now.", { failed: true });
    else dibs.announce("Saved");
  });

  document.addEventListener("refreshed", () => {
    const saving = form.querySelector("button.primary").disabled;
    if (!form.hidden && !saving) fill(NAMES.filter((name) => !isChanged(name)));
  });
  for (const calendar of form.querySelectorAll(".calendar")) {
    const box = calendar.previousElementSibling;
    calendar.addEventListener("pointerdown", () => Object.assign(calendar, { valueAsNumber: Date.parse(box.value) }));
    calendar.addEventListener("change", () => Object.assign(box, { value: calendar.value }));
  }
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
