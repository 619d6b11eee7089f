// The form that edits a card. It sends only what was changed, and the server merges that.
"use strict";

{
  const { byId, make } = dibs;
  const form = byId("editor");
  const NAMES = [...form.querySelectorAll("[name]")].map((field) => field.name);
  /** What each field held before it was typed in. */
  const base = {};
  const draft = card.draft("edit");

  /** A text box has one kind of line ending, whatever it is given. */
  const asText = (value) => dibs.asText(value).replace(/\r\n?/g, "\n");
  const isChanged = (name) => form.elements[name].value !== asText(base[name]);
  const isUnsaved = () => NAMES.some(isChanged);

  /** The draft has each changed field's base too, so that a later save merges as this one would. */
  const keep = () => {
    const fields = NAMES.filter(isChanged).map((name) => [name, base[name], form.elements[name].value]);
    draft.keep(fields.length && { fields, isOpen: !form.hidden });
  };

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
        keep();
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

  const fillUntouched = () => fill(NAMES.filter((name) => !isChanged(name)));

  const show = (open) => {
    form.hidden = !open;
    byId("kept-draft").hidden = open || !isUnsaved();
    keep();
    (open ? form.elements.title : byId("edit")).focus();
  };

  const open = () => {
    fillUntouched();
    form.querySelector(".failure").hidden = true;
    show(true);
  };

  const finish = () => {
    fill(NAMES);
    show(false);
  };

  const discard = () => (!isUnsaved() || confirm("Discard your changes?")) && finish();

  dibs.onSubmit(form, async () => {
    const changes = {};
    for (const name of NAMES.filter(isChanged)) {
      const { value } = form.elements[name];
      changes[name] = Array.isArray(base[name]) ? dibs.retyped(value, base[name]) : value || null;
    }
    const answer = await dibs.request("POST", card.ui("edit"), { changes, base });
    const { conflicts, doubled } = answer;
    if (!Object.keys(conflicts).length) draft.keep(null);
    await dibs.refreshRegions();
    showConflicts(Object.entries(conflicts));
    if (Object.keys(conflicts).length) throw new Error("Nothing was saved. Choose which value to keep, then save again.");
    finish();
    if (Object.keys(changes).length) dibs.undoable(card.outcome("Saved", answer), answer);
    if (doubled) dibs.toast("Some lines were changed both here and on disk, so both versions are in the text now.", { failed: true });
  });

  document.addEventListener("refreshed", () => {
    const saving = form.querySelector("button.primary").disabled;
    if (!form.hidden && !saving) fillUntouched();
  });
  for (const calendar of form.querySelectorAll(".calendar")) {
    const box = calendar.previousElementSibling;
    calendar.addEventListener("click", () => Object.assign(calendar, { valueAsNumber: Date.parse(box.value) }).showPicker());
    calendar.addEventListener("change", () => {
      box.value = calendar.value;
      keep();
    });
  }
  form.addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && show(false));
  form.addEventListener("input", keep);
  for (const button of [form.querySelector("[data-cancel]"), byId("discard-draft")]) button.addEventListener("click", discard);
  for (const id of ["edit", "resume-draft"]) byId(id).addEventListener("click", open);
  dibs.action("Edit this card", open);
  dibs.shortcut("Edit", ["E"], { e: open });
  dibs.shortcut("Save or send", ["Ctrl", "Enter"], {});
  dibs.protect(() => card.isMissing() && isUnsaved());

  const kept = draft.read();
  fill(NAMES);
  for (const [name, began, typed] of kept?.fields.filter(([name]) => NAMES.includes(name)) ?? []) {
    base[name] = began;
    form.elements[name].value = typed;
  }
  byId("kept-draft").hidden = !isUnsaved();
  if (kept?.isOpen) open();
  if (location.hash === "#edit") {
    history.replaceState(null, "", location.pathname);
    open();
  }
}
