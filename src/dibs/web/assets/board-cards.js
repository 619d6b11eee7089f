// The face of a card, and the small marks that the list shows too.
"use strict";

{
  const { capitalised, counted, icon, make, tone } = dibs;
  const MOST_TAGS = 4;
  const DAY_MS = 86400000;
  const RESOLUTIONS = { "wont-fix": "Won’t fix" };
  const MOST_OWNERS = 3;
  const isClosed = (card) => card.awaiting || board.column(card.column)?.stage === "closed";
  const chip = (classes, title, ...parts) => make(`span.chip${classes}`, { title }, ...parts);
  const text = (words) => make("span", {}, words);

  const mark = (name, value, label) =>
    value && make(`i.icon.${name}`, { [`data-${name}`]: value, role: "img", "aria-label": label, title: label });

  const tally = (name, shown, label, classes = "") =>
    make(`span.tally${classes}`, { role: "img", "aria-label": label, title: label }, icon(name), shown);

  const progress = (closed, total) => {
    const label = `${closed} of ${total} ${total === 1 ? "child" : "children"} closed`;
    const ring = make("i.ring");
    ring.style.setProperty("--share", `${(100 * closed) / total}%`);
    return make(`span.tally${closed === total ? ".complete" : ""}`, { role: "img", "aria-label": label, title: label }, ring, `${closed}/${total}`);
  };

  const today = () => {
    const now = new Date();
    return board.data.today ?? new Date(now - now.getTimezoneOffset() * 60000).toISOString().slice(0, 10);
  };

  const person = (name) => make(`span.person.${tone(name)}`, { "aria-hidden": "true" }, [...name.replace(/^(gh:|@)/, "")][0]?.toUpperCase());
  const isStale = ({ stale, expires }) => Boolean(stale || Date.parse(expires) <= Date.now());

  /** Who did something to a card, on which branch, and how long ago. */
  const workLine = (work, title, classes = "") =>
    make(
      `span.work${classes}`,
      { title },
      icon("branch"),
      work.who && make("b", {}, work.who),
      make("span.where", {}, work.who && work.where && "on ", work.where),
      make("time", { datetime: work.since }, isStale(work) && "Stale · ", dibs.age(work.since)),
    );

  const marks = {
    status(column) {
      const element = make(`i.icon.status${column.fixed ? ".awaiting" : ""}`, { "data-stage": column.stage, "data-queue": column.is_queue, "aria-hidden": "true" });
      if (CSS.supports("color", column.color)) element.style.setProperty("--column-colour", column.color);
      return element;
    },
    // Ids made in one week start alike, so it is the end of a ULID that tells it apart.
    id: ({ id }) => make("span.id", { title: id }, /^[0-9A-Z]{26}$/.test(id) ? `…${id.slice(-7)}` : id),
    kind: (card) => mark("kind", card.kind, capitalised(card.kind ?? "")),
    priority: (card) => mark("priority", card.priority, `${capitalised(card.priority ?? "")} priority`),
    claim(card) {
      const { work, claim, awaiting, fixed, elsewhere } = card;
      if (!work) return fixed && elsewhere && workLine(elsewhere[0], `Only on ${elsewhere[0].where}`, ".filed");
      if (awaiting) return workLine(work, `Closed by ${dibs.worker(work)}, and not merged yet`, ".finished");
      const title = claim ? `Claimed by ${claim}` : `Started by ${dibs.worker(work)}`;
      return isStale(work) ? workLine(work, `${title}, but the claim is stale`, ".stale") : workLine(work, title);
    },
    blocked(card, inFull) {
      if (!card.blocked || isClosed(card)) return null;
      const [first, ...rest] = card.waits ?? card.blocked;
      const title = `Blocked by ${card.blocked.join(", ")}`;
      if (!inFull) return tally("blocked", null, title, ".alarm");
      return chip(".alarm", title, icon("blocked"), text(`Waits on ${dibs.unescaped(first)}`), rest.length && `+${rest.length}`);
    },
    owners({ owners }) {
      const label = `Assigned to ${owners?.join(", ")}`;
      return owners && make("span.owners", { role: "img", "aria-label": label, title: label }, owners.slice(0, MOST_OWNERS).map(person));
    },
    resolution: ({ resolution }) => resolution && chip("", "Closed without being done", icon("close"), RESOLUTIONS[resolution] ?? capitalised(resolution)),
    repeats: ({ repeats }) => repeats && make("i.icon.repeats", { role: "img", "aria-label": "Repeats", title: "Repeats" }),
    deleted({ elsewhere }) {
      const line = elsewhere?.find(({ change }) => change === "deleted");
      return line && chip(".soon", `Deleted by ${dibs.worker(line)}`, icon("bin"), text(`Deleted on ${line.where}`));
    },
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
    tallies({ checklist, children, comments, attachments, elsewhere = [], work, fixed }) {
      const [done, total] = checklist ?? [];
      const [closed, born] = children ?? [];
      // The line that is at work on it, or that filed it, is named in full below.
      const others = elsewhere.filter(({ change, where }, n) => change !== "deleted" && (work ? where !== work.where : !fixed || n));
      const tallies = [
        others.length && tally("branch", `${others.length}`, `Changed by ${others.map(dibs.worker).join(", ")}`),
        born && progress(closed, born),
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
  board.look = (card) => {
    const work = card.work ?? (card.fixed && card.elsewhere?.[0]);
    const held = work && [dibs.age(work.since), isStale(work)];
    return JSON.stringify([{ ...card, heldElsewhere: null }, isClosed(card), board.sharedIds.has(card.id), today(), held]);
  };

  board.face = (card) => {
    const id = card.id !== card.title && marks.id(card);
    const top = [marks.kind(card), id, marks.repeats(card), marks.priority(card), marks.owners(card)];
    const flags = [marks.duplicate(card), marks.deleted(card), marks.resolution(card), marks.blocked(card, true), marks.due(card)];
    const chips = [...flags, ...marks.tags(card), marks.tallies(card)];
    const link = make(
      "a",
      { href: board.href(card), draggable: "false" },
      top.some(Boolean) && make("span.top", {}, top),
      make("span.title", { dir: "auto" }, dibs.withCode(card.title)),
      chips.some(Boolean) && make("span.chips", {}, chips),
      marks.claim(card),
    );
    const face = make(`li.card${isClosed(card) && !card.awaiting ? ".closed" : ""}${card.fixed ? ".absent" : ""}`, { "data-id": card.id, "data-path": card.path }, link);
    // A value such as `rgb(1, 2, 3)` arrives split at its commas.
    const colour = card.fields?.color?.join(",");
    if (colour && CSS.supports("color", colour)) {
      face.classList.add("coloured");
      face.style.setProperty("--card-colour", colour);
    }
    return face;
  };
}
