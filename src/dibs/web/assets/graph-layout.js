// Places a graph in layers, from left to right, so that what comes first stands to the left.
"use strict";

{
  const [WIDTH, HEIGHT, ACROSS, DOWN, LANE, BETWEEN_PARTS, SWEEPS] = [200, 62, 46, 12, 6, 28, 3];
  const mean = (numbers) => numbers.reduce((sum, number) => sum + number, 0) / numbers.length;

  /** The nodes that are tied to each other, part by part. */
  const parts = (spots) => {
    const seen = new Set();
    return spots.flatMap((start) => {
      if (seen.has(start)) return [];
      const part = new Set([start]);
      for (const spot of part) for (const other of [...spot.before, ...spot.after]) part.add(other);
      for (const spot of part) seen.add(spot);
      return [[...part].sort((a, b) => a.n - b.n)];
    });
  };

  /** Gives each spot its layer. A circle, which a file may have, is cut where it is first met. */
  const rank = (part) => {
    const waiting = new Set(part);
    const order = [];
    while (waiting.size) {
      const free = [...waiting].filter((spot) => !spot.before.some((other) => waiting.has(other)));
      for (const spot of free.length ? free : [...waiting].slice(0, 1)) {
        spot.layer = Math.max(-1, ...spot.before.filter((other) => !waiting.has(other)).map(({ layer }) => layer)) + 1;
        waiting.delete(spot);
        order.push(spot);
      }
    }
    // Each then moves up to what it leads to, which keeps the lines short.
    for (const spot of order.reverse()) {
      const later = spot.after.map(({ layer }) => layer).filter((layer) => layer > spot.layer);
      if (later.length) spot.layer = Math.min(...later) - 1;
    }
  };

  /** Gives an edge a lane through each layer that it crosses. Like edges to one node share theirs. */
  const route = (edge, layers) => {
    const { from, to, kind } = edge;
    edge.way = [from];
    for (let layer = from.layer + 1; layer < to.layer; layer += 1) {
      const name = `${kind} ${layer}`;
      if (!to.lanes.has(name)) {
        to.lanes.set(name, { layer, height: LANE, left: [], right: [] });
        layers[layer].push(to.lanes.get(name));
      }
      edge.way.push(to.lanes.get(name));
    }
    edge.way.push(to);
    for (const [n, spot] of to.layer > from.layer ? edge.way.slice(1).entries() : []) {
      spot.left.push(edge.way[n]);
      edge.way[n].right.push(spot);
    }
  };

  /** Puts a layer's spots as near as they fit to the middles of their neighbours on one side. */
  const settle = (layer, side) => {
    for (const spot of layer) spot.wish = spot[side].length ? mean(spot[side].map(({ y }) => y)) : (spot.y ?? 0);
    layer.sort((a, b) => a.wish - b.wish);
    let floor = -Infinity;
    for (const spot of layer) {
      spot.y = Math.max(spot.wish, floor + spot.height / 2);
      floor = spot.y + spot.height / 2 + DOWN;
    }
    const pushed = mean(layer.map(({ y, wish }) => y - wish));
    for (const spot of layer) spot.y -= pushed;
  };

  const line = ({ from, to, way }) => {
    if (to.layer <= from.layer) {
      const [start, end] = [from, to].map(({ x, y }) => [x + WIDTH / 2, y + HEIGHT / 2]);
      const low = Math.max(start[1], end[1]) + BETWEEN_PARTS;
      return `M${start[0] + 16} ${start[1]}C${start[0] + 16} ${low} ${end[0] - 16} ${low} ${end[0] - 16} ${end[1] + 2}`;
    }
    const steps = way.slice(1).map(({ x, y }, n) => {
      const bend = x - ACROSS / 2;
      return `C${bend} ${way[n].y} ${bend} ${y} ${x - 8} ${y}H${way[n + 1] === to ? x - 2 : x + WIDTH}`;
    });
    return `M${from.x + WIDTH} ${from.y}${steps.join("")}`;
  };

  /** Each node has a `key`, and may name others in `after` and `partOf`. */
  dibs.layOut = (nodes) => {
    const blank = (node, n) => ({ node, n, height: HEIGHT, before: [], after: [], left: [], right: [], edges: [], lanes: new Map() });
    const spots = new Map(nodes.map((node, n) => [node.key, blank(node, n)]));
    const tie = (from, to, kind) => {
      if (!from || !to) return;
      from.after.push(to);
      to.before.push(from);
      to.edges.push({ from, to, kind });
    };
    for (const spot of spots.values()) {
      for (const key of spot.node.after ?? []) tie(spots.get(key), spot, "blocks");
      tie(spot, spots.get(spot.node.partOf), "child");
    }
    let [width, top] = [0, 0];
    for (const part of parts([...spots.values()])) {
      rank(part);
      const layers = Array.from({ length: Math.max(...part.map(({ layer }) => layer)) + 1 }, () => []);
      for (const spot of part) layers[spot.layer].push(spot);
      for (const edge of part.flatMap(({ edges }) => edges)) route(edge, layers);
      for (let sweep = 0; sweep < SWEEPS; sweep += 1) {
        for (const layer of layers) settle(layer, "left");
        for (const layer of layers.toReversed()) settle(layer, "right");
      }
      const all = layers.flat();
      const shift = top - all.reduce((least, { y, height }) => Math.min(least, y - height / 2), Infinity);
      for (const spot of all) Object.assign(spot, { x: spot.layer * (WIDTH + ACROSS), y: Math.round(spot.y + shift) });
      top = all.reduce((most, { y, height }) => Math.max(most, y + height / 2), 0) + BETWEEN_PARTS;
      width = Math.max(width, layers.length * (WIDTH + ACROSS) - ACROSS);
    }
    const placed = [...spots.values()];
    return {
      width,
      height: top,
      boxes: placed.map(({ node, x, y }) => ({ node, x, y: y - HEIGHT / 2, width: WIDTH, height: HEIGHT })),
      lines: placed.flatMap(({ edges }) => edges).map((edge) => ({ from: edge.from.node, to: edge.to.node, kind: edge.kind, path: line(edge) })),
    };
  };
}
