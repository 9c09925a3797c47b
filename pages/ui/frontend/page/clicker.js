// A presenter's clicker sends PageDown and PageUp. They step through the animation, and then through the lesson.

import { outbox, whenIdle } from "../connection/outbox.js";

/** The last button on the page with that shortcut, so that Reveal is pressed before Next. */
const shortcutFor = (/** @type {string} */ key) =>
  /** @type {HTMLElement | undefined} */ ([...document.querySelectorAll(`[aria-keyshortcuts="${key}"]:not(:disabled)`)].at(-1));

const currentPlayer = () => /** @type {any} */ (document.querySelector(".pg-player"));
const STEPS = { PageDown: 1, PageUp: -1 };
// Some clickers send arrow keys. These controls need them for themselves.
const ARROWS = { ArrowRight: "PageDown", ArrowLeft: "PageUp" };
const USES_ARROWS = '[type="text"], [type="range"], .pg-chart, .pg-table';
let presses = Promise.resolve();

async function press(/** @type {string} */ key) {
  // Each press waits for the page that the previous one led to, except between frames of an animation.
  if (!outbox.events.every((event) => event.set && "view.step" in event.set)) await whenIdle();
  if (STEPS[key] && currentPlayer()?.advance(STEPS[key], Boolean(shortcutFor(key)))) return;
  shortcutFor(key)?.click();
  if (STEPS[key]) for (const column of document.querySelectorAll(".st-key-page > *")) column.scrollTop = 0;
}

export function watchClicker() {
  const onKey = (/** @type {any} */ event) => {
    const { target } = event;
    const isPresentedLesson = document.querySelector('[data-presenting="true"] .pg-lesson');
    const key = (isPresentedLesson && !target.closest(USES_ARROWS) && ARROWS[event.key]) || event.key;
    if (event.altKey || event.ctrlKey || event.metaKey || event.shiftKey || target.closest(".pg-menu [popover], dialog")) return;
    if (target.closest(STEPS[key] ? "textarea" : 'textarea, [type="text"], [type="search"]')) return;
    const isSteppable = STEPS[key] && (currentPlayer() || document.querySelector(".pg-lesson"));
    if (!isSteppable && !(/^(Page\w+|Escape|\.)$/.test(key) && shortcutFor(key))) return;
    // A slider or a menu that has the focus would take the key.
    event.preventDefault();
    presses = presses.then(() => press(key));
  };
  addEventListener("keydown", onKey, true);
}
