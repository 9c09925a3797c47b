// Everything the user does reaches the server through here, one request at a time.
// An event is sent again until the server confirms it, so none is lost and the last value wins.

import { isConnected, onConnectionChange } from "../internals.js";
import { element } from "../page/dom.js";
import { saveEvents, sinceBackup } from "./kept.js";

/** @typedef {{number?: number, gesture?: number, page?: string, live?: boolean, [name: string]: any}} Message */

// After this long, a newer event interrupts the run that it is waiting for.
const PATIENCE_MS = 400;
// After this long with no answer from the server, the user is told and the events are sent again.
const SILENCE_MS = 4000;
// After this long, an arrow key starts a new gesture.
const KEY_PAUSE_MS = 2000;

export const outbox = {
  /** @type {Message[]} */
  events: [],
  nextNumber: Date.now(),
  // The numbers of the last event that was sent, the last that was applied, and the last that was drawn.
  lastSent: 0,
  lastHeard: 0,
  lastDone: 0,
  // While a visit is being restored, later events wait for the files that they may need.
  lastAllowed: Number.POSITIVE_INFINITY,
  sentAt: 0,
  timer: 0,
  watchdog: 0,
  // Whether the server has reported progress, and so is slow rather than silent.
  isWorking: false,
  visit: "",
  page: "",
  /** @type {(mail: object) => void} */
  transmit: () => {},
  // Makes the whole page run again. A server that has lost the visit ignores a fragment's rerun.
  wake: () => {},
  /** @type {string[]} */
  held: [],
  /** @type {Set<() => void>} */
  onIdle: new Set(),
};

/** @type {Message & {byKeys?: boolean, time?: number}} */
let previous = {};
let byKeys = false;
addEventListener("keydown", (event) => (byKeys = /^(Arrow|Home|End|Page)/.test(event.key)), true);
addEventListener("pointerdown", () => (byKeys = false), true);

const keysOf = (/** @type {Message} */ event) => `${event.key ?? Object.keys(event.set ?? {})}`;

/** Sends what the user did. A drag, or a run of arrow keys on one control, is one gesture. */
export function send(/** @type {Message} */ event) {
  const sameKeys = keysOf(event) !== "" && keysOf(event) === keysOf(previous);
  const time = performance.now();
  const goesOn = previous.live || (sameKeys && byKeys && previous.byKeys && time - previous.time < KEY_PAUSE_MS);
  const gesture = goesOn ? previous.gesture : outbox.nextNumber + 1;
  // A value that has not been sent yet is replaced by the next one in the same gesture.
  if (sameKeys && goesOn && (outbox.events.at(-1)?.number ?? 0) > outbox.lastSent) {
    outbox.events.pop();
    sinceBackup.events.pop();
  }
  previous = { ...event, gesture, byKeys, time };
  post({ page: outbox.page, ...event, gesture });
}

/** Sends an event that applies to any page, and adds no entry to the history. */
export function post(/** @type {Message} */ event) {
  const numbered = { ...event, number: ++outbox.nextNumber };
  outbox.events.push(numbered);
  sinceBackup.events.push(numbered);
  saveEvents();
  document.body.dataset.busy = "";
  flush();
}

const allowed = () => outbox.events.filter(({ number }) => number <= outbox.lastAllowed);

export function allowAll() {
  outbox.lastAllowed = Number.POSITIVE_INFINITY;
  flush();
}

function flush() {
  clearTimeout(outbox.timer);
  if ((allowed().at(-1)?.number ?? 0) <= outbox.lastSent) return;
  const wait = outbox.lastSent > outbox.lastDone ? outbox.sentAt + PATIENCE_MS - performance.now() : 0;
  if (wait > 0) outbox.timer = setTimeout(flush, wait);
  else resend();
}

export function resend() {
  if (!isConnected()) return;
  outbox.lastSent = allowed().at(-1)?.number ?? outbox.lastSent;
  outbox.sentAt = performance.now();
  outbox.transmit({ visit: outbox.visit, events: allowed(), held: outbox.held, at: outbox.sentAt });
  awaitAnswer();
}

function awaitAnswer() {
  clearTimeout(outbox.watchdog);
  outbox.watchdog = setTimeout(() => {
    if (outbox.lastHeard >= outbox.lastSent) return;
    if (outbox.isWorking) return awaitAnswer();
    showConnection("Waiting for the server. Your changes are kept, and are being sent again.");
    resend();
    if (isConnected()) outbox.wake();
  }, SILENCE_MS);
}

/** The server has applied the events up to `number`, and has yet to draw them. */
export function heard(/** @type {number} */ number) {
  outbox.lastHeard = number;
  if (isConnected()) showConnection("");
}

/** The page is complete up to `number`. */
export function confirmed(/** @type {number} */ number) {
  outbox.lastDone = number;
  outbox.events = outbox.events.filter((event) => event.number > number);
  flush();
  if (outbox.events.length) return;
  delete document.body.dataset.busy;
  for (const callback of [...outbox.onIdle]) callback();
}

/** @returns {Promise<void>} */
export function whenIdle() {
  return new Promise((done) => {
    const once = () => done(void outbox.onIdle.delete(once));
    if (outbox.events.length) outbox.onIdle.add(once);
    else done();
  });
}

export const isPending = (/** @type {string} */ key) =>
  outbox.events.some((event) => event.key === key || (event.set && key in event.set));

const banner = element("p", { class: "pg-connection", role: "status" });

function showConnection(/** @type {string} */ message) {
  if (banner.textContent !== message) banner.textContent = message;
  document.body.toggleAttribute("data-unheard", message !== "");
}

// Streamlit drops what is sent while it is disconnected, and runs nothing when it reconnects.
export function watchConnection() {
  document.body.append(banner);
  onConnectionChange((isUp) => {
    outbox.isWorking = false;
    if (!isUp) return showConnection("The connection is down. Your changes are kept, and will be sent when it is back.");
    resend();
    outbox.wake();
  });
}
