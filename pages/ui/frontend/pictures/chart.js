// A Plotly chart that is updated in place, so that it neither flickers nor loses its zoom.

import { element, settings } from "../page/dom.js";
import { post } from "../connection/outbox.js";
import { listen } from "./pointer.js";
import { legendHeight, makeRoom } from "./titles.js";
import { enlarge, inRem, typeSize } from "./type-size.js";
import { drawnRanges, makeZoomable } from "./zoom.js";

const NARROW_PX = 450;
const MAIN_FIRST_MS = 500;
const FONT_MS = 3000;
// The room that a chart's height allows for a caption and a legend.
const USUAL_TOP_PX = 70;

export const charts = new Map();
let plotlyLoaded;

// Plotly's script is all inside one wrapper function, which makes the browser parse it a second time.
async function unwrapped(/** @type {Blob} */ script) {
  const [head, tail] = await Promise.all([script.slice(0, 1000).text(), script.slice(-100).text()]);
  const [start, end] = [head.indexOf('"use strict";var Plotly='), tail.indexOf("return Plotly;")];
  return start < 0 || end < 0 ? script : script.slice(start, end - tail.length, script.type);
}

// Streamlit's own chart sets window.Plotly too, so we keep the copy that we loaded.
export function loadPlotly() {
  /** @type {any} */
  const shared = window;
  plotlyLoaded ??= new Promise((resolve) => {
    const giveUp = () => post({ action: "use-plain-charts" });
    const onload = () => (shared.Plotly ? resolve(shared.Plotly) : giveUp());
    // The server sends no cache lifetime. The URL includes the version, so any cached copy is valid.
    // A range is sent uncompressed. On one computer, compressing takes far longer than it saves.
    const headers = ["localhost", "127.0.0.1"].includes(location.hostname) ? { Range: "bytes=0-" } : {};
    fetch(settings.plotlyUrl, { cache: "force-cache", headers })
      .then((response) => (response.ok ? response : fetch(settings.plotlyUrl, { cache: "reload" })))
      .then((response) => response.blob())
      .then(unwrapped)
      .then((blob) => document.head.append(element("script", { src: URL.createObjectURL(blob), onload, onerror: giveUp })))
      .catch(giveUp);
  });
  return plotlyLoaded;
}

// Figures name their neutral colours, as only the browser knows the theme for certain.
function themeOf(node) {
  const style = getComputedStyle(node);
  const paper = style.getPropertyValue("--st-background-color").trim() || "#ffffff";
  const dark = Number.parseInt(paper.slice(1, 3), 16) < 128;
  return { ...settings.themes[dark ? "dark" : "light"], "@paper": paper, "@font": style.fontFamily };
}

export function themed(value, theme, key = "") {
  if (typeof value === "string") return /(color|family)$/.test(key) ? (theme[value] ?? value) : value;
  if (Array.isArray(value)) return typeof value[0] === "object" ? value.map((item) => themed(item, theme)) : value;
  if (value === null || typeof value !== "object") return value;
  return Object.fromEntries(Object.entries(value).map(([name, inner]) => [name, themed(inner, theme, name)]));
}

// The figure to draw. During an animation, the current frame replaces some of its layers.
export function composed(root) {
  const { figure, frame } = root;
  if (!frame) return figure;
  const kept = figure.data.filter((trace) => !frame.replaces.includes(trace.meta));
  const data = [...frame.under, ...kept, ...frame.over];
  return { data, layout: { ...figure.layout, images: frame.images ?? figure.layout.images } };
}

function resizeMarkers(data, factor) {
  for (const { marker } of data) {
    if (typeof marker?.size === "number") marker.size *= factor;
    else if (Array.isArray(marker?.size)) marker.size = marker.size.map((size) => size * factor);
  }
}

// Splits a figure into what a slider usually changes (coordinates and images) and everything else.
function fingerprint(data, { images = [], ...layout }) {
  // Plotly hides an empty trace, and only a full redraw takes its old marks away.
  const canMove = (trace) => ["model", "points"].includes(trace.meta) && trace.x.length > 0;
  const rest = [layout, images.map(({ source, ...place }) => place), data.map((trace) => (canMove(trace) ? { ...trace, x: 0, y: 0 } : trace))];
  return {
    looks: JSON.stringify(rest),
    pictures: images.map((image) => image.source),
    places: data.map((trace) => canMove(trace) && JSON.stringify([trace.x, trace.y])),
  };
}

