// What was typed and not yet saved, kept in the browser.
"use strict";

/**
 * The draft that `names` tell from all others. The first is the folder that is served, since one
 * address may serve another repository tomorrow.
 */
dibs.draft = (...names) => {
  const key = `dibs-draft ${JSON.stringify(names)}`;
  /** What this page last read or wrote. Any other draft is another tab's, and not for this one to forget. */
  let seen = null;
  const draft = {
    /** Whether the browser refused to keep it, so that leaving the page would lose it. */
    isAtRisk: false,
    read() {
      try {
        seen = localStorage.getItem(key);
        return JSON.parse(seen);
      } catch {
        return null;
      }
    },
    /** Without a value, it is forgotten. */
    keep(value) {
      try {
        if (value) {
          localStorage.setItem(key, JSON.stringify(value));
          seen = localStorage.getItem(key);
        } else if (localStorage.getItem(key) === seen) localStorage.removeItem(key);
        draft.isAtRisk = false;
      } catch {
        draft.isAtRisk = Boolean(value);
      }
    },
  };
  dibs.protect(() => draft.isAtRisk);
  return draft;
};
