// Light or dark. This runs before the first paint, so that the page never flashes.
"use strict";

const dibs = {};

{
  const root = document.documentElement;
  try {
    if (localStorage.dibsTheme) root.dataset.theme = localStorage.dibsTheme;
  } catch {
    // Without storage, the choice lasts for this page only.
  }

  dibs.switchTheme = () => {
    const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
    const chosen = (root.dataset.theme ?? system) === "dark" ? "light" : "dark";
    root.dataset.theme = chosen;
    try {
      // Choosing what the system has means following the system again.
      if (chosen === system) delete localStorage.dibsTheme;
      else localStorage.dibsTheme = chosen;
    } catch {
      // As above.
    }
  };
}
