// Everything in JavaScript that relies on undocumented parts of Streamlit.
// tests/browser/test_internals.py has a test for each, and finds the selectors by itself.

import { settings } from "./page/dom.js";

const SELECTORS = {
  navLink: 'a[data-testid$="NavLink"]',
  running: '[data-test-script-state="running"]',
  disconnected: '[data-test-connection-state]:not([data-test-connection-state="CONNECTED"])',
  closeDialog: '[role="dialog"] [aria-label="Close"]',
  fileInput: ".st-key-file-box input[type=file]:enabled",
};

/** The link in the top bar that contains `node`, if any. */
export const navLinkAt = (/** @type {any} */ node) => node.closest?.(SELECTORS.navLink);

export const isConnected = () => !document.querySelector(SELECTORS.disconnected);

/** Calls `listener` when the connection drops or returns. */
export function onConnectionChange(/** @type {(isUp: boolean) => void} */ listener) {
  // Streamlit's own dialog about the connection would cover our banner and block the controls.
  const dialogs = new MutationObserver(() => /** @type {HTMLElement | null} */ (document.querySelector(SELECTORS.closeDialog))?.click());
  let isUp = true;
  new MutationObserver(() => {
    if (isUp === isConnected()) return;
    isUp = !isUp;
    if (isUp) dialogs.disconnect();
    else dialogs.observe(document.body, { subtree: true, childList: true });
    listener(isUp);
  }).observe(document.body, { subtree: true, attributeFilter: ["data-test-connection-state"] });
}

/** Puts a file in Streamlit's file box, as the user would. */
export async function dropInBox(/** @type {File} */ file) {
  /** @returns {HTMLInputElement | null} */
  const box = () => document.querySelector(SELECTORS.fileInput);
  // The box is drawn last, and is drawn again after each file.
  while (!box() || document.querySelector(SELECTORS.running)) await new Promise((done) => setTimeout(done, 50));
  const transfer = new DataTransfer();
  transfer.items.add(file);
  box().files = transfer.files;
  box().dispatchEvent(new Event("change", { bubbles: true }));
}

export const lacksUploadCookie = () => settings.uploadsNeedCookie && !/(^|; )_streamlit_xsrf=/.test(document.cookie);

let isChangingPage = false;

/** Stops Streamlit from writing the history, which would add an entry for every change of the query. */
export function takeOverHistory(/** @type {() => void} */ onBackOrForward) {
  history.pushState = history.replaceState = () => {};
  const onPop = (/** @type {Event} */ event) => {
    if (isChangingPage) return;
    event.stopImmediatePropagation();
    onBackOrForward();
  };
  addEventListener("popstate", onPop, true);
}

export function writeHistory(/** @type {URL} */ url, /** @type {boolean} */ isNewEntry) {
  History.prototype[isNewEntry ? "pushState" : "replaceState"].call(history, null, "", url);
}

/** Makes Streamlit open the page that the address names. */
export function followAddress() {
  isChangingPage = true;
  dispatchEvent(new PopStateEvent("popstate"));
  isChangingPage = false;
}

/** Typesets `latex` into `node` with Streamlit's own KaTeX. Rejects if KaTeX can't load or fails. */
export async function renderLatex(/** @type {string} */ latex, /** @type {Element} */ node, /** @type {object} */ options) {
  const katex = await import(new URL(settings.katexUrl, location.href).href);
  katex.default.render(latex, node, options);
  // Streamlit's style sheet is for an older KaTeX than its script, whose classes had no prefix.
  for (const part of node.querySelectorAll('[class*="katex-"]')) {
    part.classList.add(...[...part.classList].map((name) => name.replace(/^katex-/, "")));
  }
}
