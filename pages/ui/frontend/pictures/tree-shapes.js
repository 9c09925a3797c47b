// Makes the SVG of a tree whose boxes Graphviz has placed. Text enters it only as text.

import { shape } from "../page/dom.js";
import { textWidth, wrapText } from "./measure.js";

export const TREE = { type: 12, line: 14, margin: 2, edge: "#9aa1b0", lit: "#4f68e6" };

export const parentPlace = (/** @type {string} */ place) => place.slice(0, place.lastIndexOf("/"));

// Each line is given its length, so that it keeps to its box in any font.
function textLines(look, lines, x, top, room = Infinity, attributes = {}) {
  const font = `${attributes["font-weight"] ?? 400} ${TREE.type}px ${look.family}`;
  const spans = (line) => line.split(/(\p{So}|[⧓⧗⧫])/u).map((part) => (look.marks[part] ? shape("tspan", { fill: look.marks[part] }, part) : part));
  return lines.map((line, index) => {
    const length = { textLength: Math.min(textWidth(line, font), room), lengthAdjust: "spacingAndGlyphs" };
    return shape("text", { x, y: top + (index + 1) * TREE.line - 3, ...length, ...attributes }, ...spans(line));
  });
}

// Text on a patch of the page's colour, so that an edge passes behind it.
function patchedLines(look, lines, x, top, attributes = {}) {
  const texts = textLines(look, lines, x, top, Infinity, attributes);
  const width = Math.max(...texts.map((text) => Number(text.getAttribute("textLength")))) + 4;
  return [shape("rect", { x: x - width / 2, y: top, width, height: lines.length * TREE.line, rx: 4, fill: look.paper }), ...texts];
}

function chartShape(look, { width, height, strokes, ends }, x, bottom) {
  const paths = strokes.map(([d, stroke, thickness]) => shape("path", { d, stroke, "stroke-width": thickness, fill: "none" }));
  const labels = ends.flatMap((end, side) => textLines(look, [end], side * width, height - TREE.line - 1, width / 2 - 2, { "text-anchor": side ? "end" : "start" }));
  const paper = shape("rect", { x: -2, y: -2, width: width + 4, height, rx: 3, fill: look.paper });
  return shape("g", { transform: `translate(${x - width / 2},${bottom - height})` }, paper, ...paths, ...labels);
}

function nodeShape(look, box, layout) {
  const [x, top, width, height] = layout.boxes[box.place];
  const frame = { x: x - width / 2, y: top, width, height, rx: 5, fill: box.colour, "fill-opacity": box.isCut ? "0" : box.opacity };
  const isLit = look.isLit(box);
  const stroke = { stroke: isLit ? TREE.lit : TREE.edge, "stroke-width": isLit && 2.5, "stroke-dasharray": box.isCut && "5,2" };
  const textTop = top + (height - (box.chart?.height ?? 0) - (box.headline.length + box.facts.length) * TREE.line) / 2;
  const heading = { "font-weight": box.isCut ? 400 : 700, "text-decoration": box.isDropped && "line-through" };
  const isFolded = box.branches && ![1, 2].every((back) => layout.boxes[`${box.place}/${box.branches - back}`]);
  const more = isFolded ? [look.isClickable ? "+ more" : `${box.leaves.toLocaleString("en")} leaves`] : [];
  const label = [box.answer, box.headline, box.facts, more].map((lines) => lines.join(" ")).filter(Boolean).join(", ");
  const button = look.isClickable && { role: "button", tabindex: "-1", "aria-label": label };
  return shape(
    "g",
    { id: `node-${box.id}`, class: "node", "data-place": box.place, opacity: box.isCut && 0.65, ...button },
    shape("rect", { ...frame, ...stroke }),
    ...textLines(look, box.headline, x, textTop, width - 4, heading),
    ...textLines(look, box.facts, x, textTop + box.headline.length * TREE.line, width - 4),
    ...(box.chart ? [chartShape(look, box.chart, x, top + height)] : []),
    ...(more.length ? [shape("g", { class: "more" }, ...patchedLines(look, more, x, top + height + 1, { "font-weight": 600 }))] : []),
  );
}

/** The SVG of one frame of a drawing, in one of its layouts. */
export function treeShape(drawing, frame, layout, family, paper) {
  const marks = Object.fromEntries(drawing.legend.map(([mark, colour]) => [mark, colour]));
  const isLit = ({ place }) => frame.lit?.some((end) => `${end}/`.startsWith(`${place}/`));
  const look = { family, paper, marks, isLit, isClickable: Boolean(drawing.key) };
  const boxes = frame.boxes.filter((box) => layout.boxes[box.place]);
  const branches = boxes.slice(1).sort((a, b) => Number(isLit(a)) - Number(isLit(b)));
  const labelTop = (box) => layout.boxes[box.place][1] - 5 - box.answer.length * TREE.line;
  const edges = branches.map((box) => {
    const [[x, top], [fromX, fromTop, , fromHeight]] = [layout.boxes[box.place], layout.boxes[parentPlace(box.place)]];
    const [from, to] = [fromTop + fromHeight, labelTop(box)];
    const stroke = { stroke: isLit(box) ? TREE.lit : TREE.edge, "stroke-width": box.isCut ? 1 : 1 + (7 * box.rows) / boxes[0].rows };
    return shape("path", { d: `M${fromX},${from} C${fromX},${to - 6} ${x},${from + 6} ${x},${to} V${top}`, fill: "none", ...stroke, "stroke-dasharray": box.isCut && "4,3" });
  });
  const answers = branches.flatMap((box) => patchedLines(look, box.answer, layout.boxes[box.place][0], labelTop(box)));
  const nodes = boxes.map((box) => nodeShape(look, box, layout));

  const width = Math.max(layout.width, 300);
  const names = drawing.legend.map(([mark, , name]) => `${mark}\u00a0${name.replace(/\p{Cc}/gu, " ")}`).join(" \u00a0 ");
  const key = names ? `Training rows: ${names}` : "A deeper colour is a higher value.";
  const notes = [key, frame.remark].flatMap((words) => (words ? wrapText(words, width, `${TREE.type}px ${family}`) : []));
  const bottom = layout.height + TREE.line + 2;
  const size = { width: width + 2 * TREE.margin, height: bottom + notes.length * TREE.line + 2 * TREE.margin };
  const viewBox = `${(layout.width - size.width) / 2} ${-TREE.margin} ${size.width} ${size.height}`;
  const type = { "font-family": family, "font-size": TREE.type, "text-anchor": "middle", fill: "currentColor" };
  return shape("svg", { ...size, viewBox, ...type, role: "group" }, ...edges, ...answers, ...nodes, ...textLines(look, notes, layout.width / 2, bottom));
}
