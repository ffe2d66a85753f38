// What the chart and the timeline share.

/** The pixels left of a plot, for its labels. */
export const GUTTER = 74;
export const AXIS_HEIGHT = 18;

/** @param {string} name */
export const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);

/** @param {HTMLElement} canvas A hidden page has no width at all. */
export const plotWidth = (canvas) => Math.max(1, canvas.clientWidth - GUTTER);

/** @type {(canvas: HTMLCanvasElement, height: number) => CanvasRenderingContext2D} */
export function prepareCanvas(canvas, height) {
  canvas.style.height = `${height}px`;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "11px system-ui, sans-serif";
  context.textBaseline = "middle";
  return context;
}

/**
 * Round values from `low` to `high`: about `count` of them, and never many more.
 * @type {(low: number, high: number, count: number) => number[]}
 */
export function ticks(low, high, count) {
  const rough = Math.max(1, (high - low) / Math.max(1, count));
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10);
  const first = Math.ceil(low / step);
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, index) => (first + index) * step);
}

/** @param {string} text */
export function hue(text) {
  let hash = 7;
  for (let i = 0; i < text.length; i++) hash = (hash * 131 + text.charCodeAt(i)) % 1000003;
  return `hsl(${(hash * 137) % 360} 55% 76%)`;
}

/**
 * Draws again when the canvas changes its width or its colours.
 * @type {(canvas: HTMLElement, draw: () => void) => void}
 */
export function keepDrawn(canvas, draw) {
  let width = canvas.clientWidth;
  new ResizeObserver(() => {
    if (width !== canvas.clientWidth) requestAnimationFrame(draw);
    width = canvas.clientWidth;
  }).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
}
