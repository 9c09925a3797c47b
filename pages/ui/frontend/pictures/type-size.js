// Charts and trees are made for a laptop. On a projector they grow here, as the page's text does.

const USUAL_REM_PX = 15;
// Ticks may be this much smaller than other text.
const TICK_SHARE = 0.85;

/** How much larger than usual the page is, and the minimum font size, which present.css sets. */
export function typeSize() {
  const style = getComputedStyle(document.documentElement);
  const rem = Number.parseFloat(style.fontSize);
  const minFont = rem * (Number.parseFloat(style.getPropertyValue("--pg-min-font")) || 0);
  return { scale: minFont ? rem / USUAL_REM_PX : 1, minFont };
}

/** A length for the style sheet that grows with the page. */
export const inRem = (/** @type {number} */ pixels) => `${pixels / USUAL_REM_PX}rem`;

// The lengths in pixels, by the name of the object that holds them.
/** @type {[RegExp, string[]][]} */
const LENGTHS = [
  [/^(line|error_[xy])$/, ["width", "thickness"]],
  [/^marker$/, ["size"]],
  [/^margin$/, ["l", "r", "t", "b"]],
  [/^colorbar$/, ["thickness"]],
  [/^title$/, ["standoff"]],
  [/^[xy]axis\d*$/, ["ticklabelstandoff"]],
];

function grow(part, name, size) {
  if (Array.isArray(part)) {
    if (typeof part[0] === "object") for (const item of part) grow(item, name, size);
    return;
  }
  if (part === null || typeof part !== "object") return;
  if (/^[xyz]axis\d*$/.test(name)) part.tickfont = { size: 1, ...part.tickfont };
  // A 3-D view doesn't thin its ticks to suit their size.
  if (name === "scene") for (const axis of "xyz") part[`${axis}axis`] = { nticks: 4, ...part[`${axis}axis`] };
  if (name.endsWith("font") && typeof part.size === "number") {
    part.size = Math.max(part.size * size.scale, size.minFont * (name === "tickfont" ? TICK_SHARE : 1));
  }
  for (const key of LENGTHS.find(([holder]) => holder.test(name))?.[1] ?? []) {
    if (typeof part[key] === "number") part[key] *= size.scale;
    else if (Array.isArray(part[key])) part[key] = part[key].map((length) => length * size.scale);
  }
  for (const [key, inner] of Object.entries(part)) grow(inner, key, size);
}

/** Enlarges every font, line and marker of a figure, in place. */
export function enlarge(data, layout) {
  const size = typeSize();
  if (!size.minFont) return;
  layout.hoverlabel = { font: { size: layout.font.size }, ...layout.hoverlabel };
  // Plotly's own gap under a legend is fixed, and the top tick would reach it.
  if (layout.legend?.y === 1) layout.legend.y = 1.015;
  grow([...data, layout], "", size);
}
