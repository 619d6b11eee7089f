// Draws what waits on what, and what is part of what, as SVG.
"use strict";

{
  const { make, unescaped } = dibs;

  const shape = (tag, attributes, ...children) => {
    const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
    element.append(...children);
    return element;
  };

  const arrow = (id) =>
    shape("marker", { id, viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 8, markerHeight: 8, markerUnits: "userSpaceOnUse", orient: "auto" }, shape("path", { d: "M1 1 7 4 1 7z" }));

  const face = ({ key, id, title, stage, href, isOutside }, current) =>
    make(
      `${href ? "a" : "span"}.node${isOutside ? ".outside" : ""}`,
      { href, title: unescaped(title), "data-key": key, "data-stage": stage, "aria-current": key === current && "true" },
      stage ? make("i.icon.status", { "data-stage": stage, "data-queue": "", role: "img", "aria-label": stage }) : dibs.icon("blocked"),
      make("span.name", { dir: "auto" }, dibs.withCode(title)),
      id && id !== title && make("span.id", {}, id),
    );

  const edge = ({ from, to, kind, path }) => {
    const holds = kind === "blocks" && from.stage !== "closed" && to.stage !== "closed";
    const said = `${unescaped(from.title)} ${kind === "child" ? "is part of" : "blocks"} ${unescaped(to.title)}`;
    const attributes = { d: path, class: `edge ${kind}${holds ? " holds" : ""}`, "marker-end": `url(#arrow${holds ? "-holds" : ""})` };
    return shape("path", attributes, shape("title", {}, said));
  };

  const legend = (note) => {
    const entry = (classes, words) => make("span", {}, make(`i${classes}`), words);
    return make("p.legend", {}, entry(".holds", "Blocks"), entry("", "No longer blocks"), entry(".child", "Is part of"), note && make("span.grow", {}, note));
  };

  /** Draws `nodes` in `parent`, unless they are there already. Says whether this is the first drawing there. */
  dibs.drawGraph = (parent, nodes, { current, note } = {}) => {
    const [old, look] = [parent.querySelector(".graph"), JSON.stringify([nodes, note])];
    if (old?.look === look) return false;
    const { width, height, boxes, lines } = dibs.layOut(nodes);
    const inReadingOrder = boxes.sort((a, b) => a.y - b.y || a.x - b.x);
    const picture = shape(
      "svg",
      { width, height, role: "group", "aria-label": "Dependency graph" },
      shape("defs", {}, arrow("arrow"), arrow("arrow-holds")),
      ...lines.map(edge),
      ...inReadingOrder.map(({ node, ...box }) => shape("foreignObject", box, face(node, current))),
    );
    const canvas = make("div.canvas", {}, picture);
    const { scrollLeft, scrollTop } = old?.querySelector(".canvas") ?? {};
    const focused = old?.contains(document.activeElement) && document.activeElement.dataset.key;
    parent.replaceChildren(Object.assign(make("div.graph", {}, canvas, legend(note)), { look }));
    if (old) Object.assign(canvas, { scrollLeft, scrollTop });
    if (focused) canvas.querySelector(`[data-key="${CSS.escape(focused)}"]`)?.focus({ preventScroll: true });
    return !old;
  };
}