// Plotly.react restyles every point, which takes most of a redraw. This touches only what moved.
async function moveInPlace(Plotly, root, before, now, data) {
  const traces = [...data.keys()].filter((index) => before.places[index] !== now.places[index]);
  const atOnce = { mode: "immediate", transition: { duration: 0 }, frame: { duration: 0, redraw: false } };
  const pictures = now.pictures.map((source, index) => [`images[${index}].source`, source]);
  if (`${before.pictures}` !== `${now.pictures}`) await Plotly.relayout(root, Object.fromEntries(pictures));
  if (traces.length) await Plotly.animate(root, { traces, data: traces.map((index) => ({ x: data[index].x, y: data[index].y })) }, atOnce);
}

// Zooms a chart without the server. Zooming right out draws it afresh, as does having no ranges.
function showRanges(Plotly, root, ranges) {
  const widthOf = (/** @type {number[][]} */ [across]) => Math.abs(across[1] - across[0]);
  if (root.shown) root.wholeWidth = widthOf(drawnRanges(root));
  root.shown = null;
  if (ranges && widthOf(ranges) < 0.999 * root.wholeWidth) Plotly.relayout(root, { "xaxis.range": ranges[0], "yaxis.range": ranges[1] });
  else draw(root);
}

const afterPaint = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));

const atMost = (/** @type {number} */ ms, /** @type {Promise<any>} */ awaited) =>
  Promise.race([Promise.allSettled([awaited]), new Promise((done) => setTimeout(done, ms))]);

// With a time limit, as Plotly may never finish a move that a redraw interrupts.
const mainPlotDrawn = () => atMost(MAIN_FIRST_MS, charts.get("main")?.drawn);

// Schedules a redraw, unless one is already waiting. The main plot is drawn first.
export function draw(root) {
  if (root.waiting) return;
  root.waiting = true;
  root.drawn = redraw(root);
}

async function redraw(root) {
  const Plotly = await loadPlotly();
  // Plotly measures each label once, so it must be in its own font.
  if (!root.dataset.drawn) await atMost(FONT_MS, document.fonts.load(`1em ${getComputedStyle(root).fontFamily}`));
  if (root.dataset.name !== "main") await mainPlotDrawn().then(afterPaint).then(afterPaint);
  root.waiting = false;
  if (!root.isConnected || !root.clientWidth) return;
  const { data, layout } = themed(composed(root), themeOf(root));
  if (matchMedia("(pointer: coarse)").matches) layout.dragmode = false;
  if (root.tool && root.dataset.name === "main" && root.clientWidth < NARROW_PX) resizeMarkers(data, 0.72);
  enlarge(data, layout);
  Object.assign(layout, { width: root.clientWidth, height: root.clientHeight });
  const legend = legendHeight(root);
  makeRoom(data, layout, legend);
  const config = { displayModeBar: false, doubleClick: root.tool ? false : "reset", showTips: false, showAxisDragHandles: false };
  const [before, now] = [root.shown, fingerprint(data, layout)];
  root.shown = now;
  if (before?.looks === now.looks) await moveInPlace(Plotly, root, before, now, data);
  else await Plotly.react(root, data, layout, config);
  // A long legend makes the chart taller, so that the plot keeps its size.
  const extra = Math.max(Math.ceil((root._fullLayout?._size.t ?? 0) - USUAL_TOP_PX * typeSize().scale), 0);
  root.style.setProperty("--legend", `${extra}px`);
  if (root.clientHeight !== layout.height || (layout.title && legend !== legendHeight(root))) return draw(root);
  root.toggleAttribute("data-clickable", Boolean(layout.meta?.click));
  if ((root.tool || layout.meta?.click) && !root.listening) listen(root);
  if (root.dataset.name === "main" && !root.dataset.drawn) makeZoomable(root, (ranges) => showRanges(Plotly, root, ranges));
  root.dataset.drawn = Number(root.dataset.drawn ?? 0) + 1;
}

// Scrolls to the plot on a phone, where a control can be a long way below it.
export function revealPlot() {
  if (matchMedia("(max-width: 700px)").matches) charts.get("main")?.scrollIntoView({ behavior: "smooth" });
}

export function chart(root, { name, figure, summary, height, tool }) {
  Object.assign(root, { figure, tool, frame: null, height: Number(height) || 0 });
  Object.assign(root.dataset, { name, tool });
  root.style.setProperty("--height", typeof height === "number" ? inRem(height) : height);
  root.setAttribute("role", "img");
  root.setAttribute("aria-label", summary);
  charts.set(name, root);
  if (!root.sizes) {
    root.sizes = new ResizeObserver(() => {
      const drawn = root.layout;
      if (drawn?.width !== root.clientWidth || drawn?.height !== root.clientHeight) draw(root);
    });
    root.sizes.observe(root);
  }
  if (name === "main") dispatchEvent(new Event("pg-new-plot"));
  draw(root);
  return () => {
    root.sizes.disconnect();
    if (charts.get(name) === root) charts.delete(name);
    plotlyLoaded.then((Plotly) => Plotly.purge(root));
  };
}
