// Paints pictures on a canvas, for a PNG or for one frame of a GIF.

import { element, settings } from "../page/dom.js";
import { IMAGE_FONT } from "./images.js";
import { wrapText } from "../pictures/measure.js";

// Pictures are laid out at this size and then magnified, so that their text suits a slide.
export const SLIDE = { width: 960, height: 540 };
export const CAPTION = { font: `16px ${IMAGE_FONT}`, line: 21, margin: 8 };

export const captionLines = (/** @type {string} */ caption) => wrapText(caption, SLIDE.width - 4 * CAPTION.margin, CAPTION.font);

/** The canvas, `scale` times `size`. Each picture is centred in its box, as large as fits. The caption starts below them. */
export async function painted(size, /** @type {number} */ scale, /** @type {{picture: any, box: any}[]} */ placed, caption = "") {
  const canvas = element("canvas", { width: Math.round(scale * size.width), height: Math.round(scale * size.height) });
  const pen = canvas.getContext("2d");
  pen.fillStyle = "#ffffff";
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.scale(scale, scale);
  let bottom = 0;
  for (const { picture, box } of placed) {
    const image = element("img", { src: `data:image/svg+xml;charset=utf-8,${encodeURIComponent(picture.svg)}` });
    await image.decode();
    const { x = 0, y = 0 } = box;
    const fit = Math.min(box.width / picture.width, box.height / picture.height);
    const [width, height] = [fit * picture.width, fit * picture.height];
    pen.drawImage(image, x + (box.width - width) / 2, y + (box.height - height) / 2, width, height);
    bottom = Math.max(bottom, y + box.height);
  }
  Object.assign(pen, { fillStyle: settings.themes.light["@ink"], font: CAPTION.font, textAlign: "center" });
  for (const [at, line] of captionLines(caption).entries()) pen.fillText(line, size.width / 2, bottom + (at + 1) * CAPTION.line);
  return /** @type {HTMLCanvasElement} */ (canvas);
}
