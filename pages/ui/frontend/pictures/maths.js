// Typesets formulas. One that can't be typeset stays as plain text.

import { renderLatex } from "../internals.js";

// Users' formulas are untrusted, so they get no links, images or HTML, and limits on size and macros.
const KATEX_OPTIONS = { trust: false, strict: "ignore", maxSize: 4, maxExpand: 200, throwOnError: true };

/** Typesets the formulas in a user's text. */
export function typeset(/** @type {Element} */ parent) {
  for (const node of /** @type {NodeListOf<HTMLElement>} */ (parent.querySelectorAll(".pg-maths"))) {
    const typed = node.textContent;
    renderLatex(node.dataset.latex, node, KATEX_OPTIONS).catch(() => (node.textContent = typed));
  }
}

/** Typesets one of our own formulas, on a line of its own. */
export function formula(/** @type {HTMLElement} */ node, /** @type {any} */ { latex }) {
  if (node.firstChild) return;
  node.dataset.latex = latex;
  renderLatex(latex, node, { displayMode: true, strict: "ignore", throwOnError: false }).catch(() => (node.textContent = latex));
}
