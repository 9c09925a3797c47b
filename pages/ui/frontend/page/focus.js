// When a redraw removes, hides or disables the control that has the focus, the nearest control takes it.

import { isUsable, stopsIn } from "./tab-order.js";

/** @typedef {{parent: Element, index: number, next: Element | null}} Place A node's place among its siblings. */

const TEXT_BOXES = '[type="text"], [type="search"], textarea';

/** @type {{node: any, key?: string, page: string, places: Place[]} | undefined} */
let focused;

/** The places of a node and of its ancestors, from its slot down. */
function placesOf(/** @type {Element} */ node) {
  if (node.matches("[data-slot]")) return [];
  const parent = node.parentElement;
  return [...placesOf(parent), { parent, index: [...parent.children].indexOf(node), next: node.nextElementSibling }];
}

/** What now stands where the focused node stood, or the closest thing to it. */
function standIn(/** @type {Place[]} */ places) {
  const kept = places.slice(Math.max(places.findLastIndex(({ parent }) => parent.isConnected), 0));
  return kept.reduce((parent, { index, next }) => {
    // If nothing took its place, go back: a button such as Clear may come next.
    const at = parent.children[index] === next ? Math.max(index - 1, 0) : index;
    return parent.children[at] ?? parent.lastElementChild ?? parent;
  }, kept[0].parent);
}

function heirOf({ node, key = "", page, places }, /** @type {boolean} */ isComplete) {
  if (isUsable(node)) return node;
  const slot = places[0].parent;
  // A text box would open a phone's keyboard.
  const suits = (/** @type {any} */ stop) => node.matches(TEXT_BOXES) || !stop.matches(TEXT_BOXES);
  const field = slot.querySelector(`[data-key="${CSS.escape(key)}"]`);
  const place = field ?? standIn(places);
  const isOnward = (/** @type {Element} */ stop) => stop === place || place.compareDocumentPosition(stop) & Node.DOCUMENT_POSITION_FOLLOWING;
  const isSamePage = page === document.body.dataset.drawing;
  for (let around = place; isSamePage && slot.contains(around); around = around.parentElement) {
    const stops = stopsIn(around).filter(suits);
    if (stops.length) return stops.find(isOnward) ?? stops.at(-1);
  }
  if (isComplete) return stopsIn(document.querySelector(".st-key-page")).find(suits);
}

/** Runs `redraw`. Until the page `isComplete`, the focus waits for a control in its own slot. */
export function keepingFocus(/** @type {() => void} */ redraw, isComplete = false) {
  /** @type {any} */
  const node = document.activeElement;
  const page = document.body.dataset.drawing;
  if (node.closest("[data-slot]")) focused = { node, key: node.closest("[data-key]")?.dataset.key, page, places: placesOf(node) };
  // The user has moved on, perhaps to the page that frames this one.
  else if (node !== document.body || !document.hasFocus() || (focused && isUsable(focused.node))) focused = undefined;
  redraw();
  const now = document.activeElement;
  const isLost = now === document.body || !isUsable(now);
  if (focused && isLost) heirOf(focused, isComplete)?.focus({ preventScroll: true });
}
