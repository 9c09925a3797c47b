// A table of an exercise, in which some cells are boxes for the student's answers.

import { element } from "../page/dom.js";
import { isPending, outbox, post } from "../connection/outbox.js";

const MARKS = { right: "✓", wrong: "✗" };

function answerBox(spec, cell) {
  const key = `blank:${cell.blank}`;
  const input = element("input", { type: "text", "aria-label": cell.label, maxlength: spec.longest, spellcheck: "false", autocomplete: "off" });
  const sign = element("b", { "aria-hidden": "true" });
  const node = element("td", { class: "blank" }, element("span", {}, input, sign));
  const markAs = (/** @type {string} */ mark) => {
    node.dataset.mark = mark;
    sign.textContent = MARKS[mark] ?? "";
    input.setAttribute("aria-invalid", `${mark === "wrong"}`);
  };
  let editing = false;
  input.oninput = () => {
    editing = true;
    markAs("");
  };
  input.onblur = () => (editing = false);
  input.onchange = () => {
    editing = false;
    post({ page: outbox.page, ...spec.event, blank: cell.blank, value: input.value, key });
  };
  // Enter goes on to the next box, and from the last one to Check.
  input.onkeydown = (event) => {
    if (event.key !== "Enter") return;
    event.preventDefault();
    /** @type {HTMLElement[]} */
    const stops = [...input.closest(".pg-blocks").querySelectorAll(".blank input, button.primary")];
    stops[stops.indexOf(input) + 1]?.focus();
  };
  node.show = (next) => {
    if (editing || isPending(key)) return;
    input.value = next.value;
    markAs(next.mark);
  };
  return node;
}

export function blanksField(spec) {
  const table = element("table", { "aria-label": spec.label });
  const node = element("div", { class: `blanks ${spec.head.length ? "" : "lines"}` }, table);
  const plainCell = () => {
    const cell = element("td");
    return Object.assign(cell, { show: (/** @type {string} */ words) => (cell.textContent = words) });
  };
  node.show = ({ head, rows }) => {
    // The boxes are rebuilt only when the layout changes, so that they keep the focus.
    const layout = JSON.stringify([head, rows.map((cells) => cells.map((cell) => cell.blank ?? null))]);
    if (layout !== node.layout) {
      node.layout = layout;
      node.cells = rows.map((cells) => cells.map((cell) => (typeof cell === "string" ? plainCell() : answerBox(spec, cell))));
      const top = head.length ? [element("tr", {}, ...head.map((name) => element("th", { scope: "col" }, name)))] : [];
      table.replaceChildren(...top, ...node.cells.map((cells) => element("tr", {}, ...cells)));
    }
    for (const [row, cells] of rows.entries()) for (const [column, cell] of cells.entries()) node.cells[row][column].show(cell);
  };
  return node;
}
