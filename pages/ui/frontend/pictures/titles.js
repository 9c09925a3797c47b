// Makes room for a chart's titles, as Plotly lets a long title run off the edge, or under the legend.

import { textWidth, wrapText } from "./measure.js";

const LINE_SPACING = 1.3;
// The length that an axis loses to the other axis's labels.
const AXIS_INSET_LETTERS = 6.7;
// The room for a legend entry's mark.
const MARK_PX = 45;

/** Wraps a title to the width `room`, and returns its number of lines. */
function wrapTitle(title, room, { size, family }) {
  if (!title?.text) return 0;
  const font = `${title.font?.size ?? 1.2 * size}px ${family}`;
  const lines = title.text.split("<br>").flatMap((line) => wrapText(line, room, font));
  title.text = lines.join("<br>");
  return lines.length;
}

// Plotly wraps a legend as if it had no title, so one beside a full line must fit in the margins.
function placeLegendTitle(data, { legend, margin, font, width }) {
  if (!legend.title?.text) return;
  const widthOf = (text, { size }) => textWidth(text, `${size}px ${font.family}`);
  const title = widthOf(legend.title.text, legend.title.font);
  const entries = data.filter((trace) => trace.showlegend).reduce((sum, { name }) => sum + MARK_PX + widthOf(name, legend.font), 0);
  if (title > margin.l + margin.r && title + entries > width) legend.title.side = "top left";
}

export const legendHeight = (drawn) => (drawn._fullLayout?.showlegend ? (drawn._fullLayout.legend?._height ?? 0) : 0);

/** `legend` is the legend's height, which is known only once it has been drawn. */
export function makeRoom(data, layout, legend) {
  // Groups flow like words, where plain entries would all be as wide as the widest.
  for (const [index, trace] of data.entries()) if (trace.showlegend) trace.legendgroup = `${index}`;
  Object.assign(layout.legend, { traceorder: "grouped", tracegroupgap: 0, maxheight: 4000 });
  const { title, margin, font } = layout;
  placeLegendTitle(data, layout);
  const lines = title?.yref === "container" ? wrapTitle(title, layout.width - 16, font) : 0;
  if (lines) {
    const size = title.font.size;
    // Only this anchor, the bottom of the first line, works for any number of lines.
    Object.assign(title, { y: 1 - (LINE_SPACING * size) / layout.height, yanchor: "bottom" });
    margin.t = Math.max(margin.t, (lines * LINE_SPACING + 0.6) * size + legend);
  }
  wrapTitle(layout.xaxis?.title, layout.width - AXIS_INSET_LETTERS * font.size, font);
  wrapTitle(layout.yaxis?.title, layout.height - Math.max(margin.t + margin.b, 50), font);
}
