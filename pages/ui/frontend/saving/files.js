// What can be saved from the plot and the open panel. It is found on the screen by its kind, so no panel lists it.

import { charts, loadPlotly } from "../pictures/chart.js";
import { download } from "../page/dom.js";
import { saveGif } from "./gif.js";
import { PICTURES, still } from "./images.js";
import { asLatex } from "./latex.js";
import { asCsv, asPlainText, partsOf, shownIn, wordsOf } from "./reading.js";
import { painted, SLIDE } from "./slides.js";

/** @typedef {{name: string, ways: Record<string, () => any>}} Offer A line of the menu, with an action for each button. */

const PNG_SIDE = { usual: 1920, longest: 8000 };
const PICTURE_NAMES = { main: "Plot", dendrogram: "Dendrogram", treedrawing: "Tree", networkdrawing: "Network" };
const TABLE_NAMES = { ".matrix": "Confusion matrix", ".pg-preview": "The rows shown" };

const fileName = (/** @type {string} */ name) => name.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.slice(0, 6).join("-") ?? "table";

const fromPlotText = (/** @type {string} */ text) => new DOMParser().parseFromString(text.replaceAll("<br>", " "), "text/html").body.textContent;

function pictureName(root) {
  const known = PICTURE_NAMES[root.dataset.name ?? root.block];
  if (known || !root.figure) return known ?? "Pictures";
  const { title, xaxis, yaxis } = root.figure.layout;
  const axes = [yaxis, xaxis].map((axis) => axis?.title?.text).filter(Boolean).join(" against ");
  return root.closest(".pg-card") || !(title || axes) ? root.ariaLabel : fromPlotText(title?.text ?? axes);
}

/** The lines that say which model a saved chart is of, and which frame of an animation. */
function pictureTitle(root, /** @type {string} */ model) {
  if (root.figure && root.frame) return [model, document.querySelector(".pg-player .caption").textContent];
  if (root.dataset.name === "main") return [model];
  return root.dataset.name?.startsWith("compared-") ? [root.ariaLabel] : [];
}

/** @returns {Offer} */
function pictureOffer(root, /** @type {string} */ model) {
  const name = pictureName(root);
  // A chart with many bars keeps the height that its labels need.
  const size = { width: SLIDE.width, height: Math.max(SLIDE.height, root.height ?? 0) };
  const picture = async () => still(await loadPlotly(), root, size, pictureTitle(root, model));
  const PNG = async () => {
    const box = await picture();
    const scale = Math.min(Math.max(PNG_SIDE.usual / box.width, 2), PNG_SIDE.longest / Math.max(box.width, box.height));
    (await painted(box, scale, [{ picture: box, box }])).toBlob((blob) => download(`${fileName(name)}.png`, blob));
  };
  return { name, ways: { PNG, SVG: async () => download(`${fileName(name)}.svg`, (await picture()).svg) } };
}

/** A table is named by its kind, by the title before it, or else by its columns. */
function tableOffer(/** @type {HTMLTableElement} */ table, /** @type {Element | undefined} */ before) {
  const columns = `Table: ${[...table.rows[0].cells].map(wordsOf).filter(Boolean).join(", ")}`;
  const kind = Object.keys(TABLE_NAMES).find((selector) => table.closest(selector));
  const name = TABLE_NAMES[kind] ?? (before?.matches(".pg-title") ? wordsOf(before) : columns);
  const line = table.closest(".pg-part") ? `Part of “${name}”` : name;
  return { name: line, ways: { CSV: () => download(`${fileName(line)}.csv`, asCsv(table)) } };
}

function textOffer(/** @type {Element} */ panel) {
  const part = panel.querySelector(".pg-training-steps") ?? panel;
  const name = shownIn(part, ".pg-sum, .pg-formula").length ? "Calculation" : "Words and tables";
  const LaTeX = () => download(`${fileName(name)}.tex`, asLatex(partsOf(part)));
  const Text = () => download(`${fileName(name)}.txt`, asPlainText(partsOf(part)));
  return partsOf(part).length ? { name, ways: { LaTeX, Text } } : undefined;
}

/** @returns {Offer[]} */
export function offers(/** @type {string} */ model) {
  const panel = document.querySelector(".st-key-panel");
  const [plot, player] = [charts.get("main"), panel.querySelector(".pg-player")];
  const items = shownIn(panel, `${PICTURES}, .pg-title, table:has(tr):not(.pg-rest *), button[data-file$=".csv"]`).map((node, at, all) => {
    if (node.matches(PICTURES)) return pictureOffer(node, model);
    if (node.matches("table")) return tableOffer(node, all[at - 1]);
    // The server writes these, which have more than the screen shows.
    return node.matches("button") && { name: node.textContent.replace(/ as CSV$/, ""), ways: { CSV: () => node.click() } };
  });
  const animation = plot && player && { name: "Animation", ways: { GIF: () => saveGif(player, model) } };
  return [plot && pictureOffer(plot, model), animation, textOffer(panel), ...items].filter(Boolean);
}
