// The progress bar, with its Stop button. It floats where the awaited result will appear.

import { element } from "./dom.js";
import { outbox, post } from "../connection/outbox.js";

/** @typedef {{label: string, percent?: number, work?: string, slot?: string, isStopped?: boolean}} Bar */

// The server reports after half a second, unless it is in a stage that can't report.
const UNREPORTED_MS = 800;
const CLEAR_OF_TOP_PX = 64;

const barLabel = element("span", { id: "pg-progress-label", role: "status" });
const barMeter = element("progress", { max: 100, "aria-labelledby": barLabel.id });
const barButton = element("button", { type: "button" });
const barBox = element("div", { class: "pg-progress", hidden: "" }, barLabel, barMeter, barButton);
let barSlot = "";
let unreported = 0;

/** Puts the bar under the panel's last block, or else at the top of the plot, and always in view. */
function placeBar() {
  if (barBox.hidden) return;
  const region = document.querySelector(`[data-slot="${barSlot}"]`)?.getBoundingClientRect();
  const [centre, top] = region?.width ? [region.left + region.width / 2, barSlot === "panel" ? region.bottom + 8 : region.top] : [innerWidth / 2, 0];
  const within = (/** @type {number} */ value, /** @type {number} */ low, /** @type {number} */ high) => `${Math.max(Math.min(value, high), low)}px`;
  barBox.style.left = within(centre - barBox.offsetWidth / 2, 8, innerWidth - barBox.offsetWidth - 8);
  barBox.style.top = within(top, CLEAR_OF_TOP_PX, innerHeight - barBox.offsetHeight - 8);
}

export function showProgress(/** @type {Bar | null} */ bar) {
  clearTimeout(unreported);
  outbox.isWorking = bar?.percent !== undefined;
  barBox.hidden = !bar;
  if (!bar) return;
  if (!barBox.isConnected) {
    document.body.append(barBox);
    addEventListener("scroll", placeBar, true);
  }
  if (barLabel.textContent !== bar.label) barLabel.textContent = bar.label;
  if (bar.percent) barMeter.value = bar.percent;
  else barMeter.removeAttribute("value");
  barMeter.hidden = Boolean(bar.isStopped);
  barButton.hidden = !bar.work && !bar.isStopped;
  barButton.textContent = bar.isStopped ? "Continue" : "Stop";
  barButton.onclick = () => post(bar.isStopped ? { action: "continue" } : { action: "stop-work", work: bar.work });
  barSlot = bar.slot ?? "";
  placeBar();
}

/** A request has been sent. */
export function expectProgress() {
  clearTimeout(unreported);
  if (barBox.hidden) unreported = setTimeout(() => showProgress({ label: "Working" }), UNREPORTED_MS);
}
