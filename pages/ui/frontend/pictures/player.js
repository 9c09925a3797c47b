// Plays an animation on the charts without the server, which is told only the frame where it stops.

import { charts, draw, revealPlot } from "./chart.js";
import { element } from "../page/dom.js";
import { isPending, outbox, post } from "../connection/outbox.js";
import { showNetworkFrame } from "./network.js";
import { showTreeFrame } from "./tree.js";

const STEP_KEY = "view.step";
const FRAME_MS = 110;
const SHORT_ANIMATION_MS = 5000;
const SLOWEST_FRAME_MS = 700;
// In a lesson, a clicker plays a longer animation instead of stepping through it.
const MAX_CLICKED_FRAMES = 8;

/** Marks the lines of code that a frame runs, and scrolls them into view. */
function markStages(/** @type {string[]} */ stages) {
  const box = document.querySelector(".pg-code");
  if (!box) return;
  const before = box.querySelector(".running");
  const lines = [...box.querySelectorAll("code")];
  for (const line of lines) line.classList.toggle("running", stages.includes(line.dataset.stage ?? ""));
  const running = lines.filter((line) => line.matches(".running"));
  const isSeen = (/** @type {HTMLElement} */ line) =>
    line.offsetTop >= box.scrollTop && line.offsetTop + line.offsetHeight <= box.scrollTop + box.clientHeight;
  // An animation opens on its last frame, but the code is read from the top.
  const hasMoved = before && running.length && before !== running[0];
  if (hasMoved && !running.every(isSeen)) box.scrollTop = running[0].offsetTop - 40;
}

function showFrame(frame) {
  markStages(frame?.stages ?? []);
  showNetworkFrame(frame?.network);
  showTreeFrame(frame?.tree);
  for (const [name, root] of charts) {
    const next = frame?.charts[name] ?? null;
    if (next === root.frame) continue;
    root.frame = next;
    draw(root);
  }
}

// The player ignores these keys when the focus is in a control that uses them.
const OWNERS = {
  arrows: '[type="text"], [type="search"], textarea, .pg-form [type="range"], .pg-table, [role="menu"]',
  space: '[type="text"], [type="search"], [type="checkbox"], textarea, select, summary, a, button:not(.pg-player *), [role="menu"]',
};

/** Only a Play button, until the server has made the frames. They play as soon as they arrive. */
function unplayed(root, request) {
  const ask = () => {
    root.playsOnArrival = true;
    post({ page: outbox.page, ...request });
  };
  root.stop?.();
  root.advance = (by) => {
    if (by > 0) ask();
    return by > 0;
  };
  root.replaceChildren(element("div", { class: "row" }, element("button", { type: "button", class: "primary", onclick: ask }, "Play")));
}

