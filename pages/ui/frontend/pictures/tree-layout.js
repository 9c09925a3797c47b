// Lays out a tree's boxes. The text never shrinks: a tree that is too wide is laid on its side.

import { textWidth, wrapText } from "./measure.js";

export const TREE_TEXT = { size: 12, line: 14, padding: 5, bar: 4 };
const BOX_GAP = 4;
const STEM_INSET = 9;
const NARROWEST_HEADLINE = 112;

// A box for each node, parents first, with its text broken into lines.
function treeBoxes(nodes, family, wording) {
  const [plain, bold] = [400, 700].map((weight) => `${weight} ${TREE_TEXT.size}px ${family}`);
  const widest = (lines, font) => Math.max(0, ...lines.map((line) => textWidth(line, font)));
  const byId = new Map();
  for (const node of nodes) {
    const parent = byId.get(node.parent);
    const depth = parent ? parent.depth + 1 : 0;
    const { headline, room, facts, answer } = wording(node, depth);
    const box = { node, parent, depth, children: [], headline: wrapText(headline, room, bold), facts };
    const answers = parent && answer ? wrapText(answer, 84, plain) : [];
    byId.set(node.id, Object.assign(box, {
      answers,
      answerWidth: widest(answers, plain),
      width: Math.ceil(Math.max(widest(box.headline, bold), widest(facts, plain))) + 2 * TREE_TEXT.padding,
      height: (box.headline.length + facts.length) * TREE_TEXT.line + 2 + TREE_TEXT.bar,
    }));
    parent?.children.push(box);
  }
  return [...byId.values()];
}

function sized(boxes) {
  const farthest = (edge) => Math.ceil(boxes.reduce((max, box) => Math.max(max, edge(box)), 0));
  return { boxes, width: farthest((box) => box.x + box.width), height: farthest((box) => box.y + box.height) };
}

export function topDown(nodes, family) {
  const wording = ({ headline, facts, more, answer }) => ({ headline, room: 120, facts: more ? [...facts, more] : facts, answer });
  const boxes = treeBoxes(nodes, family, wording);
  for (const box of [...boxes].reverse()) {
    box.below = box.children.reduce((sum, child) => sum + child.span, 0);
    box.span = Math.max(box.below, Math.max(box.width, box.answerWidth) + 2 * BOX_GAP);
  }
  /** @type {{height: number, lines: number, y?: number}[]} */
  const levels = [];
  for (const { depth, height, answers } of boxes) {
    const level = levels[depth] ?? { height: 0, lines: 0 };
    levels[depth] = { height: Math.max(level.height, height), lines: Math.max(level.lines, answers.length) };
  }
  levels.forEach((level, depth) => {
    const above = levels[depth - 1];
    level.y = above ? above.y + above.height + 26 + level.lines * TREE_TEXT.line : 0;
  });
  boxes[0].left = 0;
  for (const box of boxes) {
    let left = box.left + (box.span - box.below) / 2;
    for (const child of box.children) [child.left, left] = [left, left + child.span];
  }
  for (const box of [...boxes].reverse()) {
    const ends = box.children.length ? [box.children[0].middle, box.children.at(-1).middle] : [box.left, box.left + box.span];
    const reach = Math.max(box.width, box.answerWidth) / 2 + BOX_GAP;
    box.middle = Math.min(Math.max((ends[0] + ends[1]) / 2, box.left + reach), box.left + box.span - reach);
    Object.assign(box, { x: box.middle - box.width / 2, y: levels[box.depth].y });
  }
  for (const box of boxes.slice(1)) {
    const [from, to] = [box.parent.y + box.parent.height, box.y - 3 - box.answers.length * TREE_TEXT.line];
    box.edge = `M${box.parent.middle},${from} C${box.parent.middle},${to} ${box.middle},${from} ${box.middle},${to}`;
    box.answerAt = { x: box.middle, y: to };
  }
  return { ...sized(boxes), width: Math.ceil(boxes[0].span) };
}

// Puts the leaves in a column on the right, and each split between its branches.
// With `indent`, a branch's answer goes inside its box, which takes less width than on its edge.
function sideways(nodes, family, width, indent = 0) {
  const parents = new Set(nodes.map((node) => node.parent));
  const boxes = treeBoxes(nodes, family, ({ id, headline, facts, more, answer }, depth) => ({
    headline: indent && depth ? `${answer}: ${headline}` : headline,
    room: Math.max(Math.min(width - depth * indent - 20, parents.has(id) ? 200 : 170), NARROWEST_HEADLINE),
    facts: [more ? `${facts[0]}, ${more}` : facts.join(", ")],
    answer: indent ? "" : answer,
  }));
  const ends = boxes.filter((box) => !box.children.length);
  const column = Math.max(...ends.map((box) => box.width));
  for (const box of boxes) {
    box.x = box.parent ? box.parent.x + (indent || STEM_INSET + box.answerWidth + 14) : 0;
    if (!box.children.length) Object.assign(box, { x: Math.max(box.x, width - column), width: column });
  }
  const inset = Math.min(STEM_INSET, indent / 2 || STEM_INSET);
  const taken = [];
  let lastMiddle = 0;
  const inOrder = (box) => {
    const half = Math.ceil(box.children.length / 2);
    return [...box.children.slice(0, half).flatMap(inOrder), box, ...box.children.slice(half).flatMap(inOrder)];
  };
  for (const box of inOrder(boxes[0])) {
    // Its box, its answer and its edge each go below whatever is already in their way.
    const parts = [{ left: box.x, right: box.x + box.width, reach: box.height / 2 }];
    if (box.parent) parts.push({ left: box.parent.x + inset, right: box.x, reach: -2 });
    if (box.answers.length) parts.push({ left: box.x - box.answerWidth - 8, right: box.x, reach: (box.answers.length * TREE_TEXT.line) / 2 });
    const floors = parts.flatMap((part) =>
      taken.filter((other) => other.left < part.right + 2 && part.left < other.right + 2).map((other) => other.bottom + BOX_GAP + part.reach),
    );
    box.middle = lastMiddle = Math.max(lastMiddle, ...parts.map((part) => part.reach), ...floors);
    box.y = box.middle - box.height / 2;
    taken.push(...parts.map((part) => ({ ...part, bottom: box.middle + part.reach })));
  }
  for (const box of boxes.slice(1)) {
    const to = box.x - (box.answers.length ? box.answerWidth + 7 : 0);
    box.edge = `M${box.parent.x + inset},${box.parent.middle} V${box.middle} H${to}`;
    box.answerAt = { x: box.x - 4 - box.answerWidth / 2, y: box.middle - (box.answers.length * TREE_TEXT.line) / 2 - 1 };
  }
  return sized(boxes);
}

/** The top-down layout if it fits in `width`, and otherwise the shortest layout that does. */
export function fittedTree(nodes, family, width) {
  const usual = topDown(nodes, family);
  if (usual.width <= width) return usual;
  const others = [0, 18, 10, 6].map((indent) => sideways(nodes, family, width, indent));
  const fitting = others.filter((layout) => layout.width <= Math.ceil(width));
  const shortest = Math.min(...fitting.map((layout) => layout.height));
  return fitting.find((layout) => layout.height <= 1.15 * shortest) ?? others.at(-1);
}
