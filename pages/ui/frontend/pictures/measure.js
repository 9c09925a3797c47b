// Text in a drawing doesn't wrap by itself, and only the browser knows how wide it is.

const ruler = document.createElement("canvas").getContext("2d");

export function textWidth(/** @type {string} */ text, /** @type {string} */ font) {
  ruler.font = font;
  return ruler.measureText(text).width;
}

/** Lines of at most `width` pixels. A word is broken only if it is wider than that by itself. */
export function wrapText(/** @type {string} */ text, /** @type {number} */ width, /** @type {string} */ font) {
  const fits = (/** @type {string} */ part) => textWidth(part.trimEnd(), font) <= width;
  // Text is split at spaces, then at underscores, then between letters. An entity such as &lt; is one letter.
  const splitters = [/(?:[<>≤] )?[^ ]+ *| +/gu, /[^_]+_*|_+/gu, /&#?\w+;|\P{M}\p{M}*/gu];
  /** @returns {string[]} */
  const parts = (/** @type {string} */ whole, level = 0) =>
    fits(whole) || level === splitters.length ? [whole] : (whole.match(splitters[level]) ?? []).flatMap((part) => parts(part, level + 1));
  const lines = [""];
  for (const part of parts(text)) {
    if (lines.at(-1) && !fits(lines.at(-1) + part)) lines.push(part);
    else lines[lines.length - 1] += part;
  }
  return lines.map((line) => line.trimEnd());
}
