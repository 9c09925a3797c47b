// Copies the link, saves Compare's slide, and fetches the files that the server writes.

import { loadPlotly } from "../pictures/chart.js";
import { download, element } from "../page/dom.js";
import { still } from "../saving/images.js";
import { outbox, send } from "../connection/outbox.js";
import { CAPTION, painted, SLIDE } from "../saving/slides.js";

const EMBEDDED = { width: 900, height: 560 };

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

export const LOCAL_ACTIONS = {
  copyLink: (spec, button) => copy(addressOf(spec.link), button),

  copyIframe: (spec, button) => copy(iframeOf(spec.link), button),

  async saveSlide(spec, button) {
    const plots = [...document.querySelectorAll('.pg-chart[data-name^="compared-"]')];
    if (!plots.length) return confirmOn(button, "No plots here");
    const across = plots.length === 4 ? 2 : Math.min(plots.length, 3);
    const down = Math.ceil(plots.length / across);
    const [width, room] = [Math.floor(SLIDE.width / across), SLIDE.height - CAPTION.line - CAPTION.margin];
    const height = Math.floor(Math.min(room / down, width + 100));
    const Plotly = await loadPlotly();
    const placed = plots.map((root, at) => ({
      picture: still(Plotly, root, { width, height }, root.ariaLabel.split(/: (?!.*: )/)),
      box: { x: (at % across) * width, y: (room - down * height) / 2 + Math.floor(at / across) * height, width, height },
    }));
    (await painted(SLIDE, 2, placed, spec.caption)).toBlob((blob) => download("comparison.png", blob));
  },
};

// The files that have been asked for, by the number of the request.
const requested = new Map();

export function request(/** @type {{action: string, name: string}} */ event, onArrival = () => {}) {
  // A second click is ignored while the first download is pending.
  if (outbox.events.some(({ number }) => requested.get(number)?.name === event.name)) return;
  send({ ...event, site: addressOf("./") });
  requested.set(outbox.nextNumber, { name: event.name, onArrival });
}

export async function delivery(/** @type {{data: Uint8Array<ArrayBuffer>}} */ { data }) {
  const end = data.indexOf("\n".charCodeAt(0));
  const number = Number(new TextDecoder().decode(data.subarray(0, end)));
  if (!requested.has(number)) return;
  const { name, onArrival } = requested.get(number);
  requested.delete(number);
  const content = new Blob([data.subarray(end + 1)]).stream().pipeThrough(new DecompressionStream("gzip"));
  download(name, await new Response(content).blob());
  onArrival();
}
