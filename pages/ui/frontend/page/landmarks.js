// Lists the elements that the layout depends on in the body's `data-shows`, for the style sheets.
// With :has() instead, any change would restyle the whole page, which doubles the time of a redraw.

const LANDMARKS = {
  lesson: ".pg-lesson",
  plot: '[data-slot="plot"] > .pg-chart',
  tabs: '[data-key="panel"]',
  controls: '[data-slot="more-controls"] > *',
  whole: ".pg-whole",
  code: ".pg-code",
  animation: ".pg-player",
  answers: '[data-key="view.actual"]',
  tree: ".pg-treedrawing",
  "wide-tree": ".pg-treedrawing.wide",
  pictures: ".st-key-panel :is(.pg-chart ~ .pg-chart, .pg-treedrawing)",
};

export function noteLandmarks() {
  const found = Object.keys(LANDMARKS).filter((name) => document.querySelector(LANDMARKS[name]));
  if (document.body.dataset.shows !== found.join(" ")) document.body.dataset.shows = found.join(" ");
}
