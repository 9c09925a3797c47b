// Shows a tree in the largest of its layouts that fits, and handles the pointer and the keyboard.

import { element } from "../page/dom.js";
import { send } from "../connection/outbox.js";
import { parentPlace, TREE, treeShape } from "./tree-shapes.js";
import { typeSize } from "./type-size.js";

const SMALLEST_TYPE = 11;
const ZOOM_STEP = 1.3;
const MAX_ZOOM = 3;
// A tree is enlarged up to this much, or reduced to the smallest type, to take this share of the window's height.
const ROOMY = { scale: 1.25, share: 0.74 };
const PAN_SLACK_PX = 4;

/** @returns {any} */
const treeOnPage = () => document.querySelector(".pg-treedrawing");

function scaleTree(root, scale) {
  const svg = root.pane.firstChild;
  root.scale = scale;
  Object.assign(svg.style, { width: `${svg.viewBox.baseVal.width * scale}px`, height: `${svg.viewBox.baseVal.height * scale}px` });
}

// Zooms around the middle of the pane.
function zoomTree(root, factor) {
  const { clientWidth, clientHeight, scrollLeft, scrollTop, firstChild } = root.pane;
  const whole = Math.min(1, clientWidth / firstChild.viewBox.baseVal.width, clientHeight / firstChild.viewBox.baseVal.height);
  const growth = Math.min(Math.max(root.scale * factor, whole), MAX_ZOOM) / root.scale;
  scaleTree(root, root.scale * growth);
  root.pane.scrollTo((scrollLeft + clientWidth / 2) * growth - clientWidth / 2, (scrollTop + clientHeight / 2) * growth - clientHeight / 2);
}

function drawTree(root, isResized = false) {
  const { pane, drawing, frame } = root;
  if (!root.isConnected || !root.room) return;
  const smallest = Math.max(typeSize().minFont, SMALLEST_TYPE) / TREE.type;
  const fitted = ({ width }) => root.room / (Math.max(width, 300) + 2 * TREE.margin);
  root.layout = drawing.layouts.find((layout) => fitted(layout) >= smallest) ?? drawing.layouts.at(-1);
  const usual = Math.max(smallest, 1);
  const roomy = Math.min(fitted(root.layout), ROOMY.scale * usual, (ROOMY.share * innerHeight) / root.layout.height);
  const scale = drawing.size === "whole" ? (root.scale ?? usual) : Math.max(roomy, smallest);
  const svg = treeShape(drawing, frame, root.layout, getComputedStyle(root).fontFamily, "var(--st-background-color)");
  const focused = pane.querySelector(":focus")?.dataset.place;
  pane.replaceChildren(svg);
  scaleTree(root, scale);

  const current = nodeAt(pane, focused) ?? nodeAt(pane, frame.lit?.at(-1)) ?? svg.querySelector(".node");
  if (!current) return;
  if (drawing.key) current.setAttribute("tabindex", "0");
  if (focused) current.focus({ preventScroll: true });
  if (scale <= fitted(root.layout) && drawing.size !== "whole") return;
  const [x, y] = root.layout.boxes[current.dataset.place].map((at) => at * scale);
  const [across, down] = [x - pane.scrollLeft, y - pane.scrollTop];
  if (isResized || across < 60 || across > pane.clientWidth - 60) pane.scrollLeft = x - pane.clientWidth / 2;
  if (down < 0 || down > pane.clientHeight - 60) pane.scrollTop = y - pane.clientHeight / 2;
}

const nodeAt = (pane, place) => pane.querySelector(`[data-place="${place}"]`);

// Up goes to the parent, down to the first branch, and left and right along the level.
function neighbour(pane, node, key) {
  const { place } = node.dataset;
  const level = [...pane.querySelectorAll(".node")].filter((other) => other.dataset.place.split("/").length === place.split("/").length);
  const along = (step) => level[level.indexOf(node) + step];
  return { ArrowUp: nodeAt(pane, parentPlace(place)), ArrowDown: nodeAt(pane, `${place}/0`), ArrowLeft: along(-1), ArrowRight: along(1) }[key];
}

function buildTreePane(root) {
  const pane = element("div", { class: "pane" });
  const pick = (node) => node && send({ set: { [root.drawing.key]: node.id.replace("node-", "") } });
  let dragged = 0;
  pane.onpointerdown = () => (dragged = 0);
  // A finger scrolls the pane by itself.
  pane.onpointermove = ({ pointerType, buttons, movementX, movementY }) => {
    if (pointerType !== "mouse" || buttons !== 1) return;
    dragged += Math.hypot(movementX, movementY);
    pane.scrollBy(-movementX, -movementY);
  };
  pane.onclick = (event) => dragged <= PAN_SLACK_PX && pick(event.target.closest('[role="button"]'));
  pane.onkeydown = (event) => {
    const { key, target } = event;
    if (!target.matches(".node") || event.altKey || !/^(Arrow\w+|Enter| )$/.test(key)) return;
    event.preventDefault();
    if (!key.startsWith("Arrow")) return pick(target);
    const next = neighbour(pane, target, key) ?? target;
    target.setAttribute("tabindex", "-1");
    next.setAttribute("tabindex", "0");
    next.focus();
  };
  const zoomer = (label, factor) => element("button", { type: "button", onclick: () => zoomTree(root, factor) }, label);
  const hint = element("p", { class: "note" }, "Drag to pan.");
  const zoomers = element("div", { class: "row" }, zoomer("Zoom in", ZOOM_STEP), zoomer("Zoom out", 1 / ZOOM_STEP), zoomer("Fit", 0), hint);
  root.append(element("div", { class: "pg-form zoomers" }, zoomers), pane);
  const sizes = new ResizeObserver(() => {
    if (root.room === root.clientWidth) return;
    root.room = root.clientWidth;
    requestAnimationFrame(() => drawTree(root, true));
  });
  Object.assign(root, { pane, sizes, room: root.clientWidth });
  // The text was measured in a fallback font if the page's font had not loaded yet.
  if (root.isConnected) document.fonts.load(`700 1em ${getComputedStyle(root).fontFamily}`).then(() => drawTree(root));
}

/** Shows a frame of an animation, or the fitted tree if there is no frame. */
export function showTreeFrame(frame) {
  const root = treeOnPage();
  if (!root?.drawing || root.drawing.key) return;
  root.frame = frame ?? root.drawing.frame;
  drawTree(root);
}

export function tree(root, drawing) {
  if (!root.pane) buildTreePane(root);
  const isResized = root.drawing?.size !== drawing.size;
  if (isResized) root.scale = undefined;
  Object.assign(root, { drawing, frame: drawing.frame });
  root.classList.toggle("wide", drawing.size !== "panel");
  root.classList.toggle("whole", drawing.size === "whole");
  root.pane.setAttribute("role", drawing.key ? "group" : "img");
  root.pane.setAttribute("aria-label", drawing.summary);
  root.sizes.observe(root);
  drawTree(root, isResized);
  return () => root.sizes.disconnect();
}
