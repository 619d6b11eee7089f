// The face of a card, and the small marks that the list shows too.
"use strict";

{
  const { capitalised, counted, icon, make, tone } = dibs;
  const MOST_TAGS = 4;
  const DAY_MS = 86400000;
  const isClosed = (card) => board.column(card.column)?.stage === "closed";
  const chip = (classes, title, ...parts) => make(`span.chip${classes}`, { title }, ...parts);
  const text = (words) => make("span", {}, words);

  const mark = (name, value, label) =>
    value && make(`i.icon.${name}`, { [`data-${name}`]: value, role: "img", "aria-label": label, title: label });

  const tally = (name, shown, label, classes = "") =>
    make(`span.tally${classes}`, { role: "img", "aria-label": label, title: label }, icon(name), shown);

  const today = () => {
    const now = new Date();
    return board.data.today ?? new Date(now - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
  };

  const marks = {
    status(column) {
      const element = make("i.icon.status", { "data-stage": column.stage, "data-queue": column.is_queue, "aria-hidden": "true" });
      if (CSS.supports("color", column.color)) element.style.setProperty("--column-colour", column.color);
      return element;
    },
    // Ids made in one week start alike, so it is the end of a ULID that tells it apart.
    id: ({ id }) => make("span.id", { title: id }, /^[0-9A-Z]{26}$/.test(id) ? `…${id.slice(-7)}` : id),
    kind: (card) => mark("kind", card.kind, capitalised(card.kind ?? "")),
    priority: (card) => mark("priority", card.priority, `${capitalised(card.priority ?? "")} priority`),
    claim: (card) =>
      card.claim && !isClosed(card) && chip(".accent", `Claimed by ${card.claim}`, icon("branch"), text(card.claim)),
    blocked: (card) =>
      card.blocked && !isClosed(card) && chip(".alarm", `Blocked by ${card.blocked.join(", ")}`, icon("blocked"), "Blocked"),
    duplicate: (card) =>
      board.sharedIds.has(card.id) && chip(".alarm", card.path, icon("warning"), "Duplicate id"),
    due(card) {
      if (!card.due) return null;
      const days = (Date.parse(card.due) - Date.parse(today())) / DAY_MS;
      const year = card.due.slice(0, 4) === today().slice(0, 4) ? undefined : "numeric";
      const day = new Date(card.due).toLocaleDateString("en", { day: "numeric", month: "short", year, timeZone: "UTC" });
      const urgency = isClosed(card) || days > 1 ? "" : days < 0 ? ".alarm" : ".soon";
      const title = `${urgency === ".alarm" ? "Overdue since" : "Due"} ${card.due}`;
      return chip(`.due${urgency}`, title, icon("calendar"), ["Today", "Tomorrow"][days] ?? day);
    },
    tags({ tags = [] }) {
      const rest = tags.slice(MOST_TAGS);
      const chips = tags.slice(0, MOST_TAGS).map((tag) => chip(`.dot.${tone(tag)}`, null, text(tag)));
      return rest.length ? [...chips, chip("", rest.join(", "), `+${rest.length}`)] : chips;
    },
    tallies({ checklist, comments, attachments }) {
      const [done, total] = checklist ?? [];
      const tallies = [
        total && tally("checklist", `${done}/${total}`, `${done} of ${total} done`, done === total ? ".complete" : ""),
        attachments && tally("clip", `${attachments}`, counted(attachments, "attachment")),
        comments && tally("comment", `${comments}`, counted(comments, "comment")),
      ];
      return tallies.some(Boolean) && make("span.tallies", {}, tallies);
    },
  };
  board.marks = marks;

  board.href = ({ href, id }) => {
    const { project } = board.data;
    return href ?? (project === "tickets" ? dibs.path("ticket", id) : dibs.path("task", project, id));
  };

  /** What a card's face depends on, so that it is drawn again only when that changes. */
  board.look = (card) => JSON.stringify([card, isClosed(card), board.sharedIds.has(card.id), today()]);

  board.face = (card) => {
    const id = card.id !== card.title && marks.id(card);
    const top = [marks.kind(card), id, marks.claim(card), marks.priority(card)];
    const chips = [marks.duplicate(card), marks.blocked(card), marks.due(card), ...marks.tags(card), marks.tallies(card)];
    const link = make(
      "a",
      { href: board.href(card), draggable: "false" },
      top.some(Boolean) && make("span.top", {}, top),
      make("span.title", { dir: "auto" }, dibs.withCode(card.title)),
      chips.some(Boolean) && make("span.chips", {}, chips),
    );
    const face = make(`li.card${isClosed(card) ? ".closed" : ""}`, { "data-id": card.id, "data-path": card.path }, link);
    // A value such as `rgb(1, 2, 3)` arrives split at its commas.
    const colour = card.fields?.color?.join(",");
    if (colour && CSS.supports("color", colour)) {
      face.classList.add("coloured");
      face.style.setProperty("--card-colour", colour);
    }
    return face;
  };
}
