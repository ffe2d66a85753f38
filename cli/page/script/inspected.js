// Inspected frames: pictures of passes, and where each draw shaded.
import { inspectedFrames, readParts, summary } from "./data.js";

/**
 * A pass's picture, or one of its maps.
 * @typedef {object} Layer
 * @property {string} note What to know of it, or why it was left out.
 * @property {string} [png] In base 64.
 * @property {[number, string][]} [legend] Values with their colours.
 * @property {number} [mean] Of the shaded pixels.
 * @property {number} [maximum]
 * @property {number} [missingDraws] For want of a footprint or a time.
 * @property {boolean} [isShrunk]
 */

/**
 * @typedef {object} Pass
 * @property {number} queue
 * @property {number} number
 * @property {string} name
 * @property {string} format
 * @property {[number, number, number, number]} box What its layers cover, in the target's pixels.
 * @property {Record<string, Layer>} layers "picture", "overdraw" and "cost".
 */

/**
 * Any record of the frame.
 * @typedef {object} Draw
 * @property {boolean} isDraw
 * @property {number} position
 * @property {number} work
 * @property {number} pass An index of the frame's passes, or -1.
 * @property {number | null} time From the clean frames around.
 * @property {[string, string][]} state
 * @property {[number, number, number, number] | null} box Null without a footprint.
 * @property {number} scale
 * @property {string} note
 * @property {string} runs Over the box: each run's length and count as varints, in base 64.
 */

/** @typedef {{number: number, passes: Pass[], draws: Draw[]}} Inspected Draws are by position. */

/** What a footprint tells of its pixels. OpenGL's come from comparing the target before and after. */
export const TOUCHED = summary.isOpenGL ? "changed" : "shaded";

/** @type {Map<number, Inspected>} */
const parsedFrames = new Map();

/** @param {number} number */
export function inspectedFrame(number) {
  if (!parsedFrames.has(number) && inspectedFrames.includes(number)) {
    parsedFrames.set(number, { number, ...readParts("inspected", number)[0] });
  }
  return parsedFrames.get(number);
}

/**
 * Visits each stretch of a row that the draw shaded equally often, in the target's pixels.
 * @type {(draw: Draw, visit: (x: number, y: number, width: number, height: number, count: number) => void) => void}
 */
export function eachStretch({ box, scale, runs }, visit) {
  if (!box?.[2]) return;
  const [left, top, width, height] = box;
  const bytes = atob(runs);
  const across = Math.ceil(width / scale);
  let at = 0;
  const next = () => {
    let value = 0;
    for (let weight = 1, byte = 128; byte >= 128; weight *= 128) {
      byte = bytes.charCodeAt(at++);
      value += (byte & 127) * weight;
    }
    return value;
  };
  for (let cell = 0; at < bytes.length; ) {
    const [end, count] = [cell + next(), next()];
    while (count && cell < end) {
      const [x, y] = [(cell % across) * scale, Math.floor(cell / across) * scale];
      const length = Math.min(end - cell, across - (cell % across));
      visit(left + x, top + y, Math.min(length * scale, width - x), Math.min(scale, height - y), count);
      cell += length;
    }
    cell = end;
  }
}

/** @type {(draw: Draw, x: number, y: number) => number} */
export function timesShaded(draw, x, y) {
  const [left, top, width, height] = draw.box ?? [0, 0, 0, 0];
  let times = 0;
  if (x < left || y < top || x >= left + width || y >= top + height) return 0;
  eachStretch(draw, (fromX, fromY, across, down, count) => {
    if (x >= fromX && x < fromX + across && y >= fromY && y < fromY + down) times = count;
  });
  return times;
}

/** @param {Draw} draw */
export function coverage(draw) {
  let [pixels, fragments] = [0, 0];
  eachStretch(draw, (_x, _y, width, height, count) => {
    pixels += width * height;
    fragments += width * height * count;
  });
  return { pixels, fragments };
}
