// Draws a tree, handles clicks on its nodes and, at full width, pans and zooms it.

import { element } from "../page/dom.js";
import { send } from "../connection/outbox.js";
import { fittedTree, TREE_TEXT, topDown } from "./tree-layout.js";
import { typeSize } from "./type-size.js";

const TREE_MARGIN = 2;
const ZOOM_STEP = 1.3;
const MAX_ZOOM = 3;
// The share of the window's height that a tree may use when its panel fills the screen.
const WHOLE_SHARE = 0.68;
const PAN_SLACK_PX = 4;
const PAGE_COLOURS = { ink: "currentColor", paper: "var(--st-background-color)", muted: "var(--pg-muted)" };
const PRINT_COLOURS = { ink: "#1b2230", paper: "#ffffff", muted: "#566075" };
const [EDGE_COLOUR, LIT_COLOUR] = ["#9aa1b0", "#4f68e6"];

/** @returns {any} */
export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

function textLines(lines, x, top, attributes, spans = (line) => [line]) {
  const baseline = (index) => top + (index + 1) * TREE_TEXT.line - 2;
  return lines.map((line, index) => shape("text", { x, y: baseline(index), ...attributes }, ...spans(line)));
}

function nodeShape({ node, x, y, width, height, headline, facts }, colours) {
  const frame = { x, y, width, height, rx: 4, style: `fill:${colours.paper}`, stroke: node.isLit ? LIT_COLOUR : EDGE_COLOUR };
  const coloured = (line) => {
    const at = node.mark ? line.indexOf(node.mark) : -1;
    if (at < 0) return [line];
    return [line.slice(0, at), shape("tspan", { fill: node.colour }, node.mark), line.slice(at + node.mark.length)];
  };
  const heading = { "font-weight": 700, style: `fill:${node.isCut ? colours.muted : colours.ink}`, "text-decoration": node.isDropped && "line-through" };
  let left = x + 2;
  const bar = node.bar.map(([fill, share]) => {
    const part = { x: left, y: y + height - TREE_TEXT.bar - 0.5, width: share * (width - 4), height: TREE_TEXT.bar - 0.5, fill };
    left += part.width;
    return shape("rect", { ...part, opacity: node.isCut && 0.35 });
  });
  const top = y + (bar.length ? 0 : TREE_TEXT.bar / 2);
  return shape(
    "g",
    { id: `node-${node.id}`, class: node.isClickable ? "node clickable" : "node" },
    shape("title", {}, node.tip),
    shape("rect", { ...frame, "stroke-width": node.isLit && 2.5, "stroke-dasharray": node.isCut && "5,2" }),
    ...bar,
    ...textLines(headline, x + width / 2, top, heading, coloured),
    ...textLines(facts, x + width / 2, top + headline.length * TREE_TEXT.line, { style: `fill:${colours.muted}` }),
  );
}

function treeShape({ boxes, width, height }, family, colours) {
  const size = { width: width + 2 * TREE_MARGIN, height: height + 2 * TREE_MARGIN };
  const branches = boxes.slice(1).sort((a, b) => a.node.isLit - b.node.isLit);
  const edges = branches.map(({ node, edge }) => {
    const stroke = { stroke: node.isLit ? LIT_COLOUR : EDGE_COLOUR, "stroke-width": 1 + (4 * node.rows) / boxes[0].node.rows };
    return shape("path", { d: edge, fill: "none", ...stroke, "stroke-linejoin": "round", "stroke-dasharray": node.isCut && "4,3" });
  });
  const answers = branches.flatMap((box) => textLines(box.answers, box.answerAt.x, box.answerAt.y, { style: `fill:${colours.ink}` }));
  const type = { "font-family": family, "font-size": TREE_TEXT.size, "text-anchor": "middle" };
  const viewBox = `${-TREE_MARGIN} ${-TREE_MARGIN} ${size.width} ${size.height}`;
  return shape("svg", { ...size, viewBox, ...type }, ...edges, ...answers, ...boxes.map((box) => nodeShape(box, colours)));
}

/** The tree that is on the page, as a file for a slide. */
export function treeMarkup() {
  /** @type {any} */
  const { drawing } = document.querySelector(".pg-treedrawing");
  const family = "Arial, Helvetica, sans-serif";
  const svg = treeShape(topDown(drawing.nodes, family), family, PRINT_COLOURS);
  svg.style.background = PRINT_COLOURS.paper;
  return new XMLSerializer().serializeToString(svg);
}

function sizeTree(svg, scale) {
  const { width, height } = svg.viewBox.baseVal;
  Object.assign(svg.style, { width: `${width * scale}px`, height: `${height * scale}px` });
}

