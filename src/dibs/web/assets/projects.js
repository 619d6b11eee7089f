// Making a vault's project, and changing one: its title, whether it is archived, and its columns.
"use strict";

{
  const { byId, icon, make, request } = dibs;
  const STAGES = { open: "Open", active: "Active", closed: "Closed", cancelled: "Cancelled" };

  const offer = (dialog, label, selector, prepare) => {
    const open = async () => {
      await prepare?.();
      for (const failure of dialog.querySelectorAll(".failure")) failure.hidden = true;
      dialog.showModal();
    };
    dialog.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
    document.addEventListener("click", ({ target }) => target.closest(selector) && open().catch(dibs.complain));
    dibs.action(label, () => open().catch(dibs.complain));
  };

  const creating = byId("new-project");
  offer(creating, "New project", "[data-new-project]");
  dibs.onSubmit(creating.querySelector("form"), async () => {
    const title = creating.querySelector("input").value.trim();
    // The folder gets the name as it was typed, unless a file system would refuse that.
    const id = /^[\p{L}\p{N}][\p{L}\p{N} _-]*$/u.test(title) ? title : null;
    dibs.isLeaving = true;
    const project = await request("POST", "/api/projects", { title, id }).catch((error) => {
      dibs.isLeaving = false;
      throw error;
    });
    location.assign(dibs.path("board", project.id));
  });

  const settle = (dialog) => {
    const api = (...rest) => dibs.path("api", "projects", dialog.dataset.project, ...rest);
    const ui = dibs.path("ui", dialog.dataset.project, "all", "columns");
    const [form, columnForm] = dialog.querySelectorAll("form");
    const failure = columnForm.querySelector(".failure");
    const KEYS = ["title", "description", "archived"];
    const typed = (key) => (key === "archived" ? form.elements.archived.checked : form.elements[key].value);
    let shown = {};
    let writes = Promise.resolve();

    const write = (text, method, url, values) => {
      writes = writes
        .then(async () => {
          dibs.undoable(text, await request(method, url, values));
          failure.hidden = true;
          await drawColumns();
        })
        .catch((error) => {
          Object.assign(failure, { textContent: error.message, hidden: false });
          for (const option of columnForm.querySelectorAll("option")) option.selected = option.defaultSelected;
        });
    };

    const row = (column, at, all) => {
      const { name, title } = column;
      const change = (values) => write(`Changed the column ${title}`, "POST", ui, { name, ...values });
      const control = (tag, role, attributes, ...children) =>
        make(tag, { id: `${role} ${name}`, "aria-label": `${role} ${title}`, title: role, ...attributes }, ...children);
      const button = (role, shape, disabled, click) => control("button.quiet.square", role, { type: "button", disabled, click }, icon(shape));
      const saving = (key, read) => ({ target }) => change({ values: { [key]: read(target.value) } });
      const stages = Object.entries(STAGES).map(([stage, label]) => new Option(label, stage, stage === column.stage, stage === column.stage));
      return make(
        "li",
        {},
        control("input.grow", "Title of", { value: title, change: saving("title", String) }),
        control("select", "Stage of", { change: saving("stage", String) }, stages),
        control("input", "Limit of", { type: "number", min: 0, placeholder: "Limit", value: column.max_tasks, change: saving("max_tasks", (text) => Number(text) || null) }),
        button("Move up", "right", !at, () => change({ step: -1 })),
        button("Move down", "right", at === all.length - 1, () => change({ step: 1 })),
        button("Delete", "bin", !column.isEmpty, () => write(`Deleted the column ${title}`, "DELETE", api("buckets", name))),
      );
    };

    const drawColumns = async () => {
      const columns = await request("GET", ui);
      const { id, value } = document.activeElement;
      const isTyping = document.activeElement.matches("li input");
      columnForm.querySelector("ul").replaceChildren(...columns.map(row));
      if (isTyping && byId(id)) byId(id).value = value;
      // A deleted column takes its button along.
      if (id) (byId(id) ?? columnForm.elements.title).focus();
    };

    offer(dialog, "Project settings", "[data-project-settings]", async () => {
      const untouched = KEYS.filter((key) => !(key in shown) || typed(key) === shown[key]);
      const [project] = await Promise.all([request("GET", api()), drawColumns()]);
      for (const key of untouched) form.elements[key][key === "archived" ? "checked" : "value"] = project[key];
      // A field of one line shows a description without its line breaks, and that is no change.
      shown = { ...shown, ...Object.fromEntries(untouched.map((key) => [key, typed(key)])) };
    });
    dibs.onSubmit(form, async () => {
      const changes = Object.fromEntries(KEYS.filter((key) => typed(key) !== shown[key]).map((key) => [key, typed(key)]));
      if (Object.keys(changes).length) dibs.undoable(changes.archived ? "Archived the project" : "Saved the project", await request("PATCH", api(), changes));
      shown = {};
      dialog.close();
    });
    document.addEventListener("undone", () => dialog.open && drawColumns().catch(dibs.complain));
    // Enter in a column's own field saves that field, and adds no column.
    columnForm.querySelector("ul").addEventListener("keydown", (event) => {
      if (event.key !== "Enter" || !event.target.matches("input")) return;
      event.preventDefault();
      event.target.blur();
      event.target.focus();
    });
    dibs.onSubmit(columnForm, async () => {
      const { title } = columnForm.elements;
      await writes;
      dibs.undoable(`Added the column ${title.value}`, await request("POST", api("buckets"), { title: title.value }));
      title.value = "";
      await drawColumns();
    });
  };

  if (byId("project-settings")) settle(byId("project-settings"));
}
