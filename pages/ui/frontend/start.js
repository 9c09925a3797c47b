// The entry point. The other components are stubs that wait for `window.playground`.

import { delivery, watchTreeClicks } from "./actions.js";
import { address, receipt, watchHistory } from "./address.js";
import { blocks } from "./blocks.js";
import { loadPlotly } from "./chart.js";
import { element, settings } from "./dom.js";
import { loadTab, sweep, watchFileBoxes } from "./kept.js";
import { outbox, resend, watchConnection } from "./outbox.js";

function start(/** @type {any} */ component) {
  outbox.transmit = (mail) => component.setStateValue("mail", mail);
  if (settings.css) {
    // What was sent while the last page was going may have reached nobody.
    if (outbox.events.some((event) => event.number > outbox.lastHeard)) resend();
    return;
  }
  Object.assign(settings, component.data);
  document.head.append(element("style", {}, settings.css));
  loadTab();
  sweep();
  for (const watch of [watchHistory, watchConnection, watchFileBoxes, watchTreeClicks]) watch();
  loadPlotly();
}

export default function (/** @type {any} */ component) {
  /** @type {any} */
  const shared = window;
  // Streamlit may load this module again on another page; the first copy keeps the state.
  shared.playground ??= { start, address, blocks, delivery, receipt };
  shared.playground.start(component);
  dispatchEvent(new Event("playground-ready"));
}
