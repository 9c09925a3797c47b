// Plays a film on the charts, in the browser alone. Only the frame that it rests on goes to the server.

import { charts, draw, revealPlot } from "./chart.js";
import { element } from "../page/dom.js";
import { markStages } from "./listing.js";
import { isPending, outbox, post } from "../connection/outbox.js";
import { showNetworkFrame } from "./network.js";

const STEP_KEY = "view.step";
const FRAME_MS = 110;
const SHORT_FILM_MS = 5000;
const SLOWEST_FRAME_MS = 700;

function showFrame(frame) {
  markStages(frame?.stages ?? []);
  showNetworkFrame(frame?.network);
  for (const [name, root] of charts) {
    const next = frame?.charts[name] ?? null;
    if (next === root.frame) continue;
    root.frame = next;
    draw(root);
  }
}

// The film leaves a key to any control that needs it.
const OWNERS = {
  arrows: '[type="text"], textarea, .pg-form [type="range"], .pg-table, [role="menu"]',
  space: '[type="text"], [type="checkbox"], textarea, select, summary, a, button:not(.pg-player *), [role="menu"]',
};

export function player(root, { frames, at }) {
  root.at = at;
  if (root.frames === frames && root.stop) return root.follow();
  const last = frames.length - 1;
  const fit = Math.max(frames.findLastIndex((frame) => frame.fitted), 0);
  let timer = 0;
  let isScrubbing = false;
  // It waits on the fit, so that the plot agrees with the controls and the scores.
  let isWaiting = true;
  if (root.stop) root.stop();
  else requestAnimationFrame(revealPlot);

  const caption = element("p", { class: "caption", "aria-live": "polite" });
  const counter = element("span", { class: "counter" });
  const scrubber = element("input", { type: "range", min: 0, max: last, "aria-label": "Frame" });
  const position = () => Number(scrubber.value);
  // The sums below are those of the server's frame.
  const markSums = () => document.body.classList.toggle("pg-other-frame", Boolean(timer) || position() !== root.at);
  const turnTo = (index) => {
    scrubber.value = index;
    const frame = frames[position()];
    isWaiting = false;
    scrubber.style.setProperty("--filled", `${(100 * position()) / Math.max(last, 1)}%`);
    scrubber.setAttribute("aria-valuetext", frame.caption);
    caption.replaceChildren(frame.caption, frame.fitted ? element("b", {}, " This is the fit.") : "");
    counter.textContent = `${position() + 1} / ${frames.length}`;
    // The scores above the plot belong to the fitted model, not to this frame.
    document.body.classList.toggle("pg-in-film", !frame.fitted);
    showFrame(frame);
    markSums();
  };
  const rest = () => {
    isScrubbing = false;
    markSums();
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
    play.textContent = "Pause";
    caption.setAttribute("aria-live", "off");
    const pace = Math.min(Math.max(FRAME_MS, SHORT_FILM_MS / frames.length), SLOWEST_FRAME_MS);
    timer = setInterval(() => (position() < last ? turnTo(position() + 1) : returnToFit()), pace);
    markSums();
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
    if (!keys[event.key] || event.altKey || event.ctrlKey || event.metaKey) return;
    if (event.target.closest(OWNERS[event.key === " " ? "space" : "arrows"])) return;
    event.preventDefault();
    keys[event.key]();
  };
  // The server's plot may be of a newer fit than this film's, so no frame may cover it.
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
  // For the clicker, which takes the film from its first frame. False leaves the key to the lesson.
  root.advance = (by, canGoOn) => {
    const next = isWaiting && by > 0 ? 0 : position() + by;
    if (next < 0 || next > last || (isWaiting && by < 0 && canGoOn)) return false;
    pause();
    go(next);
    return true;
  };
  root.stop = () => {
    pause();
    ended.abort();
    root.frames = null;
    document.body.classList.remove("pg-in-film", "pg-other-frame");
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
  return root.follow();
}
