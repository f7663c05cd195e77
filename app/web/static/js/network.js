// A topic's term network, laid out by stress majorisation and then cleared of overlapping labels.

import { svg } from "./dom.js";

const EDGES_A_TERM = 3; // the strongest ones; all of them would be a grey smear
const ROUNDS = 120;
const LETTER_WIDTH = 0.6; // of the font's size
const WIDE_LETTERS = /[\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}]/gu;

export function termNetwork(terms, allEdges, [width, height], addressOf) {
  const heaviest = Math.max(...terms.map(({ weight }) => weight)) || 1;
  const nodes = terms.map(({ term, weight }, place) => {
    const size = 11.5 + 6.5 * (weight / heaviest);
    const letters = term.length + 0.7 * (term.match(WIDE_LETTERS)?.length ?? 0);
    const [x, y] = [Math.cos, Math.sin].map((part) => Math.sqrt(place) * part(place * 2.4));
    return { term, size, share: weight / heaviest, x, y, w: letters * size * LETTER_WIDTH + 16, h: size + 11 };
  });
  const edges = strongest(nodes, allEdges);
  relax(nodes, hops(nodes, edges));
  stretch(nodes, "x", "w", width);
  stretch(nodes, "y", "h", height);
  separate(nodes, width, height);
  const thickest = edges[0]?.weight || 1;
  return svg(
    "svg.network",
    { viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Term network" },
    edges.map(({ a, b, weight }) =>
      svg("line", { x1: a.x, y1: a.y, x2: b.x, y2: b.y, "stroke-width": 0.75 + (2.5 * weight) / thickest }),
    ),
    nodes.map(({ term, size, share, x, y, w, h }) => {
      const pill = svg("rect", {
        x: x - w / 2,
        y: y - h / 2,
        width: w,
        height: h,
        rx: h / 2,
        style: { "--share": share },
      });
      return svg("a", { href: addressOf(term) }, pill, svg("text", { x, y, "font-size": size }, term));
    }),
  );
}

function strongest(nodes, edges) {
  const named = new Map(nodes.map((node) => [node.term, node]));
  const known = edges
    .map(({ source, target, weight }) => ({ a: named.get(source), b: named.get(target), weight }))
    .filter(({ a, b }) => a && b);
  known.sort((one, other) => other.weight - one.weight);
  const kept = new Set(
    nodes.flatMap((node) => known.filter(({ a, b }) => a === node || b === node).slice(0, EDGES_A_TERM)),
  );
  return known.filter((edge) => kept.has(edge));
}

/** Shortest paths by Floyd and Warshall's method; parts that are not joined are taken to be four hops apart. */
function hops(nodes, edges) {
  const far = nodes.map((a) => nodes.map((b) => (a === b ? 0 : 4)));
  for (const [i, j] of edges.map(({ a, b }) => [nodes.indexOf(a), nodes.indexOf(b)])) far[i][j] = far[j][i] = 1;
  for (const via of nodes.keys()) {
    for (const row of far) for (const j of nodes.keys()) row[j] = Math.min(row[j], row[via] + far[via][j]);
  }
  return far;
}

function relax(nodes, far) {
  for (let round = 0; round < ROUNDS && nodes.length > 1; round++) {
    for (const [i, node] of nodes.entries()) {
      let [x, y, total] = [0, 0, 0];
      for (const [j, other] of nodes.entries()) {
        if (i === j) continue;
        const weight = far[i][j] ** -2;
        const ratio = far[i][j] / (Math.hypot(node.x - other.x, node.y - other.y) || 1);
        x += weight * (other.x + ratio * (node.x - other.x));
        y += weight * (other.y + ratio * (node.y - other.y));
        total += weight;
      }
      Object.assign(node, { x: x / total, y: y / total });
    }
  }
}

function stretch(nodes, axis, extent, length) {
  const values = nodes.map((node) => node[axis]);
  const [least, most] = [Math.min(...values), Math.max(...values)];
  for (const node of nodes) {
    const share = most > least ? (node[axis] - least) / (most - least) : 0.5;
    node[axis] = node[extent] / 2 + share * (length - node[extent]);
  }
}

function separate(nodes, width, height) {
  const within = (value, extent, length) => Math.max(extent / 2 + 2, Math.min(length - extent / 2 - 2, value));
  for (let round = 0; round < ROUNDS; round++) {
    for (const [place, a] of nodes.entries()) {
      for (const b of nodes.slice(place + 1)) {
        const overlap = { x: (a.w + b.w) / 2 + 8 - Math.abs(a.x - b.x), y: (a.h + b.h) / 2 + 6 - Math.abs(a.y - b.y) };
        if (overlap.x <= 0 || overlap.y <= 0) continue;
        const axis = overlap.x < overlap.y ? "x" : "y";
        const push = ((a[axis] < b[axis] ? -1 : 1) * overlap[axis]) / 2;
        a[axis] += push;
        b[axis] -= push;
      }
      Object.assign(a, { x: within(a.x, a.w, width), y: within(a.y, a.h, height) });
    }
  }
}
