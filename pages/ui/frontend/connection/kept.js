// What this tab keeps, so that a reload, Back or a new server loses nothing: a copy of the state,
// the events since, the user's files, and settings too large for a link. No other tab can get them.

const STORAGE_KEY = "playground";
const EVENTS_KEY = "playground-events";
const MAX_RELOADS = 3;
const KEEP_MS = 24 * 3600 * 1000;
const KEPT_TYPE = "application/x-playground-kept";

const randomBytes = (/** @type {number} */ count) => crypto.getRandomValues(new Uint8Array(count));

/** @type {{id: string, secret: number[], visit: string, number: number, backup: object | null}} */
export const tab = { id: randomBytes(12).join("-"), secret: [...randomBytes(32)], visit: "", number: 0, backup: null };

// This is written at every event, so it is stored apart from the much larger backup.
/** @type {{address: string, events: any[]}} */
export const sinceBackup = { address: "", events: [] };

// A browser may deny storage or run out of it. The work is then kept only until the page is closed.
async function ifAllowed(/** @type {() => any} */ work) {
  try {
    return await work();
  } catch {
    return undefined;
  }
}

export const saveEvents = () => ifAllowed(() => sessionStorage.setItem(EVENTS_KEY, JSON.stringify(sinceBackup)));

export const saveTab = () =>
  ifAllowed(() => {
    sinceBackup.events = sinceBackup.events.filter(({ number }) => number > tab.number);
    sessionStorage.setItem(STORAGE_KEY, JSON.stringify(tab));
    saveEvents();
  });

export const loadTab = () =>
  ifAllowed(() => {
    Object.assign(tab, JSON.parse(sessionStorage[STORAGE_KEY]));
    const { address, events } = JSON.parse(sessionStorage[EVENTS_KEY]);
    // An event that breaks the page must not break it again after every reload.
    const counted = events.map((event) => ({ ...event, reloads: (event.reloads ?? 0) + 1 }));
    Object.assign(sinceBackup, { address, events: counted.filter(({ reloads }) => reloads <= MAX_RELOADS) });
    saveEvents();
  });

/** @returns {Promise<any>} */
const result = (/** @type {IDBRequest} */ request) =>
  new Promise((done, fail) => Object.assign(request, { onsuccess: () => done(request.result), onerror: fail }));

/** @returns {Promise<IDBObjectStore>} */
async function store() {
  const request = indexedDB.open(STORAGE_KEY);
  request.onupgradeneeded = () => request.result.createObjectStore("files").createIndex("time", "time");
  return (await result(request)).transaction("files", "readwrite").objectStore("files");
}

// Files are encrypted, as the database outlives the tab and the key does not. Plain HTTP has no encryption API.
async function ciphered(/** @type {"encrypt" | "decrypt"} */ way, /** @type {BufferSource} */ iv, /** @type {ArrayBuffer} */ bytes) {
  if (!isSecureContext) return bytes;
  const key = await crypto.subtle.importKey("raw", new Uint8Array(tab.secret), "AES-GCM", false, [way]);
  return crypto.subtle[way]({ name: "AES-GCM", iv }, key, bytes);
}

/** @type {Map<string, Promise<File>>} */
const inMemory = new Map();

export async function keep(/** @type {string} */ digest, /** @type {File} */ file) {
  if (inMemory.has(digest)) return;
  // The bytes are copied, as the file on the disk may be edited later.
  const read = file.arrayBuffer();
  inMemory.set(digest, read.then((bytes) => new File([bytes], file.name, { type: KEPT_TYPE })));
  await ifAllowed(async () => {
    const iv = randomBytes(12);
    const content = JSON.stringify(file.name);
    const bytes = await ciphered("encrypt", iv, await new Blob([content, "\n", await read]).arrayBuffer());
    await result((await store()).put({ iv, bytes, time: Date.now() }, `${tab.id} ${digest}`));
  });
}

/** @returns {Promise<File | undefined>} */
export const kept = (/** @type {string} */ digest) =>
  ifAllowed(async () => {
    if (inMemory.has(digest)) return inMemory.get(digest);
    const { iv, bytes } = await result((await store()).get(`${tab.id} ${digest}`));
    const plain = new Uint8Array(await ciphered("decrypt", iv, bytes));
    const end = plain.indexOf("\n".charCodeAt(0));
    const name = JSON.parse(new TextDecoder().decode(plain.subarray(0, end)));
    return new File([plain.subarray(end + 1)], name, { type: KEPT_TYPE });
  });

/** Deletes what other tabs left more than a day ago. */
export const deleteOldFiles = () =>
  ifAllowed(async () => {
    const files = await store();
    const old = await result(files.index("time").getAllKeys(IDBKeyRange.upperBound(Date.now() - KEEP_MS)));
    for (const key of old) if (!key.startsWith(tab.id)) files.delete(key);
  });

/** @type {File[]} */
let dropped = [];

export function watchFileBoxes() {
  const note = (/** @type {any} */ event) => {
    const file = (event.dataTransfer ?? event.target).files?.[0];
    if (file && file.type !== KEPT_TYPE) dropped.push(file);
  };
  addEventListener("change", note, true);
  addEventListener("drop", note, true);
}

/** Stores the uploaded file of that size under the digest that the server gave it. */
export async function keepDropped(/** @type {{size?: number, digest?: string}} */ { size, digest }) {
  const file = dropped.findLast((one) => one.size === size);
  dropped = dropped.filter((one) => one.size !== size);
  if (file && digest) await keep(digest, file);
}
