// Small DOM helpers. Text only ever enters the page as text, never as markup.

function element(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node[name] = value;
    else if (value !== undefined && value !== null && value !== false) node.setAttribute(name, value);
  }
  node.append(...children.filter((child) => child !== undefined && child !== null));
  return node;
}

// The one node that a component owns, made on its first render.
function rootOf(component, className) {
  const parent = component.parentElement;
  return parent.querySelector(`:scope > .${className}`) ?? parent.appendChild(element("div", { class: className }));
}

function download(name, url) {
  element("a", { href: url, download: name }).click();
}

let lastId = 0;
const newId = () => `pg-${++lastId}`;
