// Small DOM helpers. Text only ever enters the page as text, never as markup.

/** @type {{css?: string, themes?: any, plotlyUrl?: string, katexUrl?: string, formulaPattern?: string, uploadsNeedCookie?: boolean}} */
export const settings = {};

/** @returns {any} */
export function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined && value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child !== undefined && child !== null));
  return node;
}

/** @returns {any} */
export function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) if (value) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// The one node that a component owns, made on its first render.
export function rootOf(component, className) {
  const parent = component.parentElement;
  return parent.querySelector(`:scope > .${className}`) ?? parent.appendChild(element("div", { class: className }));
}

// Moving a node would take its focus away, so only those out of place are touched.
export function arrange(parent, nodes) {
  for (const child of [...parent.children]) if (!nodes.includes(child)) child.remove();
  nodes.forEach((node, index) => {
    if (parent.children[index] !== node) parent.insertBefore(node, parent.children[index] ?? null);
  });
}

export function download(/** @type {string} */ name, /** @type {Blob | string} */ content) {
  const url = URL.createObjectURL(new Blob([content], { type: "application/octet-stream" }));
  element("a", { href: url, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60_000);
}

export const decoded = (/** @type {Uint8Array} */ json) => JSON.parse(new TextDecoder().decode(json));

let lastId = 0;
export const newId = () => `pg-${++lastId}`;