// Zooms around the point `x`, `y` of the pane.
function zoomTree(root, wanted, x = root.pane.clientWidth / 2, y = root.pane.clientHeight / 2) {
  const { pane } = root;
  const svg = pane.firstChild;
  const { width, height } = svg.viewBox.baseVal;
  const whole = Math.min(1, pane.clientWidth / width, pane.clientHeight / height);
  const scale = Math.min(Math.max(wanted, whole), MAX_ZOOM * root.growth);
  const [left, top] = [pane.scrollLeft + x, pane.scrollTop + y].map((offset) => (offset * scale) / root.scale);
  root.scale = scale;
  sizeTree(svg, scale);
  pane.scrollTo(left - x, top - y);
}

function drawTree(root) {
  const { pane, drawing } = root;
  if (!root.isConnected || !root.clientWidth) return;
  root.drawnWidth = root.clientWidth;
  const family = getComputedStyle(root).fontFamily;
  // When presenting, the tree is laid out for a narrower panel and then enlarged.
  const growth = Math.max(typeSize().minFont / TREE_TEXT.size, 1);
  const layout = drawing.is_wide ? topDown(drawing.nodes, family) : fittedTree(drawing.nodes, family, root.clientWidth / growth - 2 * TREE_MARGIN);
  const [left, top] = [pane.scrollLeft, pane.scrollTop];
  pane.replaceChildren(treeShape(layout, family, PAGE_COLOURS));
  if (!drawing.is_wide || growth !== root.growth) Object.assign(root, { scale: growth, growth });
  const room = Math.min(root.clientWidth / (layout.width + 2 * TREE_MARGIN), (WHOLE_SHARE * innerHeight) / layout.height, 2 * growth);
  if (!drawing.is_wide) return sizeTree(pane.firstChild, document.querySelector(".pg-whole") ? Math.max(room, growth) : growth);
  zoomTree(root, root.scale);
  pane.scrollTo(left, top);
  const chosen = layout.boxes.findLast((box) => box.node.isLit) ?? layout.boxes[0];
  const [x, y] = [chosen.x + chosen.width / 2, chosen.y + chosen.height / 2].map((at) => at * root.scale);
  const isInView = x > pane.scrollLeft && x < pane.scrollLeft + pane.clientWidth && y > pane.scrollTop && y < pane.scrollTop + pane.clientHeight;
  if (!isInView) pane.scrollTo(x - pane.clientWidth / 2, y - pane.clientHeight / 2);
}

function buildTreePane(root) {
  const pane = element("div", { class: "pane", role: "img" });
  let dragged = 0;
  let last = { clientX: 0, clientY: 0 };
  pane.onpointerdown = (event) => ([dragged, last] = [0, event]);
  // A finger scrolls the pane by itself.
  pane.onpointermove = (event) => {
    const [across, down] = [last.clientX - event.clientX, last.clientY - event.clientY];
    last = event;
    if (event.pointerType !== "mouse" || event.buttons !== 1) return;
    dragged += Math.hypot(across, down);
    pane.scrollBy(across, down);
  };
  pane.onclick = (event) => {
    const node = event.target.closest(".clickable");
    if (node && dragged <= PAN_SLACK_PX) send({ set: { [root.drawing.key]: node.id.replace("node-", "") } });
  };
  pane.onwheel = (event) => {
    if (!root.drawing.is_wide || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    const { left, top } = pane.getBoundingClientRect();
    zoomTree(root, root.scale * ZOOM_STEP ** Math.max(-1, Math.min(1, -event.deltaY / 30)), event.clientX - left, event.clientY - top);
  };
  const zoomer = (label, factor) => element("button", { type: "button", onclick: () => zoomTree(root, root.scale * factor) }, label);
  const hint = element("p", { class: "note" }, "Drag to pan.");
  const zoomers = element("div", { class: "row" }, zoomer("Zoom in", ZOOM_STEP), zoomer("Zoom out", 1 / ZOOM_STEP), zoomer("Fit", 0), hint);
  Object.assign(root, { pane, scale: 1, sizes: new ResizeObserver(() => root.clientWidth !== root.drawnWidth && drawTree(root)) });
  root.append(element("div", { class: "pg-form zoomers" }, zoomers), pane);
  // The boxes were measured in a fallback font if the page's font had not loaded yet.
  document.fonts.load(`700 1em ${getComputedStyle(root).fontFamily}`).then(() => drawTree(root));
}

export function tree(root, drawing) {
  const hasMoved = root.drawing && root.drawing.is_wide !== drawing.is_wide;
  root.drawing = drawing;
  if (!root.pane) buildTreePane(root);
  root.classList.toggle("wide", drawing.is_wide);
  root.pane.setAttribute("aria-label", drawing.summary);
  root.sizes.observe(root);
  drawTree(root);
  if (hasMoved) root.scrollIntoView();
  return () => root.sizes.disconnect();
}
