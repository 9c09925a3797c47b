// The search box. The server finds the results; this lists them and opens the chosen one.

import { post, send, whenIdle } from "../connection/outbox.js";
import { element, newId } from "../page/dom.js";

const TYPING_PAUSE_MS = 120;

/** Opens the folds around a control, scrolls to it and gives it the focus. */
async function bringIntoView(/** @type {string} */ key) {
  await whenIdle();
  await new Promise(requestAnimationFrame);
  /** @type {any} */
  const field = document.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (!field) return;
  for (let node = field; node; node = node.parentElement) if (node instanceof HTMLDetailsElement) node.open = true;
  field.scrollIntoView({ block: "nearest" });
  /** @type {HTMLElement | null} */ (field.querySelector('input:checked, [type="range"]') ?? field.querySelector("select, input"))?.focus();
  field.reveal?.();
  field.animate({ boxShadow: ["0 0 0 6px #f2b70588", "0 0 0 6px #f2b70500"] }, 2500);
}

let lastFound;

export function searchField(spec) {
  const id = newId();
  let results = [];
  let chosen = 0;
  let timer = 0;
  const input = element("input", {
    type: "search",
    role: "combobox",
    placeholder: "Search: ROC, bagging…  /",
    "aria-label": spec.label,
    "aria-controls": id,
    "aria-autocomplete": "list",
    autocomplete: "off",
    spellcheck: "false",
    maxlength: 80,
  });
  const list = element("div", { id, role: "listbox", "aria-label": "Results", onpointerdown: (event) => event.preventDefault() });
  const paint = () => {
    const isOpen = document.activeElement === input && input.value.trim() !== "" && spec.value.trim() !== "";
    const options = results.map(({ name, where, definition }, at) =>
      element(
        "div",
        { id: `${id}-${at}`, role: "option", "aria-selected": `${at === chosen}`, onclick: () => open(at) },
        element("b", {}, name),
        element("small", {}, where),
        element("p", {}, definition),
      ),
    );
    const nothing = element("p", { role: "option", "aria-disabled": "true" }, "Nothing here has that name. Try another word for it.");
    list.replaceChildren(...(options.length ? options : [nothing]));
    list.hidden = !isOpen;
    input.ariaExpanded = `${isOpen}`;
    if (isOpen && options.length) input.setAttribute("aria-activedescendant", `${id}-${chosen}`);
    else input.removeAttribute("aria-activedescendant");
  };
  const ask = () => {
    clearTimeout(timer);
    timer = 0;
    post({ action: "search", value: input.value });
  };
  const open = (/** @type {number} */ at) => {
    if (!results[at]) return;
    send(results[at].event);
    input.value = "";
    input.blur();
  };
  input.oninput = () => {
    chosen = 0;
    clearTimeout(timer);
    timer = setTimeout(ask, TYPING_PAUSE_MS);
  };
  input.onfocus = input.onblur = paint;
  input.onkeydown = async ({ key }) => {
    const step = { ArrowDown: 1, ArrowUp: results.length - 1 }[key];
    if (step && results.length) chosen = (chosen + step) % results.length;
    if (key === "Escape") input.blur();
    if (key === "Enter" && input.value.trim()) {
      // The results must be those of all that was typed.
      if (timer) ask();
      if (spec.value !== input.value) await new Promise((done) => (node.onresults = done));
      open(chosen);
    }
    paint();
  };
  const node = element("div", { class: "search", role: "search", "data-key": spec.key }, input, list);
  node.show = (next) => {
    spec = next;
    results = next.results;
    paint();
    if (next.value === input.value) node.onresults?.();
    const [key, count] = next.found ?? [];
    if (lastFound !== undefined && count !== lastFound && key) bringIntoView(key);
    lastFound = count ?? null;
  };
  return node;
}

export function watchSlash() {
  addEventListener("keydown", (/** @type {any} */ event) => {
    const isTyping = event.target.closest?.('textarea, select, [type="text"], [type="search"]');
    /** @type {HTMLElement | null} */
    const box = document.querySelector(".pg-search input");
    if (event.key !== "/" || isTyping || event.ctrlKey || event.metaKey || !box) return;
    event.preventDefault();
    box.focus();
  });
}
