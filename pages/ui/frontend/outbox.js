// Everything the user does reaches the server through here, one request at a time.
// An event is sent again until the server confirms it, so none is lost and the last value wins.

// After this long, a newer event interrupts the run that it is waiting for.
const PATIENCE_MS = 400;

const outbox = {
  events: [],
  nextNumber: Date.now(),
  lastSent: 0,
  lastDone: 0,
  sentAt: 0,
  timer: 0,
  transmit: null,
  onIdle: new Set(),
};

function send(event) {
  const last = outbox.events.at(-1);
  const sameKeys = last?.set && event.set && `${Object.keys(last.set)}` === `${Object.keys(event.set)}`;
  if (sameKeys && last.number > outbox.lastSent) outbox.events.pop();
  outbox.events.push({ ...event, number: ++outbox.nextNumber });
  document.body.dataset.busy = "";
  flush();
}

function flush() {
  clearTimeout(outbox.timer);
  const newest = outbox.events.at(-1)?.number ?? 0;
  if (newest <= outbox.lastSent) return;
  const wait = outbox.lastSent > outbox.lastDone ? outbox.sentAt + PATIENCE_MS - performance.now() : 0;
  if (wait > 0) {
    outbox.timer = setTimeout(flush, wait);
    return;
  }
  outbox.lastSent = newest;
  outbox.sentAt = performance.now();
  outbox.transmit([...outbox.events]);
}

// Mounted last on each page, so it says that everything above it is up to date.
function receipt(component) {
  outbox.lastDone = component.data.number;
  outbox.events = outbox.events.filter((event) => event.number > outbox.lastDone);
  document.body.dataset.page = component.data.page;
  flush();
  if (outbox.events.length) return;
  delete document.body.dataset.busy;
  outbox.onIdle.forEach((callback) => callback());
}

const isPending = (key) => outbox.events.some((event) => event.set && key in event.set);
