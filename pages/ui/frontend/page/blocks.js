// Shows a region's blocks. Nodes are reused, so that the focus, a drag and a drawn chart survive an update.

import { chart } from "../pictures/chart.js";
import { arrange, decoded, element, rootOf } from "./dom.js";
import { form } from "../controls/fields.js";
import { noteLandmarks } from "./landmarks.js";
import { formula, typeset } from "../pictures/maths.js";
import { network } from "../pictures/network.js";
import { player } from "../pictures/player.js";
import { tree } from "../pictures/tree.js";

/** @typedef {{block: string, [name: string]: any}} Block */

/** @returns {string} */
const firstField = (/** @type {any} */ field) =>
  field?.children ? firstField(field.children[0]) : (field?.key ?? field?.label);

// For each kind of block, `name` identifies its node between updates, and `show` may return a clean-up function.
const KINDS = {
  html: {
    name: (/** @type {Block} */ block) => block.html,
    // The markup is the server's own, with all of the user's text escaped in one place.
    show(/** @type {any} */ node, /** @type {Block} */ block) {
      if (node.firstChild) return;
      node.innerHTML = block.html;
      typeset(node);
    },
  },
  form: { name: (/** @type {Block} */ block) => firstField(block.fields[0]), show: form, isReusable: true },
  chart: { name: (/** @type {Block} */ block) => block.name, show: chart },
  formula: { name: (/** @type {Block} */ block) => block.latex, show: formula },
  player: { name: () => "", show: player },
  treedrawing: { name: () => "", show: tree },
  networkdrawing: { name: () => "", show: network },
  box: {
    name: (/** @type {Block} */ block) => block.kind,
    show(/** @type {any} */ node, /** @type {Block} */ block) {
      node.className = `pg-${block.kind}`;
      showBlocks(node, block.blocks);
      return () => showBlocks(node, []);
    },
  },
};

/** Shows the blocks in `parent`. Unless `isWhole`, the old blocks below them stay visible. */
export function showBlocks(/** @type {Element} */ parent, /** @type {Block[]} */ blocks, isWhole = true) {
  /** @type {any[]} */
  const unused = [...parent.children];
  const take = (/** @type {(node: any) => boolean} */ fits) => {
    const index = unused.findIndex(fits);
    return index < 0 ? undefined : unused.splice(index, 1)[0];
  };
  const names = blocks.map((block) => KINDS[block.block].name(block));
  const same = blocks.map(({ block }, at) => take((node) => node.block === block && node.blockName === names[at]));
  const nodes = blocks.map(({ block }, at) => {
    const node = same[at] ?? take((other) => other.block === block && KINDS[block].isReusable);
    return Object.assign(node ?? element("div", { class: `pg-${block}` }), { block, blockName: names[at] });
  });
  for (const node of isWhole ? unused : []) node.tidy?.();
  arrange(parent, isWhole ? nodes : [...nodes, ...unused]);
  nodes.forEach((node, at) => {
    const { digest } = blocks[at];
    if (digest && digest === node.digest && node.block === "chart") return;
    node.digest = digest;
    node.tidy = KINDS[node.block].show(node, blocks[at]);
  });
}

export function blocks(/** @type {{parentElement: Element, data: Uint8Array}} */ component) {
  const root = rootOf(component, "pg-blocks");
  showBlocks(root, decoded(component.data));
  noteLandmarks();
  return () => showBlocks(root, []);
}
