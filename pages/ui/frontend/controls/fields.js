// One builder for each kind of control. Each returns a node with a `show(spec)` method.

import { iframeOf, LOCAL_ACTIONS, request } from "./actions.js";
import { blanksField } from "./blanks.js";
import { revealPlot } from "../pictures/chart.js";
import { arrange, element, newId } from "../page/dom.js";
import { columnTableField } from "./column-table.js";
import { gridField } from "./grid.js";
import { dropInBox } from "../internals.js";
import { menuField } from "../saving/menu.js";
import { isPending, outbox, send, whenIdle } from "../connection/outbox.js";
import { ownTabLink, uploadsAreBlocked } from "./own-tab.js";
import { searchField } from "./search.js";
import { typedBox } from "./typing.js";

const setValue = (spec, value, live = false) =>
  send(spec.event ? { ...spec.event, value, live, key: spec.key } : { set: { [spec.key]: value }, live });

function labelled(spec, tag, id, ...controls) {
  const name = element(tag === "label" ? "label" : "span", { class: "name", for: tag === "label" && id, id: `${id}-name` }, spec.label);
  const help = spec.help ? element("span", { class: "help", id: `${id}-help`, role: "tooltip" }, spec.help) : null;
  const classes = `field ${spec.kind} ${spec.bare ? "bare" : ""}`;
  return element("div", { class: classes, "data-key": spec.key }, name, ...controls, help);
}

const described = (spec, id) => ({ "aria-describedby": spec.help && `${id}-help` });

function sliderField(spec) {
  const id = newId();
  let stops = [];
  let held = false;
  let movedWhileHeld = false;
  const range = element("input", { type: "range", id, min: 0, step: 1, ...described(spec, id) });
  const typed = element("input", { type: "text", class: "value", "aria-label": `${spec.label}, exact value`, spellcheck: "false" });
  const showTyped = typedBox(typed, (text) => setValue(spec, text.trim()));
  const paint = () => {
    const label = stops[range.value].at(-1);
    showTyped(label);
    range.setAttribute("aria-valuetext", label);
    range.style.setProperty("--filled", `${(100 * range.value) / Math.max(range.max, 1)}%`);
  };
  const release = () => {
    held = false;
    if (movedWhileHeld) setValue(spec, stops[range.value][0]);
    movedWhileHeld = false;
  };
  range.onpointerdown = () => (held = true);
  range.onpointerup = range.onpointercancel = range.onblur = release;
  range.oninput = () => {
    paint();
    movedWhileHeld = held;
    setValue(spec, stops[range.value][0], held);
  };
  typed.onfocus = () => typed.select();
  const node = labelled(spec, "label", id, typed, range);
  node.show = (next) => {
    if (held || "editing" in typed.dataset) return;
    stops = next.stops;
    range.max = stops.length - 1;
    range.value = stops.findIndex(([value]) => value === next.value);
    paint();
  };
  return node;
}

function selectField(spec) {
  const id = newId();
  const options = [];
  for (const [value, label] of spec.options) {
    const [option, group] = [element("option", { value }, label), spec.groups?.[value]];
    if (!group) options.push(option);
    else if (options.at(-1)?.label === group) options.at(-1).append(option);
    else options.push(element("optgroup", { label: group }, option));
  }
  const prompt = spec.prompt ? element("option", { value: "", disabled: "", hidden: "" }, spec.prompt) : null;
  const select = element("select", { id, ...described(spec, id) }, prompt, ...options);
  select.onchange = () => setValue(spec, select.value);
  const node = labelled(spec, "label", id, select);
  node.show = (next) => {
    const known = spec.options.some(([value]) => value === next.value);
    select.value = known ? next.value : "";
    select.classList.toggle("chosen", known && Boolean(spec.prompt));
  };
  return node;
}

// A menu for each size in a list. The menus after the first empty one are disabled.
function sizesField(spec) {
  const id = newId();
  const menus = Array.from({ length: spec.maxCount }, (_, at) => {
    const sizes = Array.from({ length: spec.largest }, (__, index) => element("option", {}, `${index + 1}`));
    const none = at ? element("option", { value: "" }, "–") : null;
    return element("select", { "aria-label": `${spec.label}: ${at + 1}`, ...described(spec, id) }, none, ...sizes);
  });
  const node = labelled(spec, "span", id, ...menus);
  node.show = ({ value }) => {
    const sizes = value.split(",");
    menus.forEach((menu, at) => {
      Object.assign(menu, { value: sizes[at] ?? "", disabled: at > sizes.length });
    });
  };
  node.onchange = () => {
    const value = menus.map((menu) => menu.value).filter(Boolean).join(",");
    node.show({ value });
    setValue(spec, value);
  };
  return node;
}

// Segments, tabs and thumbnails are all radio buttons; `checks` are the same with several allowed.
function optionsField(spec) {
  const id = newId();
  const many = spec.kind === "checks";
  const inputs = [];
  const options = spec.options.map(([value, label, ...more]) => {
    const extra = more[0] ?? {};
    const input = element("input", { type: many ? "checkbox" : "radio", name: id, value });
    input.onchange = () => setValue(spec, many ? inputs.filter((box) => box.checked).map((box) => box.value) : value);
    inputs.push(input);
    const picture = extra.image ? element("img", { src: extra.image, alt: "" }) : null;
    const mark = extra.mark ? element("i", { style: `color:${extra.colour}`, "aria-hidden": "true" }, extra.mark) : null;
    const detail = extra.detail ? element("small", {}, extra.detail) : null;
    return element("label", {}, input, picture, mark, element("span", {}, label), detail);
  });
  const role = many ? "group" : "radiogroup";
  const group = element("div", { class: "options", role, "aria-labelledby": `${id}-name`, ...described(spec, id) }, ...options);
  const node = labelled(spec, "span", id, group);
  node.show = (next) => {
    for (const input of inputs) input.checked = [next.value].flat().includes(input.value);
  };
  return node;
}

