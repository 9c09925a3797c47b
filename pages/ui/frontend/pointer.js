// Clicks, brush strokes, dragged handles and zooms on the main plot, in the data's own units.

import { send } from "./outbox.js";

const CLICK_SLACK_PX = 4;
const BRUSH_SPACING_PX = 12;
const BRUSH_SPREAD_PX = 13;
const HANDLE_REACH_PX = 16;

// `pixel` is the size of one pixel along each axis, for the server to find the rows in reach.
function locate(root, clientX, clientY) {
  const box = root.querySelector(".nsewdrag").getBoundingClientRect();
  const [[left, right], [bottom, top]] = [root._fullLayout.xaxis.range, root._fullLayout.yaxis.range];
  const pixel = [(right - left) / box.width, (top - bottom) / box.height];
  const at = [left + (clientX - box.left) * pixel[0], bottom + (box.bottom - clientY) * pixel[1]];
  const inside = clientX >= box.left && clientX <= box.right && clientY >= box.top && clientY <= box.bottom;
  return { at, pixel, inside };
}

// With no more digits than `size` can tell apart.
const rounded = (value, size) => Number(value.toFixed(Math.min(Math.max(Math.ceil(-Math.log10(size)), 0), 100)));

const scatter = () => BRUSH_SPREAD_PX * (Math.random() + Math.random() + Math.random() - 1.5) * 2;

function clicking(root, down) {
  return {
    up(event) {
      if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_SLACK_PX) return;
      send({ action: "probe", ...locate(root, down.clientX, down.clientY) });
    },
  };
}

function brushing(root, down) {
  let last = down;
  const dab = (x, y) => {
    const place = locate(root, x, y);
    if (place.inside) send({ action: root.tool, ...place, live: true });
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

function dragging(root, handles, index) {
  const moveTo = (event, live) => {
    const place = locate(root, event.clientX, event.clientY);
    if (place.inside) handles.places[index] = place.at.map((value, axis) => rounded(value, place.pixel[axis]));
    send({ set: { [handles.key]: handles.places.flat().join(",") }, live });
  };
  return { move: (event) => moveTo(event, true), up: (event) => moveTo(event, false) };
}

function gestureFor(root, down, place) {
  if (root.tool !== "probe") return brushing(root, down);
  const handles = structuredClone(root.figure.layout.meta?.handles ?? { places: [] });
  const gap = ([x, y]) => Math.hypot((x - place.at[0]) / place.pixel[0], (y - place.at[1]) / place.pixel[1]);
  const gaps = handles.places.map(gap);
  const nearest = Math.min(...gaps);
  return nearest < HANDLE_REACH_PX ? dragging(root, handles, gaps.indexOf(nearest)) : clicking(root, down);
}

export function listen(root) {
  root.listening = true;
  root.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || !root.querySelector(".nsewdrag")) return;
    const place = locate(root, down.clientX, down.clientY);
    if (!place.inside) return;
    /** @type {any} */
    const gesture = gestureFor(root, down, place);
    // Plotly covers the page during a drag, so the rest of the gesture is heard on the window.
    const ended = new AbortController();
    const options = { signal: ended.signal, capture: true };
    addEventListener("pointermove", (event) => gesture.move?.(event), options);
    addEventListener("pointerup", (event) => gesture.up(event), options);
    addEventListener("pointercancel", () => send({}), options);
    for (const end of ["pointerup", "pointercancel"]) addEventListener(end, () => ended.abort(), options);
  }, true);
  root.on("plotly_relayout", (change) => {
    if (!Object.keys(change).some((key) => key.includes("axis.range"))) return;
    const { xaxis, yaxis } = root._fullLayout;
    const edges = [xaxis, yaxis].flatMap(({ range: [low, high] }) => [low, high].map((edge) => rounded(edge, (high - low) / 5000)));
    send({ set: { "view.zoom": edges.join(",") } });
  });
}
