// Finds tickets, tasks and RFDs by any word: from the server, or from a static site's index.
"use strict";

{
  const { icon, make, searchable } = dibs;
  // As in pages/finding.py, which writes the index.
  const [MOST_FOUND, WORD_FILES, RECORDS_IN_A_FILE] = [20, 64, 8];
  const WORD = /[\u0e00-\u0eff\u2e80-\ud7ff]|(?:(?![\u0e00-\u0eff\u2e80-\ud7ff])[\p{L}\p{N}]){1,40}/gu;
  const [BEFORE, PASSAGE] = [40, 180];
  const { index: folder, top } = document.documentElement.dataset;
  const loading = new Map();
  dibs.index = {};

  const wordsOf = (query) => searchable(query).split(/\s+/).filter(Boolean);

  // A page opened from a file may load scripts, but may not fetch.
  const load = (name) => {
    const start = (resolve, reject) => {
      const error = () => {
        loading.delete(name);
        reject(new Error("The site’s index can’t be loaded. Reload the page, then retry."));
      };
      document.head.append(make("script", { src: `${folder}${name}.js`, load: () => resolve(dibs.index[name]), error }));
    };
    if (!loading.has(name)) loading.set(name, new Promise(start));
    return loading.get(name);
  };

  /** The records that have a word which begins so, each with whether it is in the title. */
  const holding = async (start) => {
    const words = await load(`words-${start.codePointAt(0) % WORD_FILES}`);
    const found = new Map();
    for (const word in words) {
      if (!word.startsWith(start)) continue;
      for (const entry of words[word].split(" ")) found.set(entry >> 1, found.get(entry >> 1) || entry & 1);
    }
    return found;
  };

  const fromIndex = async (query) => {
    const starts = searchable(query).match(WORD);
    if (!starts) return [];
    const lists = await Promise.all(starts.map(holding));
    const isNamed = (n) => lists.every((list) => list.get(n));
    const likely = [...lists[0].keys()].filter((n) => lists.every((list) => list.has(n)));
    likely.sort((a, b) => isNamed(b) - isNamed(a) || a - b);
    const record = async (n) => (await load(`records-${Math.floor(n / RECORDS_IN_A_FILE)}`))[n % RECORDS_IN_A_FILE];
    const found = [];
    // The index knows `ask` and `user`, and only the text can tell whether it has `ask_user`.
    while (likely.length && found.length < MOST_FOUND) {
      for (const each of await Promise.all(likely.splice(0, MOST_FOUND - found.length).map(record))) {
        const text = searchable(`${each.label} ${dibs.unescaped(each.title)} ${each.text}`);
        if (wordsOf(query).every((word) => text.includes(word))) found.push({ ...each, href: top.replace("index.html", "") + each.href });
      }
    }
    return found;
  };

  dibs.find = (query) =>
    dibs.isLive ? dibs.request("GET", `/ui/all/find?${new URLSearchParams({ q: query })}`) : fromIndex(query);

  /** The words around the first match, without Markdown's marks, and with the matches marked. */
  const passage = (text, query) => {
    const literal = (word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const any = new RegExp(`(${query.trim().split(/\s+/).map(literal).join("|")})`, "iu");
    const at = text.search(any);
    if (at < 0) return null;
    const start = at > BEFORE ? Math.min(text.indexOf(" ", at - BEFORE) + 1 || at, at) : 0;
    const plain = text.slice(start, start + PASSAGE).replace(/\*\*|`|^#+ |^[->] /gm, "");
    const parts = plain.split(any).map((part, n) => (n % 2 ? make("mark", {}, part) : part));
    return make("span.passage", { dir: "auto" }, start > 0 && "…", parts);
  };

  dibs.resultLink = ({ href, label, title, place, stage, text }, query) =>
    make(
      "a",
      { href },
      stage ? make("i.icon.status", { "data-stage": stage, "data-queue": "", "aria-hidden": "true" }) : icon("document"),
      label !== title && make("span.id", {}, label),
      make("span.name", { dir: "auto" }, dibs.withCode(title)),
      make("small", {}, place),
      passage(text, query),
    );
}
