// A card's properties and children, which are saved as soon as they are chosen.
"use strict";

{
  const { byId, request } = dibs;
  const MOVES = ["bucket", "project_id"];
  const SHORTCUTS = { assignees: ["A", "Change the owner"], parent: ["P", "Change the parent"], blocked_by: ["B", "Change the blockers"], tags: ["G", "Change the tags"] };

  /**
   * Saves `changes`, unless the file no longer has the values in `base`, which the page showed.
   * Resolves to whether the card has them now.
   */
  const save = async (changes, base, said, describe) => {
    const saved = card.saved();
    const moves = MOVES.some((name) => name in changes);
    if (moves && !(await dibs.mayTake([saved], "resolution" in changes ? "Close" : "Move"))) return false;
    const answer = await request("POST", card.ui("edit"), { changes, base, force: saved.heldElsewhere });
    if (Object.keys(answer.conflicts).length) throw new Error(describe(answer.conflicts));
    const text = card.outcome(answer.next ? `“${dibs.unescaped(saved.title)}” repeats, and is next on ${answer.next}` : said, answer);
    dibs.undoable(text, answer, { onNextPage: "project_id" in changes });
    if ("project_id" in changes) card.follow({ project: changes.project_id, id: saved.id, href: answer.href });
    return !answer.next;
  };

  const select = (picker) => {
    const { name, value, options, dataset } = picker;
    const [label, shown] = [picker.getAttribute("aria-label"), dataset.shown];
    const title = (wanted) => [...options].find((option) => option.value === (wanted ?? ""))?.text ?? wanted;
    const describe = (conflicts) => `${label} was changed on disk to ${title(conflicts[name])}, so ${title(value)} was not saved.`;
    const putBack = () => {
      dataset.shown = shown;
      for (const option of options) option.selected = option.value === shown;
    };
    const said = name === "bucket" ? `Moved to ${title(value)}` : value ? `Set ${label} to ${title(value)}` : `Cleared ${label}`;
    dataset.shown = value;
    card.write(async () => (await save({ [name]: value || null }, { [name]: shown }, said, describe)) || putBack(), putBack).catch(dibs.complain);
  };

  /** Two values that go together are replaced together, so the one that is sent unchanged must be so on disk too. */
  const completed = (changes, shown) => {
    if ("repeat" in changes) return { recurrence: shown.recurrence, ...changes };
    if (!("resolution" in changes)) return changes;
    const closing = shown.stage === "closed" ? {} : { bucket: byId("card-data").dataset.closed };
    return { duplicate_of: shown.duplicate_of ?? null, ...closing, ...changes };
  };

  const edit = (button) => {
    const values = card.saved();
    const shown = { ...values, bucket: values.column, project_id: values.project };
    // Once a value from the disk has been named here, choosing again replaces it.
    const describe = ({ extra, ...others }) => {
      Object.assign(shown, others, { extra: { ...shown.extra, ...extra } });
      const now = Object.values({ ...others, ...extra }).map((value) => (value?.unit ? `every ${value.every} ${value.unit}` : dibs.asText(value)));
      return `This was changed on disk to ${now.filter(Boolean).join(", ") || "nothing"}, so yours was not saved. Choose again to replace that.`;
    };
    const saveChosen = (chosen, said) => {
      const changes = completed(chosen, shown);
      const base = Object.fromEntries(Object.keys(changes).map((name) => [name, shown[name] ?? null]));
      return card.write(() => save(changes, base, said, describe));
    };
    dibs.editProperty(button, { project: values.project, values, save: saveChosen }, button.dataset.editor, button.dataset.label);
  };

  const addChild = (button) => {
    const { project, id, parent } = card.saved();
    const create = async (title) => {
      const child = await request("POST", dibs.path("api", "projects", project, "tasks"), { title, parent: id });
      dibs.undoable(`Added “${dibs.unescaped(child.title)}”`, child);
    };
    const adopt = async (child) => {
      const answer = await request("POST", dibs.path("ui", project, child.id, "edit"), { changes: { parent: id }, base: { parent: child.parent } });
      if ("parent" in answer.conflicts) throw new Error("Its parent was changed on disk, so nothing was saved. Search for it again.");
      dibs.undoable(card.outcome(`Made “${dibs.unescaped(child.title)}” a child`, answer), answer);
    };
    const offer = async (typed) => {
      if (!typed) return [];
      const others = await dibs.cardOptions(project, typed, [id, parent], (child) => card.write(() => adopt(child)));
      return [
        { text: `Add “${typed}”`, note: "new", choose: () => card.write(() => create(typed)) },
        ...others.filter(({ found }) => found.parent !== id).map((option) => (option.found.parent ? { ...option, note: `in ${option.found.parent}` } : option)),
      ];
    };
    dibs.pick(button, { label: "The child’s title", hint: "A new title, or one to find…", offer });
  };

  document.addEventListener("change", ({ target }) => target.matches("aside select") && select(target));
  document.addEventListener("click", ({ target }) => {
    const button = target.closest("[data-editor], #add-child");
    if (button) (button.dataset.editor ? edit : addChild)(button);
  });

  const offerAction = (label, id) => dibs.action(label, () => byId(id).click(), () => byId(id));
  for (const [name, [key, label]] of Object.entries(SHORTCUTS)) {
    dibs.shortcut(label, [key], { [key.toLowerCase()]: () => byId(`set-${name}`).click() });
    offerAction(label, `set-${name}`);
  }
  const chooseStatus = () => {
    byId("set-bucket").focus();
    byId("set-bucket").showPicker?.();
  };
  dibs.shortcut("Change the status", ["S"], { s: chooseStatus });
  dibs.action("Change the status", chooseStatus);
  offerAction("Change the due day", "set-due_date");
  offerAction("Close as…", "set-resolution");
  offerAction("Move to another project", "set-project_id");
  offerAction("Add a field", "add-field");
  offerAction("Add a child", "add-child");
}
