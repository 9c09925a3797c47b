// Plays a film on the charts, in the browser alone.

import { charts, draw, revealPlot } from "./chart.js";
import { element } from "./dom.js";
import { markStages } from "./listing.js";

const FRAME_MS = 110;
const SHORT_FILM_MS = 5000;
const SLOWEST_FRAME_MS = 700;

function showFrame(frame) {
  markStages(frame?.stages ?? []);
  for (const [name, root] of charts) {
    const next = frame?.charts[name] ?? null;
    if (next === root.frame) continue;
    root.frame = next;
    draw(root);
  }
}

export function player(root, { frames }) {
  const last = frames.length - 1;
  let timer = 0;
  if (root.stop) root.stop();
  else requestAnimationFrame(revealPlot);

  const caption = element("p", { class: "caption", "aria-live": "polite" });
  const counter = element("span", { class: "counter" });
  const scrubber = element("input", { type: "range", min: 0, max: last, "aria-label": "Frame" });
  const position = () => Number(scrubber.value);
  const go = (index) => {
    scrubber.value = index;
    scrubber.style.setProperty("--filled", `${(100 * position()) / Math.max(last, 1)}%`);
    scrubber.setAttribute("aria-valuetext", frames[position()].caption);
    caption.textContent = frames[position()].caption;
    counter.textContent = `${position() + 1} / ${frames.length}`;
    // The scores above the plot belong to the fitted model, not to this frame.
    document.body.classList.toggle("pg-in-film", !frames[position()].fitted);
    showFrame(frames[position()]);
  };
  const pause = () => {
    clearInterval(timer);
    timer = 0;
    play.textContent = "Play";
    caption.setAttribute("aria-live", "polite");
  };
  const start = () => {
    if (position() === last) go(0);
    play.textContent = "Pause";
    caption.setAttribute("aria-live", "off");
    const pace = Math.min(Math.max(FRAME_MS, SHORT_FILM_MS / frames.length), SLOWEST_FRAME_MS);
    timer = setInterval(() => (position() < last ? go(position() + 1) : pause()), pace);
  };
  const step = (by) => () => {
    pause();
    go(position() + by);
  };
  const play = element("button", { type: "button", class: "primary", onclick: () => (timer ? pause() : start()) }, "Play");
  const back = element("button", { type: "button", "aria-label": "Step back", onclick: step(-1) }, "‹");
  const forward = element("button", { type: "button", "aria-label": "Step forward", onclick: step(1) }, "›");
  scrubber.oninput = step(0);
  scrubber.onkeydown = (event) => {
    if (event.key !== " ") return;
    event.preventDefault();
    play.click();
  };

  root.replaceChildren(element("div", { class: "row" }, play, back, forward, scrubber, counter), caption);
  root.stop = () => {
    pause();
    document.body.classList.remove("pg-in-film");
    showFrame(null);
  };
  go(Math.max(frames.findLastIndex((frame) => frame.fitted), 0));
  // The charts that follow it in the region are not there yet.
  queueMicrotask(() => go(position()));
  return root.stop;
}
