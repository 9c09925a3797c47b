// The entry point. The other components are stubs that wait for `window.playground`.

let settings;

function start(component) {
  settings = component.data;
  if (!document.getElementById("pg-style")) document.head.append(element("style", { id: "pg-style" }, settings.css));
  outbox.transmit = (events) => component.setStateValue("events", events);
  loadPlotly(settings.plotlyUrl);
}

// Streamlit may load this module again on another page; the first copy keeps the state.
window.playground ??= { start, form, chart, player, receipt };

export default function (component) {
  window.playground.start(component);
  dispatchEvent(new Event("playground-ready"));
}
