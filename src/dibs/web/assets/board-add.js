// The form for a new card. What was typed is kept until the card is added or discarded.
"use strict";

{
  const { asText, byId, make } = dibs;
  const dialog = byId("new-card");
  const form = dialog.querySelector("form");
  const { title, body, bucket, tags, more } = form.elements;
  const selects = [...form.querySelectorAll("select")];
  const fields = [title, body, tags, ...selects];
  const draft = dibs.draft(dialog.dataset.root, board.data.project, "new");
  const FOR_ALL = { assignees: "Owner", parent: "Parent", blocked_by: "Blocked by", due_date: "Due", planned_date: "Planned" };
  const FOR_TASKS = { repeat: "Repeats", project_id: "Project" };
  /** What the pickers have set, and the titles of the cards and projects that it names. */
  let [chosen, titles] = [{}, []];

  const queue = () => board.data.columns.find((column) => column.is_queue)?.name;
  const project = () => chosen.project_id ?? board.data.project;
  const isElsewhere = () => project() !== board.data.project;
  const isClosed = () => !isElsewhere() && board.column(bucket.value)?.stage === "closed";
  const isBegun = () => Boolean(title.value || body.value || tags.value || Object.keys(chosen).length);
  const withValues = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => asText(value)));

  const keep = () => {
    draft.keep(isBegun() && { typed: fields.map(({ name, value }) => [name, value]), chosen, titles });
    byId("discard-new").hidden = !isBegun();
  };

  const take = (changes, _said, found) => {
    const extra = withValues({ ...chosen.extra, ...changes.extra });
    // Parents and blockers are those of one project.
    const untied = "project_id" in changes ? { parent: null, blocked_by: null, duplicate_of: null, resolution: null } : {};
    if ("resolution" in changes) untied.duplicate_of = null;
    chosen = withValues({ ...chosen, ...untied, ...changes, extra: Object.keys(extra).length ? extra : null });
    if (chosen.repeat === "none") delete chosen.repeat;
    if (!isElsewhere()) delete chosen.project_id;
    if (found) titles.push({ id: found.id, title: found.title });
    drawProperties();
    keep();
  };

  const button = (name, label, shown, id = name) => {
    const subject = () => ({ project: project(), values: { ...chosen, blockers: titles }, save: take });
    const click = () => dibs.editProperty(element, subject(), name, label);
    const attributes = { type: "button", id: `new-${id}`, "aria-haspopup": "listbox", click };
    const element = make("button.chip", attributes, name === "new_field" && dibs.icon("plus"), make("span", {}, label, shown && " ", shown && make("b", {}, shown)));
    return element;
  };

  const drawProperties = () => {
    const titled = (id) => dibs.unescaped(titles.findLast((each) => each.id === id)?.title ?? id);
    const shown = (name) => {
      if (name === "resolution") return chosen.duplicate_of ? `Duplicate of ${titled(chosen.duplicate_of)}` : dibs.RESOLUTIONS[chosen.resolution];
      return asText(["parent", "blocked_by", "project_id"].includes(name) ? [chosen[name] ?? []].flat().map(titled) : chosen[name]);
    };
    const labels = { ...FOR_ALL, ...(board.data.noun === "task" && FOR_TASKS), ...(isClosed() && { resolution: "Resolution" }) };
    byId("new-properties").replaceChildren(
      ...Object.entries(labels).map(([name, label]) => button(name, label, shown(name))),
      ...Object.entries(chosen.extra ?? {}).map(([key, value], n) => button("extra", key, asText(value), `extra${n}`)),
      button("new_field", "Field"),
    );
    // Another project has columns of its own, and a task starts in its usual one.
    bucket.hidden = isElsewhere();
  };

  const clear = () => {
    form.reset();
    [chosen, titles] = [{}, []];
    form.querySelector(".failure").hidden = true;
  };

  board.add = (column) => {
    const kept = draft.read();
    const usual = board.focusedItem()?.parentElement.dataset.column;
    const open = board.data.columns.filter(({ fixed }) => !fixed);
    const wanted = [column, usual, queue()].find((name) => open.some((each) => each.name === name));
    bucket.replaceChildren(...open.map(({ name, title }) => new Option(title, name, name === wanted, name === wanted)));
    // Without a draft, it was added or discarded in another tab, unless the browser can't keep one.
    if (!draft.isAtRisk) clear();
    if (kept && !draft.isAtRisk) {
      ({ chosen, titles } = kept);
      for (const [name, value] of kept.typed) {
        const field = fields.find((each) => each.name === name);
        const fits = !field?.options || [...field.options].some((option) => option.value === value);
        if (field && fits && !(field === bucket && column)) field.value = value;
      }
    }
    form.querySelector(".failure").hidden = true;
    drawProperties();
    keep();
    dialog.showModal();
    title.focus();
  };

  dibs.onSubmit(form, async () => {
    const { project_id, resolution, duplicate_of, ...values } = chosen;
    const card = await dibs.request("POST", dibs.path("api", "projects", project(), "tasks"), {
      title: title.value,
      body: body.value,
      ...Object.fromEntries(selects.map(({ name, value, hidden }) => [name, (!hidden && value) || null])),
      tags: dibs.commaList(tags.value),
      ...values,
      ...(isClosed() && { resolution, duplicate_of }),
    });
    draft.keep(null);
    if (more.checked) {
      title.value = body.value = "";
      title.focus();
    } else {
      clear();
      dialog.close();
    }
    const said = `Added “${dibs.unescaped(card.title)}”${project_id ? ` to ${card.project}` : ""}`;
    const doubts = (card.warnings ?? []).map(({ message }) => dibs.capitalised(message));
    dibs.undoable([said, ...doubts].join("\n"), card, { href: project_id ? dibs.path("task", card.project, card.id) : board.href(card) });
    board.reload().then(() => {
      const item = board.itemOf(card.path);
      item?.classList.add("arrived");
      if (!dialog.open) board.focus(item);
    });
  });

  form.addEventListener("input", ({ target }) => fields.includes(target) && keep());
  bucket.addEventListener("change", drawProperties);
  form.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
  byId("discard-new").addEventListener("click", () => {
    if (body.value.trim() && !confirm("Discard what you have typed?")) return;
    clear();
    keep();
    dialog.close();
  });
  byId("add").addEventListener("click", () => board.add());
  dibs.shortcut(`New ${board.data.noun}`, ["C"], { "c n": () => board.add() });
  dibs.action(`New ${board.data.noun}`, () => board.add());
}
