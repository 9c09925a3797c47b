// Room for a chart's words: Plotly lets a long title run off the edge, or under the legend.

import { wrapText } from "./measure.js";

const LINE_SPACING = 1.3;
// What the other axis's labels take from the length of this one.
const AXIS_INSET_LETTERS = 6.7;

/** The number of lines that it now has. */
function wrapTitle(title, room, { size, family }) {
  if (!title?.text) return 0;
  const font = `${title.font?.size ?? 1.2 * size}px ${family}`;
  const lines = title.text.split("<br>").flatMap((line) => wrapText(line, room, font));
  title.text = lines.join("<br>");
  return lines.length;
}

export const legendHeight = (drawn) => (drawn._fullLayout?.showlegend ? (drawn._fullLayout.legend?._height ?? 0) : 0);

/** `legend` is the legend's height, which is known only once it has been drawn. */
export function makeRoom(data, layout, legend) {
  // Groups flow like words, where plain entries would all be as wide as the widest.
  for (const [index, trace] of data.entries()) if (trace.showlegend) trace.legendgroup = `${index}`;
  Object.assign(layout.legend, { traceorder: "grouped", tracegroupgap: 0, maxheight: 4000 });
  const { title, margin, font } = layout;
  const lines = title?.yref === "container" ? wrapTitle(title, layout.width - 16, font) : 0;
  if (lines) {
    const size = title.font.size;
    // Only this anchor, the first line's foot, holds for any number of lines.
    Object.assign(title, { y: 1 - (LINE_SPACING * size) / layout.height, yanchor: "bottom" });
    margin.t = Math.max(margin.t, (lines * LINE_SPACING + 0.6) * size + legend);
  }
  wrapTitle(layout.xaxis?.title, layout.width - AXIS_INSET_LETTERS * font.size, font);
  wrapTitle(layout.yaxis?.title, layout.height - Math.max(margin.t + margin.b, 50), font);
}
