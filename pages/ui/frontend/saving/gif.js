// Draws an animation's frames and sends them one at a time to the server, which makes them a GIF.

import { request } from "../controls/actions.js";
import { charts, loadPlotly } from "../pictures/chart.js";
import { element } from "../page/dom.js";
import { still } from "./images.js";
import { showNetworkFrame } from "../pictures/network.js";
import { outbox, post, whenIdle } from "../connection/outbox.js";
import { shownIn } from "./reading.js";
import { CAPTION, captionLines, painted, SLIDE } from "./slides.js";
import { showTreeFrame } from "../pictures/tree.js";

const GIF_NAME = "animation.gif";
// The server takes only frames of 1280 × 720.
const GIF_SCALE = 4 / 3;
const PLOT_SHARE = 0.56;
const MAX_INSETS = 2;
// A tree or a network gets this many times the height of a chart, as its text shrinks with it.
const DRAWING_SHARE = 2.5;
// A GIF can't be paused, so it leaves more time for each caption than the player does.
const GIF_PACE = { slower: 2, restMs: 2000 };

/** The plot and the panel's first moving pictures, each with its box on the slide. */
function gifLayout(frames, /** @type {string[]} */ captions) {
  const lines = Math.max(...captions.map((caption) => captionLines(caption).length));
  const height = SLIDE.height - lines * CAPTION.line - 2 * CAPTION.margin;
  const pictures = shownIn(document.querySelector(".st-key-panel"), ".pg-chart, .pg-treedrawing, .pg-networkdrawing");
  const insets = pictures.filter((root) => !root.figure || root.dataset.name in frames[0].charts).slice(0, MAX_INSETS);
  const x = Math.round(PLOT_SHARE * SLIDE.width);
  const shareOf = (root) => (root.figure ? 1 : DRAWING_SHARE);
  const heightOf = (roots) => roots.reduce((sum, root) => sum + shareOf(root), 0);
  const unit = Math.floor((height - CAPTION.margin) / heightOf(insets));
  const boxes = insets.map((root, at) => ({
    root,
    box: { x, y: CAPTION.margin + unit * heightOf(insets.slice(0, at)), width: SLIDE.width - x - CAPTION.margin, height: unit * shareOf(root) },
  }));
  return [{ root: charts.get("main"), box: { width: insets.length ? x : SLIDE.width, height } }, ...boxes];
}

/** Sends each frame, and returns whether all were sent. */
async function sendFrames(player, /** @type {string} */ title, /** @type {HTMLProgressElement} */ bar, /** @type {() => boolean} */ isWanted) {
  const [Plotly, { frames }] = [await loadPlotly(), player];
  const captions = frames.map(({ caption }) => `${title}. ${caption}`);
  const layout = gifLayout(frames, captions);
  for (const [index, frame] of frames.entries()) {
    showTreeFrame(frame.tree);
    showNetworkFrame(frame.network);
    const placed = layout.map(({ root, box }) => ({ box, picture: still(Plotly, root, { width: box.width, height: box.height }, [], frame.charts[root.dataset.name]) }));
    const png = (await painted(SLIDE, GIF_SCALE, placed, captions[index])).toDataURL().split(",")[1];
    await whenIdle();
    if (!isWanted()) return false;
    const milliseconds = index === frames.length - 1 ? GIF_PACE.restMs : Math.round(GIF_PACE.slower * player.pace);
    post({ action: "add-gif-frame", index, count: frames.length, png, milliseconds });
    bar.value = (index + 1) / frames.length;
  }
  return true;
}

export async function saveGif(player, /** @type {string} */ title) {
  if (document.querySelector(".pg-gif")) return;
  player.hold();
  const bar = element("progress", { value: 0, "aria-label": "Progress" });
  const status = element("p", { role: "status" }, "Drawing the GIF's frames…");
  const stop = element("button", { type: "button", onclick: () => dialog.close() }, "Stop");
  const paper = getComputedStyle(player).getPropertyValue("--st-background-color");
  const style = `--st-background-color: ${paper}; color: ${getComputedStyle(player).color}`;
  const dialog = element("dialog", { class: "pg-gif pg-form", "aria-label": "GIF", style }, status, bar, stop);
  const { frames } = player;
  const hasChanged = () => player.frames !== frames;
  const dropFrames = () => post({ action: "drop-gif-frames" });
  dialog.onkeydown = (/** @type {Event} */ event) => event.stopPropagation();
  dialog.onclose = () => {
    dialog.remove();
    // This also stops the server if it has begun to join them.
    outbox.events = outbox.events.filter(({ name }) => name !== GIF_NAME);
    dropFrames();
  };
  document.body.appendChild(dialog).showModal();
  try {
    if (!(await sendFrames(player, title, bar, () => dialog.open && !hasChanged()))) return;
    bar.removeAttribute("value");
    status.textContent = "Joining the frames…";
    request({ action: "download", name: GIF_NAME }, () => whenIdle().then(dropFrames));
    await whenIdle();
    // No further event is sent here, as it would clear a refusal from the page.
    dialog.onclose = () => dialog.remove();
    dialog.close();
  } finally {
    if (player.frames) player.follow();
    status.textContent = hasChanged() ? "The animation changed, so no GIF was made." : "The GIF could not be made.";
    stop.textContent = "Close";
    bar.remove();
  }
}
