// One line makes a card. The server says what it understands of it, as it is typed.
"use strict";

{
  const { capitalised, icon, make } = dibs;
  const DRAFT = `dibsQuickAdd ${document.querySelector(".brand").textContent.trim()}`;
  const dialog = dibs.byId("quick-add");
  const form = dialog.querySelector("form");
  const { text, project } = form.elements;
  const understood = form.querySelector("output");
  const boards = () => [...document.querySelectorAll(".places [data-project]")];

  const preview = dibs.coalesced(async () => {
    const line = text.value;
    const quick = line.trim() && (await dibs.request("GET", `/api/quick?${new URLSearchParams({ text: line })}`).catch((error) => error));
    if (line !== text.value) return;
    if (quick instanceof Error) return understood.replaceChildren(make("small", {}, quick.message));
    if (!quick) return understood.replaceChildren(make("small", {}, "#tag, p1 to p4, a day to plan it for, and !a day that it is due"));
    const parts = [
      make("b", {}, quick.title || "It needs a title"),
      ...quick.tags.map((tag) => make(`span.chip.dot.${dibs.tone(tag)}`, {}, tag)),
      quick.priority && make("span.chip", {}, `${capitalised(quick.priority)} priority`),
      quick.planned_date && make("span.chip.accent", {}, `Planned ${quick.planned_date}`),
      quick.due_date && make("span.chip.soon", {}, icon("calendar"), `Due ${quick.due_date}`),
    ];
    understood.replaceChildren(...parts.filter(Boolean));
  });

  const open = () => {
    const here = boards().find((link) => link.ariaCurrent)?.dataset.project ?? dialog.dataset.default;
    const option = (link) => new Option(link.querySelector("span").textContent, link.dataset.project, false, link.dataset.project === here);
    project.replaceChildren(...boards().map(option));
    project.hidden = project.length < 2;
    text.value ||= localStorage[DRAFT] ?? "";
    form.querySelector(".failure").hidden = true;
    dialog.showModal();
    preview();
  };

  text.addEventListener("input", () => {
    localStorage[DRAFT] = text.value;
    preview();
  });
  dibs.onSubmit(form, async () => {
    const card = await dibs.request("POST", "/api/quick", { text: text.value, project: project.value || null });
    text.value = localStorage[DRAFT] = "";
    dialog.close();
    const href = card.project === "tickets" ? dibs.path("ticket", card.id) : dibs.path("task", card.project, card.id);
    dibs.undoable(`Added “${dibs.unescaped(card.title)}”`, card, { href });
  });
  form.querySelector("[data-cancel]").addEventListener("click", () => dialog.close());
  document.addEventListener("click", ({ target }) => target.closest("[data-quick-add]") && open());
  dibs.shortcut("Quick add", ["Q"], { q: open });
  dibs.action("Quick add", open);
}
