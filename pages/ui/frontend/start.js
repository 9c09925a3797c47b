// The entry point. The other components are stubs that wait for `window.playground`.

import { delivery } from "./controls/actions.js";
import { watchSlash } from "./controls/search.js";
import { watchHistory } from "./connection/address.js";
import { watchAlerts } from "./page/alerts.js";
import { blocks } from "./page/blocks.js";
import { loadPlotly } from "./pictures/chart.js";
import { watchClicker } from "./page/clicker.js";
import { element, settings } from "./page/dom.js";
import { loadTab, deleteOldFiles, watchFileBoxes } from "./connection/kept.js";
import { outbox, resend, watchConnection } from "./connection/outbox.js";
import { ownTab } from "./controls/own-tab.js";
import { watchSliders } from "./page/pinned-plot.js";
import { expectProgress } from "./page/progress.js";
import { watchPrinting } from "./saving/print.js";
import { watchTabOrder } from "./page/tab-order.js";
import { slot, update } from "./connection/updates.js";

function connect(/** @type {any} */ component) {
  outbox.transmit = (mail) => {
    expectProgress();
    component.setStateValue("mail", mail);
  };
  // Events that were sent during a change of page may have been lost.
  if (outbox.events.some((event) => event.number > outbox.lastHeard)) resend();
}

function start(/** @type {any} */ component) {
  // Without the delay, Streamlit could merge this with another message and run only the fragment.
  outbox.wake = () => void setTimeout(() => component.setStateValue("wake", performance.now()), 50);
  if (settings.css) return;
  Object.assign(settings, component.data);
  document.head.append(element("style", {}, settings.css));
  if (new URLSearchParams(location.search).get("embed")?.toLowerCase() === "true") document.body.dataset.embedded = "";
  loadTab();
  deleteOldFiles();
  for (const watch of [watchHistory, watchConnection, watchFileBoxes, watchAlerts, watchTabOrder, watchSliders, watchClicker, watchSlash, watchPrinting]) watch();
  loadPlotly();
}

export default function (/** @type {any} */ component) {
  /** @type {any} */
  const shared = window;
  // Streamlit may load this module again on another page; the first copy keeps the state.
  shared.playground ??= { start, outbox: connect, update, slot, blocks, delivery, ownTab };
  shared.playground.start(component);
  dispatchEvent(new Event("playground-ready"));
}