export function player(root, { frames, at, request }) {
  if (request) return unplayed(root, request);
  root.at = at;
  if (root.frames === frames && root.stop) return root.follow();
  const last = frames.length - 1;
  const fit = Math.max(frames.findLastIndex((frame) => frame.fitted), 0);
  root.pace = Math.min(Math.max(FRAME_MS, SHORT_ANIMATION_MS / frames.length), SLOWEST_FRAME_MS);
  let timer = 0;
  let isScrubbing = false;
  let hasPlayed = false;
  // The player starts on the fitted model's frame, so that the plot agrees with the controls and the scores.
  let isWaiting = true;
  if (root.stop) root.stop();
  else requestAnimationFrame(revealPlot);

  const caption = element("p", { class: "caption", "aria-live": "polite" });
  const counter = element("span", { class: "counter" });
  const scrubber = element("input", { type: "range", min: 0, max: last, "aria-label": "Frame" });
  const position = () => Number(scrubber.value);
  // The calculation below is for the frame that the server knows, so it is hidden on any other.
  const markOtherFrame = () => document.body.classList.toggle("pg-other-frame", Boolean(timer) || position() !== root.at);
  const turnTo = (index) => {
    scrubber.value = index;
    const frame = frames[position()];
    isWaiting = false;
    scrubber.style.setProperty("--filled", `${(100 * position()) / Math.max(last, 1)}%`);
    scrubber.setAttribute("aria-valuetext", frame.caption);
    caption.replaceChildren(frame.caption, frame.fitted ? element("b", {}, " This is the fit.") : "");
    counter.textContent = `${position() + 1} / ${frames.length}`;
    // The scores above the plot belong to the fitted model, not to this frame.
    document.body.classList.toggle("pg-animating", !frame.fitted);
    showFrame(frame);
    markOtherFrame();
  };
  const rest = () => {
    isScrubbing = false;
    markOtherFrame();
    if (position() === root.at && !isPending(STEP_KEY)) return;
    post({ page: outbox.page, set: { [STEP_KEY]: position() === fit ? null : frames[position()].step } });
  };
  const go = (index) => {
    turnTo(index);
    rest();
  };
  const pause = () => {
    clearInterval(timer);
    timer = 0;
    play.textContent = "Play";
    caption.setAttribute("aria-live", "polite");
  };
  const returnToFit = () => {
    pause();
    go(fit);
    isWaiting = true;
  };
  const start = () => {
    if (isWaiting || position() === last) turnTo(0);
    hasPlayed = true;
    play.textContent = "Pause";
    caption.setAttribute("aria-live", "off");
    timer = setInterval(() => (position() < last ? turnTo(position() + 1) : returnToFit()), root.pace);
    markOtherFrame();
  };
  const step = (by) => () => {
    pause();
    go(position() + by);
  };
  const play = element("button", { type: "button", class: "primary", onclick: () => (timer ? step(0)() : start()) }, "Play");
  const back = element("button", { type: "button", "aria-label": "Step back", onclick: step(-1) }, "‹");
  const forward = element("button", { type: "button", "aria-label": "Step forward", onclick: step(1) }, "›");
  const mark = element("button", { type: "button", class: "fit", "aria-label": "Back to the fit", onclick: returnToFit }, "fit");
  mark.style.setProperty("--at", fit / Math.max(last, 1));
  scrubber.oninput = () => {
    pause();
    isScrubbing = true;
    turnTo(position());
  };
  // A drag that ends where it began makes no change.
  scrubber.onchange = scrubber.onpointerup = () => isScrubbing && rest();

  const ended = new AbortController();
  const keys = { ArrowLeft: step(-1), ArrowRight: step(1), " ": () => play.click() };
  const onKey = (event) => {
    if (!keys[event.key] || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target.closest(OWNERS[event.key === " " ? "space" : "arrows"])) return;
    event.preventDefault();
    keys[event.key]();
  };
  // A new plot may show a newer fit than this animation does, so no frame may cover it.
  const onNewPlot = () => {
    pause();
    turnTo(fit);
    isWaiting = true;
    showFrame({ ...frames[fit], charts: { ...frames[fit].charts, main: null } });
  };
  addEventListener("keydown", onKey, { signal: ended.signal });
  addEventListener("pg-new-plot", onNewPlot, { signal: ended.signal });

  const track = element("div", { class: "track" }, scrubber, mark);
  root.replaceChildren(element("div", { class: "row" }, play, back, forward, track, counter), caption);
  // Steps for a presenter's clicker, from the first frame. Returns false if the lesson should step instead.
  root.advance = (by, canGoOn) => {
    if (frames.length > MAX_CLICKED_FRAMES && document.querySelector(".pg-lesson")) {
      const plays = by > 0 && !hasPlayed;
      if (plays) start();
      else if (timer) returnToFit();
      return plays;
    }
    const next = isWaiting && by > 0 ? 0 : position() + by;
    if (next < 0 || next > last || (isWaiting && by < 0 && canGoOn)) return false;
    pause();
    go(next);
    return true;
  };
  root.hold = () => timer && step(0)();
  root.stop = () => {
    pause();
    ended.abort();
    root.frames = null;
    document.body.classList.remove("pg-animating", "pg-other-frame");
    showFrame(null);
  };
  // A link, or Back, may name another frame. The user's own newer moves come first.
  const catchUp = () => {
    const isAhead = timer || isScrubbing || outbox.events.some((event) => event.number > outbox.lastHeard && event.set && STEP_KEY in event.set);
    const index = isAhead ? position() : root.at;
    const waits = index === fit && (isWaiting || index !== position());
    turnTo(index);
    isWaiting = waits;
  };
  root.frames = frames;
  root.follow = () => {
    catchUp();
    // The charts that follow it in the region are not there yet.
    queueMicrotask(() => root.frames === frames && catchUp());
    return root.stop;
  };
  scrubber.value = at;
  root.follow();
  if (root.playsOnArrival) start();
  root.playsOnArrival = false;
  return root.stop;
}
