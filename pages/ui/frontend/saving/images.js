// Makes an SVG image of any picture as it is on the screen, but on white whatever the theme.
// This never waits, as the browser prints without waiting.

import { composed, themed } from "../pictures/chart.js";
import { element, settings, shape } from "../page/dom.js";
import { legendHeight, makeRoom } from "../pictures/titles.js";
import { drawnRanges } from "../pictures/zoom.js";

/** @typedef {{width: number, height: number}} Size */
/** @typedef {Size & {svg: string}} Still */

export const PICTURES = ".pg-chart, .pg-treedrawing, .pg-networkdrawing, .pg-pictures";
export const IMAGE_FONT = "Arial, sans-serif";
const PAINT = ["fill", "stroke", "stroke-width", "stroke-linejoin", "paint-order", "opacity", "font-weight"];
const TILE = { width: 240, height: 180, gap: 12, caption: 26, across: 3 };

const asPlotText = (/** @type {string} */ text) => text.replace(/[&<>$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

/** Returns what `work` makes of `node`, while the node is on the page, unseen and in the light theme. */
function offScreen(node, work) {
  const stage = document.body.appendChild(element("div", { class: "pg-paper pg-off-screen" }, node));
  try {
    return work(node);
  } finally {
    stage.remove();
  }
}

/** @returns {string} */
function chartSvg(Plotly, root, /** @type {Size} */ size, title, frame) {
  const { data, layout } = themed(composed({ figure: root.figure, frame }), { ...settings.themes.light, "@font": IMAGE_FONT });
  // Only the drawn chart knows how it has been turned or zoomed. A hidden one may be out of date.
  const drawn = root.clientWidth ? root._fullLayout : undefined;
  if (drawn?.scene) layout.scene.camera = drawn.scene._scene.getCamera();
  else if (drawn?.xaxis) [layout.xaxis.range, layout.yaxis.range] = drawnRanges(root);
  const { l, r, t, b } = layout.margin;
  Object.assign(layout, size, { paper_bgcolor: "#ffffff", margin: { l: l + 8, r: r + 14, t: t + 8, b: b + 8 } });
  Object.assign(layout.legend, { x: 0.5, xanchor: "center" });
  const lines = [...title.map(asPlotText), layout.title?.text].filter(Boolean);
  if (lines.length) layout.title = { text: lines.join("<br>"), x: 0.5, yref: "container", font: { size: 1.1 * layout.font.size } };
  return offScreen(element("div"), (node) => {
    const drawWith = (/** @type {number} */ legend) => {
      const figure = structuredClone({ data, layout });
      makeRoom(figure.data, figure.layout, legend);
      return Plotly.newPlot(node, figure.data, figure.layout, { staticPlot: true });
    };
    let drawing = drawWith(0);
    // A title goes above the legend, whose height is known only now.
    if (lines.length && legendHeight(node)) drawing = drawWith(legendHeight(node) + 6);
    // Plotly has drawn it already, but still needs the chart for its events.
    drawing.then(() => Plotly.purge(node));
    return Plotly.Snapshot.toSVG(node, "svg", 2);
  });
}

/** A copy of a tree or a network that needs no style sheet. */
function drawingCopy(root) {
  return offScreen(root.cloneNode(true), (copy) => {
    const svg = copy.querySelector("svg");
    for (const part of [svg, ...svg.querySelectorAll("*")]) {
      const [own, inherited] = [getComputedStyle(part), getComputedStyle(part.parentElement)];
      for (const name of PAINT) {
        const value = own.getPropertyValue(name);
        if (part.hasAttribute(name) || value !== inherited.getPropertyValue(name)) part.setAttribute(name, value);
      }
    }
    if (root.matches(".whole")) cropToPane(svg.viewBox.baseVal, root);
    return svg;
  });
}

/** Narrows a tree's view box to the part that has been zoomed and panned to. */
function cropToPane(/** @type {DOMRect} */ box, { pane, scale }) {
  const size = { width: Math.min(box.width, pane.clientWidth / scale), height: Math.min(box.height, pane.clientHeight / scale) };
  Object.assign(box, size, { x: box.x + pane.scrollLeft / scale, y: box.y + pane.scrollTop / scale });
}

/** One SVG of a grid of captioned pictures. */
function tiledCopy(/** @type {Element} */ root) {
  const { width, height, gap, caption, across } = TILE;
  const tiles = [...root.children].map((figure, at) => {
    const layers = [...figure.querySelectorAll("img")].map(({ src }) => shape("image", { href: src, width, height, preserveAspectRatio: "none" }));
    const transform = `translate(${gap + (at % across) * (width + gap)},${gap + Math.floor(at / across) * (height + caption)})`;
    return shape("g", { transform }, ...layers, shape("text", { y: height + 15, "font-size": 12 }, figure.textContent));
  });
  const viewBox = `0 0 ${gap + Math.min(tiles.length, across) * (width + gap)} ${gap + Math.ceil(tiles.length / across) * (height + caption)}`;
  return shape("svg", { viewBox }, ...tiles);
}

/**
 * A chart is drawn at `size`, under the lines of `title`, and in an animation's `frame`. Any other picture keeps its shape.
 * @returns {Still}
 */
export function still(Plotly, root, /** @type {Size} */ size, /** @type {string[]} */ title = [], frame = root.frame) {
  // XML allows no control characters.
  const valid = (/** @type {string} */ svg) => svg.replace(/\p{Cc}/gu, " ");
  if (root.figure) return { ...size, svg: valid(chartSvg(Plotly, root, size, title, frame)) };
  const svg = root.matches(".pg-pictures") ? tiledCopy(root) : drawingCopy(root);
  const { x, y, width, height } = svg.viewBox.baseVal;
  svg.removeAttribute("style");
  for (const [name, value] of Object.entries({ width, height, "font-family": IMAGE_FONT })) svg.setAttribute(name, value);
  svg.prepend(shape("rect", { x, y, width, height, fill: "#ffffff" }));
  return { width, height, svg: valid(new XMLSerializer().serializeToString(svg)) };
}