// Cards are buttons, because with radio buttons an arrow key would open each card that it passes.
function cardsField(spec) {
  const cards = spec.options.map(([value, label, { image, detail }]) =>
    element(
      "button",
      { type: "button", onclick: () => setValue(spec, value) },
      element("img", { src: image, alt: "" }),
      element("b", {}, label),
      element("small", {}, detail),
    ),
  );
  return Object.assign(element("div", { class: "cards", role: "group", "aria-label": spec.label }, ...cards), { show() {} });
}

function textField(spec) {
  const id = newId();
  const shared = { id, placeholder: spec.prompt, maxlength: spec.longest, ...described(spec, id) };
  const input = spec.lines
    ? element("textarea", { ...shared, rows: spec.lines, style: `--lines:${spec.lines}` })
    : element("input", { ...shared, type: "text" });
  const show = typedBox(input, (text) => setValue(spec, text));
  return Object.assign(labelled(spec, "label", id, input), { show: (next) => show(next.value) });
}

function buttonField(spec) {
  const button = element("button", { type: "button", class: spec.primary && "primary", title: spec.help, "data-file": spec.event?.name }, spec.label);
  let now = spec;
  button.show = (next) => {
    now = next;
    button.disabled = Boolean(next.disabled);
    button.ariaKeyShortcuts = next.shortcut ?? null;
  };
  button.onclick = async () => {
    if (now.local) {
      // The link and the pictures must hold what was typed just before the click.
      await whenIdle();
      return LOCAL_ACTIONS[now.local](now, button);
    }
    if (now.event.action === "download") return request(now.event);
    send(now.event);
    if (Object.keys(now.event.set ?? {}).some((key) => key.startsWith("model."))) revealPlot();
  };
  return button;
}

function embedField(spec) {
  const id = newId();
  const code = element("textarea", { id, rows: 3, readonly: "", onfocus: () => code.select() });
  return Object.assign(labelled(spec, "label", id, code), { show: (next) => (code.value = iframeOf(next.link)) });
}

// Pasted cells are uploaded as a file.
function pasteField(spec) {
  if (uploadsAreBlocked()) return Object.assign(ownTabLink("paste a table"), { show() {} });
  const id = newId();
  const cells = element("textarea", { id, rows: 12, spellcheck: "false" });
  const use = (event) => event.detail > 1 || dropInBox(new File([cells.value], spec.name));
  const button = element("button", { type: "button", class: "primary", onclick: use }, "Use this table");
  return Object.assign(labelled(spec, "label", id, cells, button), { show() {} });
}

const plain = (tag, className) => (spec) => Object.assign(element(tag, { class: className }, spec.label), { show() {} });

function groupField(spec) {
  const body = element("div", { class: spec.kind === "fold" ? "stack" : spec.kind });
  const node = spec.kind === "fold" ? element("details", { open: spec.open }, element("summary", {}, spec.label), body) : body;
  node.show = (next) => {
    if (spec.kind === "fold") node.firstChild.textContent = next.label;
    showFields(body, next.children);
  };
  return node;
}

const FIELDS = {
  slider: sliderField,
  select: selectField,
  sizes: sizesField,
  search: searchField,
  "column-table": columnTableField,
  segments: optionsField,
  tabs: optionsField,
  tiles: optionsField,
  checks: optionsField,
  cards: cardsField,
  text: textField,
  prose: textField,
  list: optionsField,
  grid: gridField,
  blanks: blanksField,
  paste: pasteField,
  embed: embedField,
  button: buttonField,
  menu: menuField,
  heading: plain("h2", "heading"),
  note: plain("p", "note"),
  "mouse-note": plain("p", "note mouse-only"),
  "touch-note": plain("p", "note touch-only"),
  status: plain("p", "status"),
  fold: groupField,
  row: groupField,
  stack: groupField,
  columns: groupField,
};

// Nodes are kept while their shape is the same, so that focus and a drag survive each redraw.
function showFields(parent, specs) {
  const unused = [...parent.children];
  const nodes = specs.map((spec) => {
    const shape = JSON.stringify([spec.kind, spec.key, spec.key && spec.children ? null : spec.label, spec.help, spec.options, spec.key && spec.event]);
    const index = unused.findIndex((node) => node.shape === shape);
    const node = index < 0 ? Object.assign(FIELDS[spec.kind](spec), { shape }) : unused.splice(index, 1)[0];
    if (index < 0 || !isPending(spec.key)) node.show(spec);
    return node;
  });
  arrange(parent, nodes);
}

export function form(root, { fields }) {
  outbox.onIdle.delete(root.refresh);
  // Once every event is confirmed, a choice that the server refused is reset.
  root.refresh = () => showFields(root, fields);
  outbox.onIdle.add(root.refresh);
  root.refresh();
  return () => outbox.onIdle.delete(root.refresh);
}
