// The menu that enlarges, saves and prints. It is the same on every panel.

import { element, newId, shape } from "../page/dom.js";
import { offers } from "./files.js";
import { outbox } from "../connection/outbox.js";

const MENU_ICON = "M8 2v8M4.5 6.5 8 10l3.5-3.5M2.5 11v3h11v-3";
const MENU_STEPS = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 };
const MENU_GAP_PX = 4;

/** The second click of a double click would land on whatever lay under the menu. */
function ignoreSecondClick() {
  const ended = new AbortController();
  const ignore = (/** @type {MouseEvent} */ event) => {
    if (event.detail < 2) return ended.abort();
    event.preventDefault();
    event.stopPropagation();
  };
  for (const name of ["mousedown", "click"]) addEventListener(name, ignore, { capture: true, signal: ended.signal });
}

function offerLine({ name, ways }, /** @type {() => void} */ close) {
  const buttons = Object.entries(ways).map(([label, act]) => {
    const onclick = () => {
      close();
      act();
      ignoreSecondClick();
    };
    return element("button", { type: "button", role: "menuitem", tabindex: -1, "aria-label": `${name}: ${label}`, onclick }, label);
  });
  return element("div", { role: "group" }, element("span", { title: name, "aria-hidden": "true" }, name), ...buttons);
}

export function menuField(spec) {
  const id = newId();
  const icon = shape("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" }, shape("path", { d: MENU_ICON }));
  const opener = element("button", { type: "button", popovertarget: id, "aria-haspopup": "menu", "aria-label": spec.label, title: spec.label }, icon);
  const list = element("div", { id, popover: "auto", role: "menu", "aria-label": spec.label });
  const back = element("button", { type: "button", "aria-keyshortcuts": "Escape", disabled: "", onclick: () => setEnlarged(false) }, "Back to the page");
  const node = element("div", { class: "pg-menu", "data-key": spec.key }, back, opener, list);

  const setEnlarged = (/** @type {boolean} */ isLarge) => {
    document.documentElement.toggleAttribute("data-enlarged", isLarge);
    back.disabled = !isLarge;
    opener.focus();
    outbox.onIdle[isLarge ? "add" : "delete"](leaveWithPage);
  };
  const leaveWithPage = () => node.isConnected || setEnlarged(false);
  const close = () => {
    list.hidePopover();
    opener.focus();
  };
  const items = () => [...list.querySelectorAll("button")];
  // The menu follows a panel that is still being computed.
  const fill = () => {
    const at = items().indexOf(document.activeElement);
    // Presenting has its own Whole screen, and its own use for Escape.
    const size = back.disabled && document.body.dataset.presenting !== "true" ? { Enlarge: () => setEnlarged(true) } : {};
    const lines = [{ name: "Panel", ways: { ...size, Print: () => print() } }, ...offers(spec.title)];
    list.replaceChildren(...lines.map((line) => offerLine(line, close)));
    items()[at]?.focus();
  };
  list.onbeforetoggle = (/** @type {ToggleEvent} */ { newState }) => {
    outbox.onIdle[newState === "open" ? "add" : "delete"](fill);
    if (newState !== "open") return;
    fill();
    const { bottom, right } = opener.getBoundingClientRect();
    list.style.setProperty("--top", `min(${bottom + MENU_GAP_PX}px, 55vh)`);
    list.style.setProperty("--right", `${innerWidth - right}px`);
    items()[0].autofocus = true;
  };
  list.onkeydown = (/** @type {KeyboardEvent} */ event) => {
    if (event.key === "Tab") close();
    if (!MENU_STEPS[event.key]) return;
    event.preventDefault();
    const all = items();
    all.at((all.indexOf(document.activeElement) + MENU_STEPS[event.key]) % all.length).focus();
  };
  node.reveal = () => {
    opener.focus();
    list.showPopover();
  };
  node.show = (next) => (spec = next);
  return node;
}
