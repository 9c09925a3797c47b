// On a phone the style sheet moves the plot and the model's controls up, and Tab follows them.

const FOCUSABLE = 'a[href], button, input, select, textarea, summary, [tabindex="0"]';

export const isUsable = (/** @type {any} */ node) => !node.disabled && node.checkVisibility({ visibilityProperty: true });

function isStop(/** @type {any} */ node) {
  const group = node.type === "radio" && node.closest(".options");
  const isGroupsOwn = !group || node === (group.querySelector(":checked") ?? group.querySelector("input"));
  return isGroupsOwn && node.tabIndex >= 0 && isUsable(node);
}

/** @returns {any[]} The elements that Tab visits in `parent`, in document order. */
export const stopsIn = (/** @type {Element | null} */ parent) => [...(parent?.querySelectorAll(FOCUSABLE) ?? [])].filter(isStop);

/** The page's tab stops, in document order (`written`) and from top to bottom (`seen`). */
function tabStops() {
  const written = stopsIn(document.querySelector(".st-key-page"));
  const top = (/** @type {Element} */ node) => (node.closest("[data-slot] > *") ?? node).getBoundingClientRect().top;
  return { written, seen: [...written].sort((one, other) => top(one) - top(other)) };
}

export function watchTabOrder() {
  addEventListener("keydown", (event) => {
    if (event.key !== "Tab" || !matchMedia("(max-width: 700px)").matches) return;
    const { written, seen } = tabStops();
    if (event.shiftKey) for (const stops of [written, seen]) stops.reverse();
    const at = seen.indexOf(document.activeElement);
    if (at < 0) {
      const enter = (/** @type {FocusEvent} */ { target }) => target === written[0] && seen[0].focus();
      addEventListener("focusin", enter, { once: true, signal: AbortSignal.timeout(0) });
    } else if (at + 1 < seen.length) {
      event.preventDefault();
      seen[at + 1].focus();
    } else {
      // From here, the browser's own step leaves the page.
      written.at(-1).focus({ preventScroll: true });
    }
  });
}
