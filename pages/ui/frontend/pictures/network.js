// Draws a neural network: each unit as its own small picture, and each weight as a line.

import { wrapText } from "./measure.js";
import { send } from "../connection/outbox.js";
import { shape } from "../page/dom.js";
import { typeSize } from "./type-size.js";

const NETWORK = { type: 12, line: 13, header: 22, gap: 4, minTile: 26, maxTile: 60, height: 340, edge: 2 };


// Where each unit goes. Inputs and outputs have their names below them.
function placeUnits(layers, width, font) {
  const last = layers.length - 1;
  const rows = Math.max(...layers.map(({ names }) => names.length));
  const roomy = Math.min(NETWORK.height / rows - NETWORK.gap, width / (1.9 * layers.length), NETWORK.maxTile);
  const tile = Math.floor(Math.max(roomy, NETWORK.minTile));
  const across = (width - tile - 2 * NETWORK.edge) / last;
  const columns = layers.map(({ names }, depth) => {
    const labels = names.map((name) => (depth % last ? [] : wrapText(name, across - 2 * NETWORK.gap, font)));
    return { labels, heights: labels.map((lines) => tile + NETWORK.gap + lines.length * NETWORK.line + (lines.length ? NETWORK.gap : 0)) };
  });
  const sum = (values) => values.reduce((total, value) => total + value, 0);
  const height = Math.max(...columns.map(({ heights }) => sum(heights)));
  const units = columns.map(({ labels, heights }, depth) => {
    const spare = (height - sum(heights)) / (heights.length + 1);
    return labels.map((lines, at) => ({
      x: NETWORK.edge + depth * across,
      y: NETWORK.header + spare * (at + 1) + sum(heights.slice(0, at)),
      lines,
    }));
  });
  return { units, tile, height: height + NETWORK.header };
}

// Dims every line that doesn't touch the unit, which is given as "depth.place".
function lightUnit(root, unit) {
  for (const link of root.links.flat(2)) link.classList.toggle("dim", Boolean(unit) && !link.ends.includes(unit));
}

function buildNetwork(root, { layers, pixels }) {
  const { minFont } = typeSize();
  const width = root.clientWidth / Math.max(minFont / NETWORK.type, 1);
  const { units, tile, height } = placeUnits(layers, width, `${NETWORK.type}px ${getComputedStyle(root).fontFamily}`);
  const { key, chosen } = root.drawing;
  const last = layers.length - 1;
  const side = (depth) => (depth === 0 ? "start" : depth === last ? "end" : "middle");
  const words = (depth, y, text, more = {}) => {
    const x = units[depth][0].x + tile * { start: 0, middle: 0.5, end: 1 }[side(depth)];
    return shape("text", { x, y, "text-anchor": side(depth), ...more }, text);
  };
  root.links = units.slice(1).map((above, depth) =>
    units[depth].map((from, j) =>
      above.map((to, k) => {
        const [x, y, endY] = [from.x + tile, from.y + tile / 2, to.y + tile / 2];
        const middle = (x + to.x) / 2;
        const link = shape("path", { d: `M${x},${y}C${middle},${y} ${middle},${endY} ${to.x},${endY}` });
        return Object.assign(link, { ends: [`${depth}.${j}`, `${depth + 1}.${k}`] });
      }),
    ),
  );
  let count = 0;
  let lit = "";
  root.pictures = layers.map(() => []);
  const squares = units.flatMap((column, depth) =>
    column.map(({ x, y, lines }, at) => {
      const number = depth % last ? ++count : 0;
      const isChosen = Boolean(number) && number === chosen;
      if (isChosen) lit = `${depth}.${at}`;
      const picture = shape("image", { width: pixels, height: pixels * column.length, preserveAspectRatio: "none" });
      root.pictures[depth].push(picture);
      const box = { x, y, width: tile, height: tile };
      // A layer's pictures are stacked in one image, so a pixel is trimmed to keep the neighbours out.
      const viewBox = `1 ${at * pixels + 1} ${pixels - 2} ${pixels - 2}`;
      const square = shape(
        "g",
        { class: `unit ${isChosen ? "chosen" : ""} ${number && key ? "clickable" : ""}` },
        shape("title", {}, layers[depth].names[at]),
        shape("svg", { ...box, viewBox }, picture),
        shape("rect", box),
        ...lines.map((line, index) => words(depth, y + tile + (index + 1) * NETWORK.line, line)),
      );
      square.onpointerenter = () => lightUnit(root, `${depth}.${at}`);
      square.onpointerleave = () => lightUnit(root, lit);
      if (number && key) square.onclick = (event) => event.detail > 1 || send({ set: { [key]: isChosen ? "0" : `${number}` } });
      return square;
    }),
  );
  const titles = layers.map(({ title }, depth) => words(depth, NETWORK.line, title, { class: "title" }));
  const frame = { viewBox: `0 0 ${width} ${height}`, "font-size": NETWORK.type };
  root.replaceChildren(shape("svg", frame, ...root.links.flat(2), ...squares, ...titles));
  lightUnit(root, lit);
}

// The nodes are kept while only pictures and weights change, so that an animation doesn't flicker.
function drawNetwork(root) {
  if (!root.isConnected || !root.clientWidth) return;
  const now = root.frame ?? root.drawing.network;
  const { key, chosen } = root.drawing;
  const looks = JSON.stringify([now.layers.map(({ title, names }) => [title, names]), now.pixels, root.clientWidth, typeSize(), key, chosen]);
  if (looks !== root.looks) buildNetwork(root, now);
  root.looks = looks;
  now.layers.forEach(({ picture }, depth) => {
    for (const image of root.pictures[depth]) image.setAttribute("href", picture);
  });
  // If there are many lines, only the larger weights stand out.
  const crowd = Math.min(1, (80 / now.weights.flat(2).length) ** 0.22);
  now.weights.forEach((layer, depth) => {
    layer.forEach((row, j) => {
      row.forEach((weight, k) => {
        const size = Math.abs(weight) / 100;
        const opacity = Math.min(0.12 * crowd + 0.8 * size ** (1 / crowd), 0.9);
        root.links[depth][j][k].style.cssText = `stroke:${now.colours[Number(weight > 0)]};stroke-width:${0.5 + 3 * crowd * size};stroke-opacity:${opacity}`;
      });
    });
  });
}

/** Shows a frame of an animation, or the fitted network if there is no frame. */
export function showNetworkFrame(frame) {
  /** @type {any} */
  const root = document.querySelector(".pg-networkdrawing");
  if (root?.drawing) drawNetwork(Object.assign(root, { frame }));
}

export function network(root, drawing) {
  Object.assign(root, { drawing, frame: null });
  root.setAttribute("role", "img");
  root.setAttribute("aria-label", drawing.summary);
  root.sizes ??= new ResizeObserver(() => drawNetwork(root));
  root.sizes.observe(root);
  drawNetwork(root);
  return () => root.sizes.disconnect();
}
