// Says who is on a card and for how long, and asks before it is moved or deleted under them.
"use strict";

{
  const { capitalised, make } = dibs;
  const MOST_NAMED = 6;
  const MINUTE_MS = 60000;

  /** How long ago, in its largest unit: "5 min", "3 h", "2 d". */
  dibs.age = (time) => {
    const minutes = Math.max(1, Math.floor((Date.now() - Date.parse(time)) / MINUTE_MS));
    if (Number.isNaN(minutes)) return "";
    return minutes < 60 ? `${minutes} min` : minutes < 2880 ? `${Math.floor(minutes / 60)} h` : `${Math.floor(minutes / 1440)} d`;
  };

  dibs.showAges = () => {
    for (const time of document.querySelectorAll("time[data-age]")) {
      time.textContent = time.dataset.age.replace("%s", dibs.age(time.dateTime));
    }
  };
  for (const type of ["DOMContentLoaded", "refreshed"]) document.addEventListener(type, dibs.showAges);
  setInterval(dibs.showAges, MINUTE_MS);

  /** "Ada on fix/export", or as much of that as is known. */
  dibs.worker = ({ who, where }) => [who ?? (where ? null : "somebody else"), where].filter(Boolean).join(" on ");

  const ask = (held, cards, verb) =>
    new Promise((resolve) => {
      const titleOf = ({ id }) => dibs.withCode(cards.find((card) => card.id === id).title);
      const deletes = capitalised(verb) === "Delete";
      const one = held.length === 1;
      const line = (work) => make("li", {}, make("b", {}, titleOf(work)), ` is held by ${dibs.worker(work)}${work.stale ? ", whose claim is stale" : ""}.`);
      const outcome =
        deletes
          ? "The file is removed in this worktree. Their copy and their claim stay."
          : "The change is made in this worktree. Starting a ticket takes it over, and Undo won’t give it back. Any other move leaves it with them.";
      const { id: focused } = document.activeElement;
      const close = () => {
        dialog.remove();
        // The page may have been drawn again meanwhile.
        dibs.byId(focused)?.focus();
        resolve(dialog.returnValue === "yes");
      };
      const dialog = make(
        "dialog",
        { id: "may-take", "aria-labelledby": "may-take-title", close },
        make(
          "form",
          { method: "dialog" },
          make("h2", { id: "may-take-title" }, `${capitalised(verb)} ${one ? "a card that somebody else holds" : `${held.length} cards that others hold`}?`),
          make("ul", {}, held.slice(0, MOST_NAMED).map(line), held.length > MOST_NAMED && make("li", {}, `and ${held.length - MOST_NAMED} more`)),
          make("p.faint", {}, outcome),
          make(
            "footer.row",
            {},
            make("button.quiet", { autofocus: "" }, "Cancel"),
            make(deletes ? "button.danger" : "button.primary", { value: "yes" }, `${capitalised(verb)} anyway`),
          ),
        ),
      );
      document.body.append(dialog);
      dialog.showModal();
    });

  /**
   * Whether to go on and `verb` these cards: a board's, or the JSON of a card's page.
   * If not, the user has been told why or has declined. Each card is given `heldElsewhere`.
   */
  dibs.mayTake = async (cards, verb) => {
    for (const card of cards) card.heldElsewhere = false;
    const absent = cards.find((card) => card.fixed);
    if (absent) {
      dibs.toast(`“${dibs.unescaped(absent.title)}” is only on another branch, so it can’t be changed here.`, { failed: true });
      return false;
    }
    // A board's card says whether anybody is on it. Whether that is us, only the server knows.
    const taken = cards.filter((card) => card.work || card.claim || card.away || "claimed_by" in card);
    if (!taken.length) return true;
    const project = taken[0].project ?? board.data.project;
    const ids = new URLSearchParams(taken.map(({ id }) => ["id", id]));
    const held = await dibs.request("GET", `${dibs.path("ui", project, "held")}?${ids}`).catch(dibs.complain);
    if (!held || (held.length && !(await ask(held, cards, verb)))) return false;
    for (const card of taken) card.heldElsewhere = held.some(({ id }) => id === card.id);
    return true;
  };
}
