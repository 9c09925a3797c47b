// Handles the server's messages, and stores the parts of the screen that they refer to by digest.

import { address, receipt } from "./address.js";
import { showBlocks } from "../page/blocks.js";
import { charts, draw } from "../pictures/chart.js";
import { decoded, element, settings } from "../page/dom.js";
import { keepingFocus } from "../page/focus.js";
import { noteLandmarks } from "../page/landmarks.js";
import { showProgress } from "../page/progress.js";
import { outbox } from "./outbox.js";

// An answer may refer to a part that was on screen when its request was sent, several messages ago.
const KEPT_FOR_MESSAGES = 24;

/** @type {Map<string, {value: any, seen: number}>} */
const parts = new Map();
/** @type {Map<string, {node: HTMLElement, names: string[]}>} */
const slots = new Map();
let messages = 0;
let openPanel = "";
/** @type {string[]} */
let undoSteps = [];
// The run that is being shown, its next message, and those that have come early.
const order = { run: 0, next: 1, early: new Map() };
/** @type {number[]} */
let pastRuns = [];

function slotOf(/** @type {string} */ name) {
  if (!slots.has(name)) slots.set(name, { node: element("div", { class: "pg-blocks", "data-slot": name }), names: [] });
  return slots.get(name);
}

/** Puts a slot into its Streamlit container, which is mounted again for a new page or theme. */
export function slot(/** @type {{parentElement: Element, data: {name: string}}} */ component) {
  const { node } = slotOf(component.data.name);
  if (node.parentElement !== component.parentElement) keepingFocus(() => component.parentElement.append(node));
  noteLandmarks();
  for (const root of charts.values()) if (node.contains(root)) draw(root);
}

function fill(/** @type {string} */ name, /** @type {{blocks: string[], isWhole: boolean}} */ { blocks, isWhole }) {
  const names = [...blocks];
  const resolved = blocks.map((digest) => {
    const block = { ...parts.get(digest).value, digest };
    if (block.frames) {
      names.push(block.frames);
      return { ...block, ...parts.get(block.frames).value };
    }
    if (!block.figure) return block;
    names.push(...block.figure.data.filter((trace) => typeof trace === "string"));
    const data = block.figure.data.map((trace) => (typeof trace === "string" ? parts.get(trace).value : trace));
    return { ...block, figure: { ...block.figure, data } };
  });
  const found = slotOf(name);
  const isNewHeading = blocks.some((digest) => !found.names.includes(digest));
  found.names = isWhole ? names : [...new Set([...found.names, ...names])];
  found.node.classList.toggle("stale", !isWhole);
  showBlocks(found.node, resolved, isWhole);
  for (const child of [...found.node.children].slice(0, blocks.length)) child.removeAttribute("data-outdated");
  if (isNewHeading) hideFrom(found.node, blocks.length);
}

/** Hides the old blocks from that one on, which belong under another heading. They keep their room. */
function hideFrom(/** @type {Element} */ node, /** @type {number} */ first) {
  for (const child of [...node.children].slice(first)) child.setAttribute("data-outdated", "");
}

/** Shows messages in order. Streamlit delivers them in any order, and again when it redraws. */
export function update(/** @type {{data: Uint8Array}} */ component) {
  const message = decoded(component.data);
  if (message.run !== order.run) {
    // Only a run that began just before is stale: another replica's clock may differ by more.
    if (pastRuns.includes(message.run) || (message.run < order.run && order.run - message.run < 1)) return;
    pastRuns = [...pastRuns.slice(-8), order.run];
    Object.assign(order, { run: message.run, next: 1, early: new Map() });
  }
  order.early.set(message.count, message);
  while (order.early.has(order.next)) {
    const next = order.early.get(order.next++);
    keepingFocus(() => show(next), "receipt" in next);
  }
}

function fillHistory(/** @type {{undo: any[], redo: any[]}} */ state) {
  undoSteps = [...state.undo, ...state.redo];
  for (const steps of ["undo", "redo"]) state[steps] = state[steps].map((name) => parts.get(name).value);
}

function show(/** @type {any} */ message) {
  messages++;
  Object.assign(settings, message.settings);
  for (const [name, value] of Object.entries(message.parts ?? {})) parts.set(name, { value, seen: messages });
  if (message.head?.backup) fillHistory(message.head.backup.state);
  if (message.head) address(message.head);
  if (message.head?.query !== undefined) {
    const panel = new URLSearchParams(message.head.query).get("panel");
    if (panel !== openPanel) hideFrom(slotOf("panel").node, 1);
    openPanel = panel;
  }
  if (message.layout) {
    const isNewPage = document.body.dataset.drawing !== outbox.page;
    for (const [name, { node }] of slots) {
      node.classList.add("stale");
      if (isNewPage && name !== "top") fill(name, { blocks: [], isWhole: true });
    }
    const { layout, isPresenting: presenting } = message;
    Object.assign(document.body.dataset, { layout, presenting, drawing: outbox.page });
    document.documentElement.toggleAttribute("data-projected", presenting);
  }
  if ("hasFileBox" in message) document.body.dataset.fileBox = message.hasFileBox;
  for (const [name, content] of Object.entries(message.slots ?? {})) fill(name, content);
  noteLandmarks();
  outbox.held = [...slots.values()].flatMap(({ names }) => names).concat(undoSteps);
  for (const name of outbox.held) parts.get(name).seen = messages;
  for (const [name, { seen }] of parts) if (seen < messages - KEPT_FOR_MESSAGES) parts.delete(name);
  if ("progress" in message) showProgress(message.progress);
  if (message.receipt) receipt(message.receipt);
}
