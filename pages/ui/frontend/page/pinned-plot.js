// On a phone a slider can be far below the plot. While it moves, the plot and its scores float beside it.

import { charts } from "../pictures/chart.js";

const UNDER_TOP_BAR_PX = 40;
// A hand covers what is below its slider, so the plot goes above if this much of the screen is free there.
const MIN_SHARE_ABOVE = 0.4;

/** @type {HTMLElement | undefined} */
let pinnedSlot;

function unpin() {
  pinnedSlot?.classList.remove("pinned");
  pinnedSlot?.removeAttribute("style");
  pinnedSlot = undefined;
}

function pinBeside(/** @type {Element} */ slider) {
  const plot = charts.get("main");
  if (pinnedSlot || !plot || !matchMedia("(max-width: 700px)").matches) return;
  const box = plot.getBoundingClientRect();
  if (box.top >= UNDER_TOP_BAR_PX && box.bottom <= innerHeight) return;
  const slot = (pinnedSlot = plot.closest("[data-slot]"));
  const { top, bottom } = (slider.closest(".field, .pg-player") ?? slider).getBoundingClientRect();
  const scores = slot.querySelector(".pg-headline")?.offsetHeight ?? 0;
  const isAbove = top >= MIN_SHARE_ABOVE * innerHeight;
  const height = Math.min(scores + box.height, isAbove ? top : innerHeight - bottom);
  const lengths = { top: isAbove ? 0 : innerHeight - height, scores, plot: height - scores };
  for (const [name, pixels] of Object.entries(lengths)) slot.style.setProperty(`--pinned-${name}`, `${pixels}px`);
  // Their room is kept, or the slider would jump from under the finger.
  Object.assign(slot.style, { height: `${slot.getBoundingClientRect().height}px`, paddingTop: `${scores + box.height}px` });
  slot.classList.add("pinned");
}

export function watchSliders() {
  /** @type {Element | undefined} */
  let slider;
  addEventListener("input", (/** @type {any} */ { target }) => target.type === "range" && pinBeside((slider = target)));
  // The last fit arrives after the slider is let go, so the plot stays until the user turns to something else.
  for (const name of ["click", "focusin", "touchmove"]) addEventListener(name, ({ target }) => target === slider || unpin());
  for (const name of ["wheel", "pointercancel"]) addEventListener(name, unpin);
}
