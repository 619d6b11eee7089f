// The graph on a card's page.
"use strict";

{
  const section = dibs.byId("graph");

  const draw = () => {
    const graph = JSON.parse(dibs.byId("graph-data").textContent);
    section.hidden = !graph;
    if (!graph) return;
    const note = graph.isCut && "Only the nearest cards are drawn.";
    if (!dibs.drawGraph(section.lastElementChild, graph.nodes, { current: graph.current, note })) return;
    const canvas = section.querySelector(".canvas");
    const [frame, own] = [canvas, canvas.querySelector("[aria-current]")].map((element) => element.getBoundingClientRect());
    canvas.scrollTo(own.left - frame.left - (frame.width - own.width) / 2, own.top - frame.top - (frame.height - own.height) / 2);
  };

  draw();
  document.addEventListener("refreshed", draw);
}
