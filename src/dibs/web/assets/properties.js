// What the picker offers for each property, on a card's page and in the form for a new card.
"use strict";

{
  const { searchable, unescaped } = dibs;
  const DAYS = { Today: "today", Tomorrow: "tomorrow", Friday: "friday", Monday: "monday", "In a week": "+1w" };
  const PERIODS = { Today: "today", Tomorrow: "tomorrow", "This week": "this week", "Next week": "next week", "Next month": "next month" };
  const RULES = { Daily: "daily", Weekdays: "weekdays", Weekly: "weekly", Monthly: "monthly", Yearly: "yearly" };
  dibs.RESOLUTIONS = { completed: "Completed", "wont-fix": "Won’t fix", duplicate: "Duplicate" };

  const holds = (text, typed) => searchable(text).includes(searchable(typed));
  const isSame = (a, b) => searchable(a) === searchable(b);
  const folded = (key) => searchable(key).replace(/[\s_-]/g, "");
  const ask = (project, what, query) => dibs.request("GET", `${dibs.path("ui", project, "all", what)}?${new URLSearchParams(query)}`);

  dibs.asText = (value) => (Array.isArray(value) ? value.join(", ") : String(value ?? ""));

  /** The items of a list that was `before` and has been typed over. An old item keeps its own commas. */
  dibs.retyped = (text, before) => {
    const parts = text.split(",");
    const items = [];
    while (parts.length) {
      const ahead = (item) => parts.slice(0, String(item).split(",").length).join(",").trim();
      const old = before.find((item) => ahead(item) === String(item));
      items.push(old ?? parts[0].trim());
      parts.splice(0, String(old ?? "").split(",").length);
    }
    return items.filter((item) => item !== "");
  };

  /** Options for the cards with the typed words in their title, other than those with the ids `unwanted`. */
  dibs.cardOptions = async (project, typed, unwanted, choose) =>
    (await ask(project, "titles", { q: typed }))
      .filter(({ id }) => !unwanted.includes(id))
      .map((found) => ({ text: found.title, note: found.id !== found.title && found.id, stage: found.stage, found, choose: () => choose(found) }));

  const several = (name, label, hint, [adding, removing]) => ({ project, values, save }) => ({
    label,
    hint,
    async offer(typed) {
      const held = values[name] ?? [];
      const known = await ask(project, "values", { key: name, q: typed });
      const all = [...(typed ? [] : held), ...known, ...held.filter((item) => holds(item, typed)), ...(typed ? [typed] : [])];
      return all
        .filter((item, n) => all.findIndex((other) => isSame(item, other)) === n)
        .map((item) => {
          const others = held.filter((other) => !isSame(item, other));
          const isChosen = others.length < held.length;
          const choose = () => save({ [name]: isChosen ? others : [...held, ...dibs.commaList(item)] }, `${isChosen ? removing : adding} ${item}`);
          return { text: item, note: !isChosen && !known.includes(item) && "new", isChosen, choose };
        });
    },
  });

  /** A value that may be typed in any words that the server understands, or be one of the `usual`. */
  const worded = (name, label, hint, usual, cleared) => ({ values, save }) => ({
    label,
    hint,
    offer(typed) {
      const set = (text, value) => ({ text, choose: () => save({ [name]: value }, `Set ${label} to ${value}`) });
      const fitting = Object.entries(usual).filter(([text]) => searchable(text).startsWith(searchable(typed)));
      const isSet = values[name] || (name === "repeat" && values.recurrence);
      return [
        ...fitting.map(([text, value]) => set(text, value)),
        typed && !fitting.some(([text]) => isSame(text, typed)) && set(typed, typed),
        isSet && !typed && { text: "None", choose: () => save({ [name]: cleared }, `Cleared ${label}`) },
      ];
    },
  });

  const editors = {
    assignees: several("assignees", "Owner", "Find or type a name…", ["Assigned to", "Unassigned"]),
    tags: several("tags", "Tag", "Find or type a tag…", ["Added the tag", "Removed the tag"]),
    due_date: worded("due_date", "Due", "A date, friday or +3d", DAYS, null),
    planned_date: worded("planned_date", "Planned", "A date, a week or a month", PERIODS, null),
    repeat: worded("repeat", "Repeats", "every 3 days, monthly from due…", RULES, "none"),

    parent: ({ project, values, save }) => ({
      label: "Parent",
      hint: "Find the parent by its title…",
      async offer(typed) {
        const choose = (found) => save({ parent: found.id }, `Made it part of “${unescaped(found.title)}”`, found);
        const options = await dibs.cardOptions(project, typed, [values.id], choose);
        const none = values.parent && !typed && { text: "No parent", choose: () => save({ parent: null }, "Removed the parent") };
        return [none, ...options.map((option) => ({ ...option, isChosen: option.found.id === values.parent }))];
      },
    }),

    blocked_by: ({ project, values, save }) => ({
      label: "Blocked by",
      hint: "Find a blocker by its title…",
      async offer(typed) {
        const held = values.blocked_by ?? [];
        const add = (found) => save({ blocked_by: [...held, found.id] }, `Now blocked by “${unescaped(found.title)}”`, found);
        const present = held.map((name) => {
          const text = unescaped(values.blockers?.find(({ id }) => id === name)?.title ?? name);
          const choose = () => save({ blocked_by: held.filter((other) => other !== name) }, `No longer blocked by “${text}”`);
          return holds(`${name} ${text}`, typed) && { text, note: name !== text && name, sign: "blocked", isChosen: true, choose };
        });
        const words = typed && !held.includes(typed) && { text: `Wait for “${typed}”`, note: "as text", sign: "plus", choose: () => add({ id: typed, title: typed }) };
        return [...present, ...(await dibs.cardOptions(project, typed, [values.id, ...held], add)), words];
      },
    }),

    resolution: ({ values, save, next }) => ({
      label: "Resolution",
      hint: "Close as…",
      offer: (typed) =>
        Object.entries(dibs.RESOLUTIONS)
          .filter(([resolution, text]) => holds(`${resolution} ${text}`, typed))
          .map(([resolution, text]) => ({
            text: resolution === "duplicate" ? "Duplicate of…" : text,
            isChosen: resolution === values.resolution,
            choose: () => (resolution === "duplicate" ? next("duplicate_of") : save({ resolution }, `Closed as ${text.toLowerCase()}`)),
          })),
    }),

    duplicate_of: ({ project, values, save }) => ({
      label: "Duplicate of",
      hint: "Find the original by its title…",
      offer: (typed) =>
        dibs.cardOptions(project, typed, [values.id], (found) =>
          save({ resolution: "duplicate", duplicate_of: found.id }, `Closed as a duplicate of “${unescaped(found.title)}”`, found),
        ),
    }),

    project_id: ({ project, save }) => ({
      label: "Project",
      hint: "Find a project…",
      offer: async (typed) =>
        (await dibs.request("GET", "/api/projects"))
          .filter(({ id, title, archived }) => id !== "tickets" && !archived && holds(`${id} ${title}`, typed))
          .map((found) => ({
            text: found.title,
            note: found.id !== found.title && found.id,
            isChosen: found.id === project,
            choose: () => found.id === project || save({ project_id: found.id }, `Moved to ${found.title}`, found),
          })),
    }),

    extra: ({ project, values, save }, key) => {
      const old = Object.hasOwn(values.extra ?? {}, key) ? values.extra[key] : undefined;
      const text = dibs.asText(old);
      const set = (typed) => {
        const value = typed === text ? old : Array.isArray(old) ? dibs.retyped(typed, old) : typed;
        return { text: typed, isChosen: typed === text, choose: () => save({ extra: { [key]: value } }, `Set ${key} to ${typed}`) };
      };
      const removal = old !== undefined && { text: "Remove this field", choose: () => save({ extra: { [key]: null } }, `Removed ${key}`) };
      const offer = async (typed) => {
        const known = await ask(project, "values", { key, q: typed === text ? "" : typed });
        return [typed ? set(typed) : removal, ...known.filter((value) => value !== typed).map(set), typed && removal];
      };
      return { label: key, hint: `A value for ${key}…`, text, offer };
    },

    new_field: ({ project, values, next }) => ({
      label: "The field’s name",
      hint: "Find or type a field’s name…",
      async offer(typed) {
        const held = Object.keys(values.extra ?? {});
        const known = await ask(project, "values", { q: typed });
        const isNew = typed && !known.some((key) => folded(key) === folded(typed));
        const option = (key, note) => ({ text: key, note, choose: () => next("extra", held.find((own) => folded(own) === folded(key)) ?? key) });
        return [...known.filter((key) => typed || !held.includes(key)).map((key) => option(key)), isNew && option(typed, "new")];
      },
    }),
  };

  /**
   * Opens the picker of a property. `subject` has the card's `project` and `values`, and
   * `save(changes, said, found)`, where `found` is the card or project that was chosen, if one was.
   */
  dibs.editProperty = (anchor, subject, name, key) => {
    const next = (...step) => dibs.editProperty(anchor, subject, ...step);
    dibs.pick(anchor, editors[name]({ ...subject, next }, key));
  };
}
