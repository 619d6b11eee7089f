// The Agenda and All projects: planning, postponing and closing a card in one step.
"use strict";

{
  const { request, undoable } = dibs;

  const act = async (button, { project, id, title }) => {
    const name = `“${dibs.unescaped(title)}”`;
    if (button.matches("[data-close]")) {
      if (!(await dibs.mayTake([{ project, id, title, claimed_by: null }], "Close"))) return;
      const answer = await request("POST", dibs.path("ui", project, "all", "change"), { ids: [id], resolution: "completed" });
      const [again] = answer.repeats;
      undoable([again ? `${name} repeats, and is next on ${again.next}` : `Closed ${name}`, ...answer.warnings].join("\n"), answer);
    } else if (button.dataset.plan) {
      const answer = await request("PATCH", dibs.path("api", "projects", project, "tasks", id), { planned_date: button.dataset.plan });
      undoable(`Planned ${name} for ${button.textContent.toLowerCase()}`, answer);
    } else {
      const answer = await request("POST", dibs.path("ui", project, id, "postpone"));
      undoable(`${name} is now due on ${answer.due_date}`, answer);
    }
  };

  document.addEventListener("click", async ({ target }) => {
    const button = target.closest(".week li button");
    const row = button?.closest("li");
    // A second click on a repeating task would finish its next time too.
    if (!row || row.ariaBusy) return;
    row.ariaBusy = "true";
    const next = row.nextElementSibling?.querySelector("a").id;
    await act(button, row.dataset).catch(dibs.complain);
    await dibs.refreshRegions();
    row.ariaBusy = null;
    if (document.activeElement === document.body) dibs.byId(next)?.focus();
  });

  const step = (by) => () => {
    const links = [...document.querySelectorAll(".week li > a")];
    links[links.indexOf(document.activeElement.closest("li")?.querySelector("a")) + by]?.focus();
  };
  const press = (selector) => () => document.activeElement.closest(".week li")?.querySelector(selector)?.click();
  dibs.shortcut("Go from card to card", ["J", "K"], { j: step(1), k: step(-1) });
  dibs.shortcut("Plan for today, tomorrow or next week", ["1", "2", "3"], {
    1: press("[data-plan=today]"),
    2: press("[data-plan=tomorrow]"),
    3: press("[data-plan=nextWeek]"),
  });
  dibs.shortcut("Postpone", ["P"], { p: press("[data-postpone]") });
  dibs.shortcut("Close", ["D"], { d: press("[data-close]") });
}
