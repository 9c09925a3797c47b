// Copies the link, and saves pictures and files.

import { charts, composed, loadPlotly, resizeMarkers, themed } from "../pictures/chart.js";
import { download, element, settings } from "../page/dom.js";
import { outbox, send } from "../connection/outbox.js";
import { legendHeight, makeRoom } from "../pictures/titles.js";
import { treeMarkup } from "../pictures/tree.js";

const SLIDE = { width: 1280, height: 720 };
const EMBEDDED = { width: 900, height: 560 };
const CAPTION_HEIGHT = 44;
const SHARPNESS = 1.5;

function confirmOn(button, text) {
  button.dataset.label ??= button.textContent;
  button.textContent = text;
  setTimeout(() => (button.textContent = button.dataset.label), 2500);
}

// Community Cloud frames the app at /~/+/, which must not appear in a shared link.
export const addressOf = (link) => new URL(link.replace(/^\//, ""), location.href.replace("/~/+/", "/")).href;

export function iframeOf(/** @type {string} */ link) {
  const frame = { src: addressOf(`${link}&embed=true`), ...EMBEDDED, title: "Classical ML Playground", style: "border: 0; max-width: 100%" };
  return element("iframe", frame).outerHTML;
}

async function copy(/** @type {string} */ words, /** @type {HTMLElement} */ button) {
  try {
    await navigator.clipboard.writeText(words);
    confirmOn(button, "Copied");
  } catch {
    // Browsers deny the clipboard to pages on plain HTTP.
    prompt("Copy this:", words);
  }
}

function saveSvg(name, markup) {
  download(name, `data:image/svg+xml;charset=utf-8,${encodeURIComponent(markup)}`);
}

const asPlotText = (text) => text.replace(/[&<>$]/g, (sign) => `&#${sign.charCodeAt(0)};`);

// An image of the chart at its current zoom, on white whatever the theme, with a title above its caption.
async function picture(root, format, size, fontSize, title) {
  const Plotly = await loadPlotly();
  const { data, layout } = themed(composed(root), { ...settings.themes.light, "@font": "Arial, sans-serif" });
  for (const axis of ["xaxis", "yaxis"]) layout[axis].range = [...root._fullLayout[axis].range];
  resizeMarkers(data, fontSize / root.figure.layout.font.size);
  Object.assign(layout, size, { paper_bgcolor: "#ffffff" });
  layout.font.size = layout.legend.font.size = fontSize;
  if (layout.legend.title) layout.legend.title.font.size = fontSize;
  Object.assign(layout.legend, { x: 0.5, xanchor: "center" });
  const caption = layout.title ? [layout.title.text] : [];
  layout.title = { text: [title, ...caption].join("<br>"), x: 0.5, yref: "container", font: { size: 1.1 * fontSize } };
  layout.margin = { t: 3 * fontSize, l: 7 * fontSize, r: 2 * fontSize, b: 3.5 * fontSize };
  // A hidden trial drawing gives the legend's height.
  const trial = document.body.appendChild(element("div", { style: "position: fixed; visibility: hidden" }));
  const sketch = structuredClone({ data, layout });
  makeRoom(sketch.data, sketch.layout, 0);
  await Plotly.newPlot(trial, sketch.data, sketch.layout, { staticPlot: true });
  makeRoom(data, layout, legendHeight(trial) + fontSize / 2);
  Plotly.purge(trial);
  trial.remove();
  return Plotly.toImage({ data, layout }, { format, ...size, scale: format === "png" ? SHARPNESS : 1 });
}

export const LOCAL_ACTIONS = {
  copyLink: (spec, button) => copy(addressOf(spec.link), button),

  copyIframe: (spec, button) => copy(iframeOf(spec.link), button),

  async savePlot(spec) {
    download(`plot.${spec.format}`, await picture(charts.get("main"), spec.format, SLIDE, 19, spec.title));
  },

  async saveSlide(spec, button) {
    const plots = [...document.querySelectorAll('.pg-chart[data-name^="compared-"]')];
    if (!plots.length) return confirmOn(button, "No plots here");
    const across = plots.length === 4 ? 2 : Math.min(plots.length, 3);
    const down = Math.ceil(plots.length / across);
    const width = Math.floor(SLIDE.width / across);
    const room = SLIDE.height - CAPTION_HEIGHT;
    const cell = { width, height: Math.floor(Math.min(room / down, width + 100)) };
    const slide = element("canvas", { width: SLIDE.width * SHARPNESS, height: SLIDE.height * SHARPNESS });
    const pen = slide.getContext("2d");
    pen.fillStyle = "#ffffff";
    pen.fillRect(0, 0, slide.width, slide.height);
    Object.assign(pen, { fillStyle: settings.themes.light["@ink"], font: "28px Arial, sans-serif", textAlign: "center" });
    pen.fillText(spec.caption, slide.width / 2, slide.height - 24, slide.width - 60);
    for (const [index, root] of plots.entries()) {
      const title = asPlotText(root.getAttribute("aria-label")).replace(/: (?!.*: )/, "<br>");
      const image = element("img", { src: await picture(root, "png", cell, plots.length > 1 ? 12 : 17, title) });
      await image.decode();
      const top = (room - down * cell.height) / 2 + Math.floor(index / across) * cell.height;
      pen.drawImage(image, (index % across) * cell.width * SHARPNESS, top * SHARPNESS);
    }
    download("comparison.png", slide.toDataURL());
  },

  saveTree: () => saveSvg("tree.svg", treeMarkup()),
};

// The files that have been asked for, by the number of the request.
const requested = new Map();

export function request(/** @type {{name: string}} */ event) {
  // A second click is ignored while the first download is pending.
  if (outbox.events.some(({ number }) => requested.get(number) === event.name)) return;
  send(event);
  requested.set(outbox.nextNumber, event.name);
}

export async function delivery(/** @type {{data: Uint8Array<ArrayBuffer>}} */ { data }) {
  const end = data.indexOf("\n".charCodeAt(0));
  const number = Number(new TextDecoder().decode(data.subarray(0, end)));
  if (!requested.has(number)) return;
  const name = requested.get(number);
  requested.delete(number);
  const content = new Blob([data.subarray(end + 1)]).stream().pipeThrough(new DecompressionStream("gzip"));
  const url = URL.createObjectURL(await new Response(content, { headers: { "Content-Type": "application/octet-stream" } }).blob());
  download(name, url);
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}
