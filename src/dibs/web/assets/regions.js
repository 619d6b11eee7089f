// Keeps a page current by swapping its `data-region` parts. No form is inside one.
"use strict";

{
  const regions = (page) => [...page.querySelectorAll("[data-region]")];
  const served = new Map(regions(document).map((part) => [part.dataset.region, part.outerHTML]));
  const notice = dibs.byId("unavailable");

  const swap = (fresh) => {
    const name = fresh.dataset.region;
    if (!served.has(name) || served.get(name) === fresh.outerHTML) return;
    served.set(name, fresh.outerHTML);
    const { id, dataset } = document.activeElement;
    document.querySelector(`[data-region="${name}"]`).replaceWith(fresh);
    const focused = id ? `[id="${id}"]` : dataset.line && `[data-line="${dataset.line}"]`;
    if (focused) fresh.querySelector(focused)?.focus({ preventScroll: true });
  };

  dibs.refreshRegions = dibs.coalesced(async () => {
    const response = await fetch(location.pathname);
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    const error = page.querySelector("[data-region=error]");
    if (served.has("error") && !error) return location.reload();
    if (notice) {
      const lines = [...(error?.querySelectorAll("h2, p") ?? [])].map((line) => line.textContent);
      notice.textContent = lines.join("\n");
      notice.hidden = !error;
    }
    if (!error) document.title = page.title;
    regions(page).forEach(swap);
    document.dispatchEvent(new CustomEvent("refreshed", { detail: page }));
  });

  dibs.onChange(dibs.refreshRegions);
}
