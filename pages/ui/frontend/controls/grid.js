// The table that is typed by hand. Each cell is a text box, and row 0 holds the columns' names.

import { element } from "../page/dom.js";
import { isPending, send } from "../connection/outbox.js";
import { typedBox } from "./typing.js";

const MIN_GRID_ROWS = 9;

export function gridField(spec) {
  const table = element("table", { "aria-label": spec.label });
  const boxAt = (row, column) => table.rows[row]?.cells[column + 1]?.firstChild;
  let names = [];

  function box(row, column) {
    const input = element("input", { type: "text", maxlength: spec.longest, spellcheck: "false", autocomplete: "off" });
    input.show = typedBox(input, (value) => send({ action: "type-cell", row, column, value, key: `cell:${row},${column}` }));
    input.onfocus = () => {
      input.select();
      growTo(row + 2);
    };
    input.onkeydown = (event) => {
      // Tab leaves the table from an empty row, or new rows would trap the keyboard for ever.
      const endsRow = event.key === "Tab" && !event.shiftKey && column === names.length - 1;
      if (endsRow && names.every((_, at) => !boxAt(row, at).value)) exit.focus();
      const step = { Enter: event.shiftKey ? -1 : 1, ArrowDown: 1, ArrowUp: -1 }[event.key];
      if (!step) return;
      event.preventDefault();
      boxAt(row + step, column)?.focus();
    };
    input.onpaste = (event) => {
      const block = event.clipboardData.getData("text/plain");
      if (!/[\t\n]/.test(block.replace(/[\r\n]+$/, ""))) return;
      event.preventDefault();
      // What was half typed here must not be sent later, over the pasted cells.
      delete input.dataset.editing;
      send({ action: "paste-cells", row, column, value: block });
    };
    return input;
  }

  const describe = (row, column) =>
    boxAt(row, column).setAttribute("aria-label", row ? `${names[column]}, row ${row}` : `Name of column ${column + 1}`);

  function growTo(count) {
    for (let row = table.rows.length; row < Math.min(count, spec.maxRows + 1); row++) {
      const cells = names.map((_, column) => element(row ? "td" : "th", {}, box(row, column)));
      table.append(element("tr", {}, element("th", { scope: "row" }, row ? `${row}` : ""), ...cells));
      for (const column of names.keys()) describe(row, column);
    }
  }

  const exit = element("span", { tabindex: -1 });
  const node = element("div", { class: "grid" }, table, exit);
  node.show = ({ cells }) => {
    if (cells[0].length !== names.length) table.replaceChildren();
    names = cells[0];
    const wanted = Math.max(cells.length + 1, MIN_GRID_ROWS);
    while (table.rows.length > wanted && !table.contains(document.activeElement)) table.lastChild.remove();
    growTo(wanted);
    for (let row = 0; row < table.rows.length; row++) {
      names.forEach((_, column) => {
        describe(row, column);
        if (!isPending(`cell:${row},${column}`)) boxAt(row, column).show(cells[row]?.[column] ?? "");
      });
    }
  };
  return node;
}
