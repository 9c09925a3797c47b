// Typesets the maths in users' words with Streamlit's own KaTeX. What it can't read stays as typed.

import { settings } from "../page/dom.js";

// Untrusted, so no links, images or HTML, and nothing huge or endless.
const KATEX_OPTIONS = { trust: false, strict: "ignore", maxSize: 4, maxExpand: 200, throwOnError: true };

const loadKatex = () => import(new URL(settings.katexUrl, location.href).href).catch(() => null);

// Streamlit's style sheet is of an older KaTeX than this script, whose classes had no prefix.
function render(/** @type {any} */ katex, /** @type {string} */ latex, /** @type {Element} */ node, /** @type {object} */ options) {
  katex.default.render(latex, node, options);
  for (const part of node.querySelectorAll('[class*="katex-"]')) {
    part.classList.add(...[...part.classList].map((name) => name.replace(/^katex-/, "")));
  }
}

export async function typeset(/** @type {Element} */ parent) {
  /** @type {NodeListOf<HTMLElement>} */
  const formulas = parent.querySelectorAll(".pg-maths");
  if (!formulas.length) return;
  const katex = await loadKatex();
  for (const node of formulas) {
    const typed = node.textContent;
    try {
      render(katex, node.dataset.latex, node, KATEX_OPTIONS);
      // Streamlit's style sheet is for an older KaTeX, whose classes had no prefix.
      for (const part of node.querySelectorAll('[class*="katex-"]')) {
        part.classList.add(...[...part.classList].map((name) => name.replace("katex-", "")));
      }
    } catch {
      node.textContent = typed;
    }
  }
}

/** One of our own formulas, on a line to itself. */
export function formula(/** @type {HTMLElement} */ node, /** @type {any} */ { latex }) {
  if (node.firstChild) return;
  loadKatex().then((katex) => {
    if (katex) render(katex, latex, node, { displayMode: true, strict: "ignore", throwOnError: false });
    else node.textContent = latex;
  });
}
