// Reads a panel's words, formulas and tables off the screen, so that a file holds only what is shown.

import { settings } from "../page/dom.js";

/** @typedef {string | {latex: string}} Run */
/** @typedef {{isTitle?: boolean, runs?: Run[], latex?: string, rows?: string[][], code?: string[]}} Part */

const PARTS = `.pg-title, .pg-text, .pg-note, .pg-notice, .pg-sum, .pg-formula, .pg-code figure, table:not(.pg-rest *),
  .pg-ranks button, .pg-ranking, .field:not(.bare, [data-key="panel"])`;
const NUMBER = /^[−-]?(\d{1,3}(,\d{3})+|\d+)(\.\d+)?(e[−-]?\d+)?%?$/;
// Excel needs this mark to take a file for UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

export const isShown = (/** @type {Element} */ node) => node.checkVisibility({ visibilityProperty: true });

/** @returns {any[]} */
export const shownIn = (/** @type {Element} */ parent, /** @type {string} */ selector) => [...parent.querySelectorAll(selector)].filter(isShown);

/** @returns {Run[]} */
function runsOf(/** @type {any} */ node) {
  if (node.nodeType === Node.TEXT_NODE) return [node.data.replace(/[\s\p{Cc}]/gu, " ")];
  if (node.matches('.pg-mark, [aria-hidden="true"]')) return [];
  if (node.matches(".pg-maths")) return [{ latex: node.dataset.latex }];
  if (node.matches(".pg-effect")) return [node.title];
  if (node.matches("input")) return [node.type === "checkbox" ? (node.checked ? "yes" : "no") : node.value];
  const runs = [...node.childNodes].flatMap(runsOf);
  if (node.matches("th :is(.pg-note, small)")) return [" (", ...runs, ")"];
  return node.matches("br, p, div, small, .pg-ranking > *") ? [" ", ...runs] : runs;
}

const joinedRuns = (/** @type {Run[]} */ runs) => runs.map((run) => (typeof run === "string" ? run : `$${run.latex}$`)).join("").trim();

export const wordsOf = (/** @type {Element} */ node) => joinedRuns(runsOf(node));

/** A long table goes on in the fold below it. */
function rowsOf(/** @type {HTMLTableElement} */ table, read = wordsOf) {
  const rest = table.parentElement.nextElementSibling?.querySelectorAll(":scope.pg-rest tbody tr") ?? [];
  return [...table.rows, ...rest].map((row) => [...row.children].map(read));
}

/** A control's name and value, as words. */
export function settingOf(/** @type {Element} */ field) {
  const chosen = [...field.querySelectorAll("option:checked, label:has(:checked) > span")].map((node) => node.textContent);
  const value = /** @type {HTMLInputElement | null} */ (field.querySelector('[type="text"]'))?.value ?? chosen.join(", ");
  const name = field.querySelector(".name").textContent;
  return value && !field.querySelector('option:checked[value=""]') ? `${field.matches(".bare") ? "" : `${name}: `}${value}. ` : "";
}

/** The titles, settings, paragraphs, formulas, code and tables in `parent`, in order. */
export function partsOf(/** @type {Element} */ parent) {
  /** @returns {Part} */
  const partOf = (node) => {
    if (node.matches(".field")) return { runs: [settingOf(node)] };
    if (node.matches("figure")) return { code: [...node.querySelectorAll("code")].map((line) => line.textContent) };
    if (node.matches("table")) return { rows: rowsOf(node) };
    return node.matches(".pg-formula") ? { latex: node.dataset.latex } : { isTitle: node.matches(".pg-title"), runs: runsOf(node) };
  };
  return shownIn(parent, PARTS).filter((node) => !node.parentElement.closest("table")).map(partOf);
}

function csvCell(/** @type {Element} */ node) {
  const words = wordsOf(node);
  // A spreadsheet reads neither the printed minus sign nor every separator of thousands.
  const isNumber = node.matches("td.number, .matrix td, .blanks td") && NUMBER.test(words);
  const cell = isNumber ? words.replaceAll("−", "-").replaceAll(",", "") : words;
  const safe = new RegExp(`^(?:${settings.formulaPattern})`).test(cell) ? `'${cell}` : cell;
  return /[",]/.test(safe) ? `"${safe.replaceAll('"', '""')}"` : safe;
}

export const asCsv = (/** @type {HTMLTableElement} */ table) => BYTE_ORDER_MARK + rowsOf(table, csvCell).map((row) => `${row.join(",")}\r\n`).join("");

function alignedRows(/** @type {string[][]} */ rows) {
  const widthOf = (/** @type {number} */ column) => Math.max(...rows.map((row) => row[column]?.length ?? 0));
  const widths = rows[0].map((_, column) => widthOf(column));
  return rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column])).join("  ").trimEnd()).join("\n");
}

function plainPart(/** @type {Part} */ { isTitle, runs, latex, rows, code }) {
  if (rows || code) return `${rows ? alignedRows(rows) : code.join("\n")}\n`;
  return `${isTitle ? "\n" : ""}${joinedRuns(runs ?? [{ latex }])}`;
}

export const asPlainText = (/** @type {Part[]} */ parts) => `${parts.map(plainPart).join("\n").trim()}\n`;
