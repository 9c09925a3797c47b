// Zooms and moves the main plot with two fingers, or with the keys while it has the focus.

import { isPending, send } from "../connection/outbox.js";

/** @typedef {{at: number[], spread: number}} Grasp A place, in shares of the plot's width and height, and the fingers' distance. */

const ZOOM_KEY = "view.zoom";
const ZOOM_HELP = "Press + or − to zoom, the arrow keys to move, and 0 to reset.";
const CENTRE = { at: [0.5, 0.5], spread: 1 };
// Each key acts as two fingers that start at the centre and end like this.
const KEY_GRASPS = {
  "+": { spread: 1.5 },
  "=": { spread: 1.5 },
  "-": { spread: 1 / 1.5 },
  ArrowLeft: { at: [0.7, 0.5] },
  ArrowRight: { at: [0.3, 0.5] },
  ArrowUp: { at: [0.5, 0.3] },
  ArrowDown: { at: [0.5, 0.7] },
};

/** Rounds to the number of decimals that a step of `size` needs. */
export const rounded = (value, size) => Number(value.toFixed(Math.min(Math.max(Math.ceil(-Math.log10(size)), 0), 100)));

export const drawnRanges = (root) => [[...root._fullLayout.xaxis.range], [...root._fullLayout.yaxis.range]];

/** Whether the axes are the features, whose zoom the server keeps. */
export const isPlane = (root) => ["probe", "draw", "erase"].includes(root.tool);

/** Tells the server the two axes' ranges, or null for the whole plot. */
export function sendZoom(root, /** @type {number[][] | null} */ ranges, live = false) {
  root.sentRanges = ranges;
  const edges = ranges?.flatMap(([low, high]) => [low, high].map((edge) => rounded(edge, (high - low) / 5000)));
  send({ set: { [ZOOM_KEY]: edges?.join(",") ?? null }, live });
}

/** The ranges that bring what lay under one grasp under the other. */
function regrasped(root, /** @type {number[][]} */ ranges, /** @type {Grasp} */ from, /** @type {Grasp} */ to) {
  return ranges.map(([low, high], axis) => {
    if (root._fullLayout[`${"xy"[axis]}axis`].fixedrange) return [low, high];
    const span = ((high - low) * from.spread) / to.spread;
    const start = low + from.at[axis] * (high - low) - to.at[axis] * span;
    return [start, start + span];
  });
}

function graspOf(root, [one, other]) {
  const box = root.querySelector(".nsewdrag").getBoundingClientRect();
  const [x, y] = [(one.clientX + other.clientX) / 2, (one.clientY + other.clientY) / 2];
  const spread = Math.max(Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY), 1);
  return { at: [(x - box.left) / box.width, (box.bottom - y) / box.height], spread };
}

/** `showRanges` zooms any plot that is not the plane. */
export function makeZoomable(root, /** @type {(ranges: number[][] | null) => void} */ showRanges) {
  Object.assign(root, { tabIndex: 0, ariaDescription: ZOOM_HELP });
  const zoomTo = (ranges, live = false) => (isPlane(root) ? sendZoom(root, ranges, live) : showRanges(ranges));
  // A quick second press goes on from the first, which may not be drawn yet.
  const current = () => (isPending(ZOOM_KEY) && root.sentRanges) || drawnRanges(root);
  root.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const grasp = KEY_GRASPS[event.key];
    if (!(grasp || event.key === "0") || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    event.stopPropagation();
    zoomTo(grasp ? regrasped(root, current(), CENTRE, { ...CENTRE, ...grasp }) : null);
  };
  /** @type {{start: number[][], from: Grasp, now?: number[][]} | undefined} */
  let pinch;
  const onTouch = (/** @type {any} */ event) => {
    if (event.touches.length !== 2 || ["draw", "erase"].includes(root.tool)) {
      if (pinch?.now) zoomTo(pinch.now);
      pinch = undefined;
      return;
    }
    if (event.cancelable) event.preventDefault();
    const grasp = graspOf(root, event.touches);
    if (pinch) zoomTo((pinch.now = regrasped(root, pinch.start, pinch.from, grasp)), true);
    else pinch = { start: current(), from: grasp };
  };
  for (const name of ["touchstart", "touchmove", "touchend", "touchcancel"]) root.addEventListener(name, onTouch, { passive: false });
}
