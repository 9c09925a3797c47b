// For the browser's Print, copies the scores, the plot and the open panel to a sheet that fits one page.

import { loadPlotly } from "../pictures/chart.js";
import { element } from "../page/dom.js";
import { PICTURES, still } from "./images.js";
import { isShown, settingOf, shownIn } from "./reading.js";

// The room within the margins of both A4 and Letter.
const PAGE = { width: 700, height: 950 };
const PRINTED_PLOT = { width: 700, height: 440 };
const PRINTED_COLUMN_PX = 340;
// A panel that is too long even at the last of these goes on to another page, and is not cut off.
const PRINT_ZOOMS = [1, 0.9, 0.8, 0.72, 0.65, 0.6, 0.55, 0.5];
// Controls that mean nothing on paper, the hints about them, and closed folds.
const UNPRINTED = `button:not(.pg-ranks *), .pg-menu, .pg-player .row, [data-key="own.tool"],
  .st-key-plot .pg-form .note, .row > .note, details:not([open])`;

/** A copy of a node with its pictures redrawn, its controls as words, and nothing that is hidden. */
function printedCopy(Plotly, /** @type {any} */ node) {
  if (node.nodeType === Node.TEXT_NODE || node.matches(".katex, svg")) return node.cloneNode(true);
  if (node.matches(UNPRINTED) || !isShown(node)) return "";
  if (node.matches(".field")) return element("span", { class: "note" }, settingOf(node));
  if (!node.matches(PICTURES) || node.matches(".pg-pictures")) {
    const copy = node.cloneNode();
    copy.append(...[...node.childNodes].map((child) => printedCopy(Plotly, child)));
    return copy;
  }
  const isWide = document.body.dataset.layout !== "workbench" && !node.closest(".pg-card");
  const size = node.dataset.name === "main" || isWide ? PRINTED_PLOT : { width: PRINTED_COLUMN_PX, height: node.clientHeight };
  const picture = still(Plotly, node, size);
  const svg = new DOMParser().parseFromString(picture.svg, "image/svg+xml").documentElement;
  return element("div", { class: "picture", style: `max-width: ${picture.width}px` }, svg);
}

function fitToPage(/** @type {HTMLElement} */ sheet) {
  const scrollers = /** @type {NodeListOf<HTMLElement>} */ (sheet.querySelectorAll(".pg-table, .blanks, .grid, .pg-formula"));
  for (const zoom of PRINT_ZOOMS) {
    Object.assign(sheet.style, { zoom, width: `${PAGE.width / zoom}px` });
    for (const node of scrollers) {
      // What is too wide for its column gets all the columns, and then shrinks.
      Object.assign(node.style, { zoom: 1, columnSpan: "none" });
      if (node.scrollWidth > 1.15 * node.clientWidth) node.style.columnSpan = "all";
      node.style.zoom = `${Math.min(node.clientWidth / node.scrollWidth, 1)}`;
    }
    if (sheet.getBoundingClientRect().height <= PAGE.height) return;
  }
}

function makeSheet(Plotly) {
  document.querySelector(".pg-sheet")?.remove();
  if (document.body.dataset.layout === "one-column") return;
  const copiesIn = (/** @type {string} */ region) => shownIn(document.body, `.st-key-${region} .pg-blocks`).map((node) => printedCopy(Plotly, node));
  const controls = shownIn(document.body, ".st-key-controls .field").map(settingOf);
  const panel = element("div", { class: "panel" }, ...copiesIn("panel"));
  const sheet = element("div", { class: "pg-paper pg-off-screen pg-sheet" }, element("p", { class: "pg-note" }, ...controls), ...copiesIn("plot"), panel);
  fitToPage(document.body.appendChild(sheet));
}

export async function watchPrinting() {
  const Plotly = await loadPlotly();
  addEventListener("beforeprint", () => makeSheet(Plotly));
  addEventListener("afterprint", () => document.querySelector(".pg-sheet")?.remove());
}
