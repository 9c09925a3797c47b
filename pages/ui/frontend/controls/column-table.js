// Set up's table, with a row and a checkbox for each column of the data.

import { send } from "../connection/outbox.js";
import { element, shape } from "../page/dom.js";

const CURVE_SIZE = { width: 84, height: 28 };

function curvePicture(/** @type {[string, number[]][]} */ curves) {
  const { width, height } = CURVE_SIZE;
  const picture = shape("svg", { width, height, "aria-hidden": "true" });
  for (const [stroke, heights] of curves) {
    const points = heights.map((up, at) => `${(at * width) / (heights.length - 1)},${2 + (1 - up) * (height - 4)}`);
    picture.append(shape("polyline", { points: points.join(" "), stroke }));
  }
  return picture;
}

function histogramPicture(/** @type {number[]} */ bars) {
  // A bin that has any rows stays visible, as it may hold the outlier.
  const heights = bars.map((share) => (share ? Math.max(100 * share, 6) : 0));
  return element("span", { class: "histogram" }, ...heights.map((up) => element("i", { style: `height:${up}%` })));
}

function strengthCell(/** @type {number | undefined} */ strength) {
  if (strength === undefined) return element("td");
  const bar = element("span", { class: "strength", "aria-hidden": "true" }, element("i", { style: `width:${100 * strength}%` }));
  return element("td", { title: "The share of the target's variance that this column alone explains, in the training rows." }, element("div", {}, bar, strength.toFixed(2)));
}

export function columnTableField(spec) {
  const boxes = [];
  const rows = spec.options.map(({ name, label, detail, reason, words, curves, bars, strength }) => {
    const box = element("input", { type: "checkbox", value: name, "aria-label": name });
    box.onchange = () => send({ ...spec.event, column: name, is_used: box.checked, key: spec.key });
    boxes.push(box);
    const relation = element("div", {}, curves && curvePicture(curves), bars && histogramPicture(bars), reason ?? words);
    return element(
      "tr",
      {},
      element("td", {}, box),
      element("th", { scope: "row", onclick: () => box.click() }, label, element("small", {}, detail)),
      element("td", { class: reason && "reason" }, relation),
      spec.headings.length > 3 ? strengthCell(strength) : null,
    );
  });
  const head = element("tr", {}, ...spec.headings.map((heading) => element("th", { scope: "col" }, heading)));
  const table = element("table", { "aria-label": spec.label }, element("thead", {}, head), element("tbody", {}, ...rows));
  const node = element("div", { class: "pg-table pg-long column-table", "data-key": spec.key }, table);
  node.show = ({ value }) => {
    for (const box of boxes) box.checked = value.includes(box.value);
  };
  return node;
}
