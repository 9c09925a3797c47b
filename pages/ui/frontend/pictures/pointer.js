// Turns clicks, brush strokes, drags and zooms on a chart into events, in the data's units.

import { send } from "../connection/outbox.js";
import { drawnRanges, isPlane, rounded, sendZoom } from "./zoom.js";

// Plotly uses the same distance for a zoom. With less, an unsteady click on a point would move its row.
const CLICK_SLACK_PX = 8;
const BRUSH_SPACING_PX = 12;
const BRUSH_SPREAD_PX = 13;
const HANDLE_REACH_PX = 16;
const LINE_REACH_PX = 6;
const FINGER_PX = 10;
const REST_MS = 300;

// `pixel` is the size of one pixel along each axis, so that the server can find the nearby rows.
function locate(root, clientX, clientY) {
  const box = root.querySelector(".nsewdrag").getBoundingClientRect();
  const [[left, right], [bottom, top]] = drawnRanges(root);
  const pixel = [(right - left) / box.width, (top - bottom) / box.height];
  const at = [left + (clientX - box.left) * pixel[0], bottom + (box.bottom - clientY) * pixel[1]];
  const inside = clientX >= box.left && clientX <= box.right && clientY >= box.top && clientY <= box.bottom;
  return { at, pixel, inside };
}

const scatter = () => BRUSH_SPREAD_PX * (Math.random() + Math.random() + Math.random() - 1.5) * 2;

const hasMoved = (down, event) => Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_SLACK_PX;

function clicking(root, down) {
  return {
    up(event) {
      const message = root.tool ? { action: "probe" } : root.figure.layout.meta?.click;
      if (message && !hasMoved(down, event)) send({ ...message, ...locate(root, down.clientX, down.clientY) });
    },
  };
}

function brushing(root, down) {
  let last = down;
  const label = /** @type {HTMLInputElement | null} */ (document.querySelector('[data-key="own.brush"] :checked'))?.value;
  const dab = (x, y) => {
    const place = locate(root, x, y);
    if (place.inside) send({ action: root.tool, ...place, label, live: true });
  };
  dab(down.clientX, down.clientY);
  return {
    move(event) {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      const dabs = Math.floor(Math.hypot(dx, dy) / BRUSH_SPACING_PX);
      const stray = root.tool === "draw" ? scatter : () => 0;
      for (let step = 1; step <= dabs; step++) {
        dab(last.clientX + (dx * step) / dabs + stray(), last.clientY + (dy * step) / dabs + stray());
      }
      if (dabs) last = event;
    },
    up: () => send({}),
  };
}

const pixelsBetween = (a, b, pixel) => Math.hypot((a[0] - b[0]) / pixel[0], (a[1] - b[1]) / pixel[1]);

function pixelsFromLine([a, b], { at, pixel }) {
  const area = (b[0] - a[0]) * (at[1] - a[1]) - (b[1] - a[1]) * (at[0] - a[0]);
  return Math.abs(area / (pixel[0] * pixel[1])) / pixelsBetween(a, b, pixel);
}

// The handle or line at that place, if any. Its `message(by)` is the event for a move by that offset.
function handleAt(root, place) {
  const handles = root.figure.layout.meta?.handles;
  if (!handles) return;
  const distances = handles.places.map((at) => pixelsBetween(at, place.at, place.pixel));
  const index = distances.indexOf(Math.min(...distances));
  const isWhole = distances[index] >= HANDLE_REACH_PX;
  if (isWhole && !(handles.line && pixelsFromLine(handles.line, place) < LINE_REACH_PX)) return;
  const places = (by) => handles.places.map(([x, y], at) => (isWhole || at === index ? [x + by[0], y + by[1]] : [x, y]));
  return { isHandle: !isWhole, message: (by) => ({ ...handles.event, index, places: places(by) }) };
}

// The nearest row whose marker is within `place.slack` pixels, if any.
function rowAt(root, place, isWanted = (_number) => true) {
  // An animation's frame may show the rows elsewhere, or not at all.
  if (root.frame?.replaces.includes("points")) return;
  let nearest = { distance: Number.POSITIVE_INFINITY, row: 0, at: [0, 0] };
  for (const { meta, x, y, customdata, marker } of root.figure.data) {
    if (meta !== "points" || !customdata) continue;
    for (const [index, [number]] of customdata.entries()) {
      if (x[index] === null || y[index] === null || !isWanted(number)) continue;
      const at = [x[index], y[index]];
      const distance = pixelsBetween(at, place.at, place.pixel);
      if (distance <= (marker.size[index] ?? marker.size) / 2 + place.slack && distance < nearest.distance) nearest = { distance, row: number - 1, at };
    }
  }
  return Number.isFinite(nearest.distance) ? nearest : undefined;
}

function pointAt(root, place) {
  const found = root.figure.layout.meta?.movable && rowAt(root, place);
  if (!found) return;
  const { row, at } = found;
  return { isHandle: false, message: (by) => ({ action: "move-point", key: "point", row, at: [at[0] + by[0], at[1] + by[1]] }) };
}

// Handles lie over the points, and the points over a line.
function gripAt(root, event) {
  const place = { ...locate(root, event.clientX, event.clientY), slack: event.pointerType === "touch" ? FINGER_PX : 0 };
  if (root.tool !== "probe" || !place.inside) return;
  const handle = handleAt(root, place);
  return handle?.isHandle ? handle : (pointAt(root, place) ?? handle);
}

