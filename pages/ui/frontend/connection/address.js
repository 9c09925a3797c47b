// Writes the address and the history, and restores a visit on a server that has lost it.

import { dropInBox, followAddress, isConnected, navLinkAt, takeOverHistory, writeHistory } from "../internals.js";
import { keep, keepDropped, kept, saveEvents, saveTab, sinceBackup, tab } from "./kept.js";
import { allowAll, confirmed, heard, outbox, post, resend, send } from "./outbox.js";

const RETRY_WRITE_MS = 2000;
// If a file has not arrived after this long, the events that wait for it are sent anyway.
const UPLOAD_MS = 60_000;

const trail = {
  // The gesture that made the current entry.
  gesture: 0,
  // Addresses from before this event are ignored, as the user has pressed Back since then.
  from: 0,
  isFirst: true,
  retry: 0,
  lastFile: "",
  // The timer of a file that is on its way to the server again.
  upload: 0,
};

const here = () => location.pathname + location.search;
const canonical = (/** @type {URL | Location} */ url) => `${url.pathname}?${new URLSearchParams(url.search)}`;

export function watchHistory() {
  takeOverHistory(openHere);
  addEventListener("click", clickedTopBar, true);
  if (!tab.backup) return;
  // The tab was reloaded or opened another link to the app, so its earlier work continues.
  outbox.nextNumber = Math.max(outbox.nextNumber, tab.number, sinceBackup.events.at(-1)?.number ?? 0);
  outbox.lastAllowed = 0;
  if (sinceBackup.address !== canonical(location)) openHere();
  else if (sinceBackup.events.at(-1)?.live) post({});
}

function noteAddress() {
  sinceBackup.address = canonical(location);
  saveEvents();
}

function openHere() {
  post({ action: "open", link: here() });
  noteAddress();
  Object.assign(trail, { gesture: 0, from: outbox.nextNumber });
}

// Streamlit's own change of page would overtake the events that are still waiting.
function clickedTopBar(/** @type {any} */ event) {
  const link = navLinkAt(event.target);
  if (!link || (!outbox.events.length && isConnected())) return;
  event.preventDefault();
  event.stopPropagation();
  send({ action: "go-to", destination: link.pathname.split("/").at(-1), page: "" });
}

/** Handles the first part of each answer: the state after the events so far, before it is drawn. */
export function address(/** @type {any} */ head) {
  if (head.visit !== outbox.visit) {
    outbox.visit = head.visit;
    if (tab.backup) return resume();
  }
  const applied = outbox.events.filter(({ number }) => outbox.lastHeard < number && number <= head.number);
  if (head.number < trail.from) return;
  heard(head.number);
  if (head.page === head.script) outbox.page = head.page;
  if (head.query === undefined) return;
  Object.assign(tab, { visit: head.visit, number: head.number, backup: head.backup });
  saveTab();
  const keeping = Object.entries(head.omitted).map(([digest, text]) => keep(digest, new File([text], "")));
  if (trail.lastFile !== `${head.visit} ${head.lastFile.count}`) {
    keeping.push(keepDropped(head.lastFile));
    endUpload();
  }
  trail.lastFile = `${head.visit} ${head.lastFile.count}`;
  busyWith(Promise.all(keeping));
  writeAddress(head, applied.at(-1));
  if (head.page === head.script) return;
  document.body.dataset.busy = "";
  followAddress();
}

function resume() {
  const number = Math.max(tab.number, 1);
  outbox.events = [{ action: "resume", backup: tab.backup, link: here(), number }, ...sinceBackup.events];
  // An address that is still to be opened replaces the work, so its files need not come first.
  const lastAllowed = outbox.events.some(({ action }) => action === "open") ? Number.POSITIVE_INFINITY : number;
  Object.assign(outbox, { lastHeard: 0, lastDone: 0, lastAllowed });
  endUpload();
  trail.from = Math.max(trail.from, number);
  asked.clear();
  document.body.dataset.busy = document.body.dataset.restoring = "";
  resend();
}

function endUpload() {
  clearTimeout(trail.upload);
  trail.upload = 0;
}

function writeAddress(/** @type {{page: string, query: string}} */ { page, query }, /** @type {any} */ cause) {
  const url = new URL(page, location.href);
  const embedding = [...new URLSearchParams(location.search)].filter(([key]) => key.startsWith("embed"));
  url.search = [query, `${new URLSearchParams(embedding)}`].filter(Boolean).join("&");
  // If no event caused the change, it came from a file box or the top bar.
  const isNew = cause ? Boolean(cause.gesture) && cause.gesture !== trail.gesture : !trail.isFirst;
  trail.isFirst = false;
  clearTimeout(trail.retry);
  if (canonical(url) === canonical(location)) return noteAddress();
  const write = () => {
    try {
      writeHistory(url, isNew);
      trail.gesture = cause?.gesture ?? 0;
      noteAddress();
    } catch {
      // Safari allows 100 writes in 10 seconds.
      trail.retry = setTimeout(write, RETRY_WRITE_MS);
    }
  };
  write();
}

let pendingWrites = 0;

async function busyWith(/** @type {Promise<any>} */ write) {
  pendingWrites++;
  document.body.dataset.storing = "";
  await write;
  if (!--pendingWrites) delete document.body.dataset.storing;
}

// The files that were resent but that the server still lacks. It has refused them, so they are not sent again.
let asked = new Set();

/** Handles the last part of each answer, which confirms that the whole page is up to date. */
export async function receipt(/** @type {any} */ { visit, number, page, missingFiles, missingSettings }) {
  if (visit !== outbox.visit || number < trail.from) return;
  const missing = [...missingFiles, missingSettings].filter(Boolean);
  asked = new Set(missing.filter((digest) => asked.has(digest)));
  const wanted = missing.filter((digest) => !asked.has(digest));
  if (wanted.length) document.body.dataset.restoring = "";
  document.body.dataset.page = page;
  confirmed(number);
  if (trail.upload) return;
  for (const digest of wanted) {
    asked.add(digest);
    trail.upload = setTimeout(goOn, UPLOAD_MS);
    const file = await kept(digest);
    if (file && digest !== missingSettings) return dropInBox(file);
    if (file) post({ action: "complete", omitted: await file.text() });
    endUpload();
  }
  goOn();
}

function goOn() {
  endUpload();
  allowAll();
  delete document.body.dataset.restoring;
}
