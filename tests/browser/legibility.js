// Every piece of text on the page that is too small, cut off or, in a drawing, overlapped.
() => {
  const SLACK = 1.5;
  const faults = [];
  const drawn = [];
  const walker = document.createTreeWalker(document.querySelector('[data-testid="stMain"]'), NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const [words, holder] = [walker.currentNode.data.trim(), walker.currentNode.parentElement];
    // Labels for screen readers, and the parts of a formula, are not text to be read one by one.
    if (!words || holder.closest("style, title, option, .bare > .name, .katex")) continue;
    if (!holder.checkVisibility({ visibilityProperty: true })) continue;
    const range = document.createRange();
    range.selectNode(walker.currentNode);
    const box = range.getBoundingClientRect();
    if (!box.width) continue;
    const matrix = holder.getScreenCTM?.();
    const size = Number.parseFloat(getComputedStyle(holder).fontSize) * (matrix ? Math.hypot(matrix.a, matrix.b) : 1);
    if (size < 10.99) faults.push(`${size.toFixed(1)} px: ${words}`);

    const isOut = (edges, across, down) =>
      (across && (box.left < edges.left - SLACK || box.right > edges.right + SLACK)) ||
      (down && (box.top < edges.top - 2 * SLACK || box.bottom > edges.bottom + 2 * SLACK));
    const frame = holder.closest(".more, g.node")?.querySelector("rect");
    if (frame && isOut(frame.getBoundingClientRect(), true, true)) faults.push(`out of its box: ${words}`);
    for (let outer = holder; outer; outer = outer.parentElement) {
      // A table, a listing and a tree at full width scroll on purpose.
      if (outer.matches(".pg-table, pre, .whole .pane, .checks .options")) break;
      const { overflowX, overflowY } = getComputedStyle(outer);
      const isPage = outer.matches('[data-testid="stMain"]');
      if (isOut(outer.getBoundingClientRect(), overflowX !== "visible", overflowY !== "visible" && !isPage)) faults.push(`cut off: ${words}`);
      if (isPage) break;
    }
    const text = holder.closest("svg text");
    if (text && !/rotate\(-?[1-8]/.test(text.getAttribute("transform"))) drawn.push({ words, box, text });
  }
  for (const node of document.querySelectorAll("g.node")) {
    drawn.push({ words: node.id, box: node.querySelector("rect").getBoundingClientRect(), text: node, isBox: true });
  }
  drawn.forEach((one, at) => {
    for (const other of drawn.slice(0, at)) {
      const drawingOf = ({ text }) => text.closest(".pg-chart, .pg-treedrawing");
      if (one.text.contains(other.text) || drawingOf(one) !== drawingOf(other)) continue;
      const across = Math.min(one.box.right, other.box.right) - Math.max(one.box.left, other.box.left);
      const down = Math.min(one.box.bottom, other.box.bottom) - Math.max(one.box.top, other.box.top);
      // A line's box is taller than its letters.
      if (across > SLACK && down > (one.isBox ? SLACK : 5)) faults.push(`overlap: ${one.words} and ${other.words}`);
    }
  });
  return faults;
}