// A press is a click until it moves. Except on a handle, a finger must pause first, so that a swipe still scrolls.
function dragging(root, down, grip) {
  const { pixel } = locate(root, down.clientX, down.clientY);
  const box = root.querySelector(".nsewdrag").getBoundingClientRect();
  const within = (value, low, high) => Math.min(Math.max(value, low), high);
  const mustRest = down.pointerType === "touch" && !grip.isHandle;
  let stage = "pressed";
  const moveTo = ({ clientX, clientY }, live) => {
    const by = [within(clientX, box.left, box.right) - down.clientX, down.clientY - within(clientY, box.top, box.bottom)];
    send({ ...grip.message([by[0] * pixel[0], by[1] * pixel[1]]), pixel, live });
  };
  return {
    holds: (event) => stage !== "scrolling" && (!mustRest || event.timeStamp - down.timeStamp > REST_MS),
    move(event) {
      if (stage === "pressed" && hasMoved(down, event)) stage = this.holds(event) ? "moving" : "scrolling";
      if (stage !== "moving") return;
      root.dataset.grip = "held";
      moveTo(event, true);
    },
    up: (event) => (stage === "moving" ? moveTo(event, false) : clicking(root, down).up(event)),
  };
}

// On a dendrogram, a click near a merge picks it. Any other gesture moves the cut.
function cutting(root, down) {
  const place = locate(root, down.clientX, down.clientY);
  const { cut, picks } = root.figure.layout.meta;
  const distances = picks.places.map((at) => pixelsBetween(at, place.at, place.pixel));
  const nearest = Math.min(...distances);
  let isDrag = false;
  const moveTo = (event, live) => {
    if (!cut) return;
    const { at, pixel } = locate(root, event.clientX, event.clientY);
    const height = Math.min(Math.max(at[1], 0), root._fullLayout.yaxis.range[1]);
    send({ set: { ...cut.with, [cut.key]: `${rounded(height, pixel[1])}` }, live });
  };
  return {
    move(event) {
      isDrag ||= hasMoved(down, event);
      if (isDrag) moveTo(event, true);
    },
    up(event) {
      if (isDrag || nearest > HANDLE_REACH_PX) moveTo(event, false);
      else send({ set: { [picks.key]: `${picks.values[distances.indexOf(nearest)]}` } });
    },
  };
}

function pickingRow(root, down) {
  return {
    up(event) {
      const place = { ...locate(root, down.clientX, down.clientY), slack: FINGER_PX };
      // In a crowd, the row that the hover label names need not be the nearest.
      const found = rowAt(root, place, (number) => number === root.hovered) ?? rowAt(root, place);
      if (found && !hasMoved(down, event)) send({ action: "probe-row", row: found.row });
    },
  };
}

function gestureFor(root, down) {
  if (root.tool === "row") return pickingRow(root, down);
  if (root.tool === "cut") return cutting(root, down);
  if (["draw", "erase"].includes(root.tool)) return brushing(root, down);
  const grip = gripAt(root, down);
  if (!grip) return clicking(root, down);
  // With no mousedown to follow, Plotly starts no zoom.
  down.preventDefault();
  return dragging(root, down, grip);
}

export function listen(root) {
  root.listening = true;
  /** @type {any} */
  let gesture;
  root.addEventListener("pointerdown", (down) => {
    // A second finger makes it a pinch, which neither clicks nor moves a point.
    if (gesture && !down.isPrimary && !["draw", "erase", "cut"].includes(root.tool)) gesture = { up() {} };
    if (down.button !== 0 || !down.isPrimary || !root.querySelector(".nsewdrag")) return;
    if (!locate(root, down.clientX, down.clientY).inside) return;
    gesture = gestureFor(root, down);
    // Plotly covers the page during a drag, so the rest of the gesture is handled on the window.
    const ended = new AbortController();
    const options = { signal: ended.signal, capture: true };
    const finish = () => {
      ended.abort();
      gesture = undefined;
      // Plotly did not see the drag, so its hover label is stale until the pointer moves again.
      if (root.dataset.grip === "held") root.dataset.grip = "let-go";
    };
    addEventListener("pointermove", (event) => event.isPrimary && gesture.move?.(event), options);
    addEventListener("pointerup", (event) => gesture.up(event), options);
    addEventListener("pointercancel", () => send({}), options);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, finish, options);
  }, true);
  if (!root.tool) return;
  root.addEventListener("touchmove", (event) => event.cancelable && gesture?.holds?.(event) && event.preventDefault(), { passive: false });
  root.addEventListener("pointermove", (event) => {
    if (!gesture && root.querySelector(".nsewdrag")) root.dataset.grip = gripAt(root, event) ? "near" : "";
  });
  root.on("plotly_hover", ({ points }) => {
    root.hovered = matchMedia("(pointer: coarse)").matches ? undefined : points[0].customdata?.[0];
  });
  root.on("plotly_relayout", (change) => {
    if (isPlane(root) && Object.keys(change).some((key) => key.includes("axis.range"))) sendZoom(root, drawnRanges(root));
  });
}
