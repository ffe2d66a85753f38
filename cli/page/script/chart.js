// The chart of every frame's time, where frames are chosen.
import { AXIS_HEIGHT, GUTTER, colour, hue, keepDrawn, plotWidth, prepareCanvas, ticks } from "./canvas.js";
import { listsRecords } from "./choice.js";
import { PARTIAL, frames, framesByNumber, heldFrames, inspectedFrames, summary } from "./data.js";
import { button, byId, canvasById, clamp, onKeys, refill, showTip } from "./dom.js";
import { change, chosenFrames, view, watch } from "./view.js";
import { quantity, stutterWords } from "./words.js";

/** @typedef {import("./data.js").Frame} Frame */

const chart = canvasById("chart");
const [BARS_TOP, BARS_BOTTOM, SQUEEZED_HEIGHT] = [14, 104, 30];
const PHASE_HEIGHT = summary.phases.length > 1 ? 16 : 0;
/** How many pixels beside a spike a click may land. */
const REACH = 3;
const causes = new Map(summary.stutters.map((stutter) => [stutter.frame, stutterWords(stutter)]));

/** @param {Frame} frame */
const tallness = (frame) => Math.max(frame.duration, frame.gpu);
const sortedTimes = Float64Array.from(frames, tallness).sort();
const highest = Math.max(1, sortedTimes[sortedTimes.length - 1] ?? 0);
/** One enormous frame would flatten the rest, so above this the scale is logarithmic. */
const knee = Math.min(highest, 2 * sortedTimes[Math.floor(sortedTimes.length * 0.9)] || highest);

/** @param {number} time */
function heightOf(time) {
  const linear = BARS_BOTTOM - BARS_TOP - (knee < highest ? SQUEEZED_HEIGHT : 0);
  if (time <= knee) return (linear * time) / knee;
  return linear + (SQUEEZED_HEIGHT * Math.log(time / knee)) / Math.log(highest / knee);
}

/** @param {Frame[]} some */
const slowest = (some) => some.reduce((a, b) => (tallness(b) > tallness(a) ? b : a));
/** @param {number} index */
const xOfIndex = (index) => GUTTER + (index * plotWidth(chart)) / frames.length;
/** @param {number} x */
const indexAt = (x) => clamp(Math.floor(((x - GUTTER) * frames.length) / plotWidth(chart)), 0, frames.length - 1);

/** @type {(first: number, last: number) => [number, number]} */
function stretchOf(first, last) {
  const left = xOfIndex(frames.filter(({ number }) => number < first).length);
  return [left, xOfIndex(frames.filter(({ number }) => number <= last).length) - left];
}

/** @param {number} x Where bars are thin, a spike nearby is what was meant. */
function frameAt(x) {
  const under = frames[indexAt(x)];
  if (plotWidth(chart) / frames.length > 2 * REACH) return under;
  const spike = slowest(frames.slice(indexAt(x - REACH), indexAt(x + REACH) + 1));
  return tallness(spike) > 1.2 * tallness(under) ? spike : under;
}

/** @param {CanvasRenderingContext2D} context */
function drawScale(context) {
  for (const tick of [...ticks(0, knee < highest ? knee * 0.9 : knee, 4), ...(knee < highest ? [highest] : [])]) {
    context.fillStyle = colour("--line");
    context.fillRect(GUTTER, BARS_BOTTOM - heightOf(tick), plotWidth(chart), 1);
    context.fillStyle = colour("--faint");
    context.fillText(tick ? quantity(tick, "ns") : "0", 0, BARS_BOTTOM - heightOf(tick));
  }
  for (const tick of ticks(frames[0].number, frames[frames.length - 1].number, plotWidth(chart) / 90)) {
    const [left] = stretchOf(tick, tick);
    if (framesByNumber.has(tick) && left < chart.clientWidth - 30) context.fillText(String(tick), left, BARS_BOTTOM + 12);
  }
}

/** @param {CanvasRenderingContext2D} context */
function drawBars(context) {
  const bars = Math.min(frames.length, Math.floor(plotWidth(chart)));
  const pitch = plotWidth(chart) / bars;
  const [whole, gpu, chosen, stutter, text] = ["--frame", "--gpu", "--chosen", "--stutter", "--text"].map(colour);
  for (let bar = 0; bar < bars; bar++) {
    const group = frames.slice(Math.floor((bar * frames.length) / bars), Math.floor(((bar + 1) * frames.length) / bars));
    const frame = slowest(group);
    const isChosen = group.some(({ number }) => number === view.frame);
    const [x, width] = [GUTTER + bar * pitch, pitch > 4 ? pitch - 1 : Math.ceil(pitch)];
    context.fillStyle = whole;
    context.fillRect(x, BARS_BOTTOM, width, -heightOf(frame.duration));
    context.fillStyle = isChosen ? chosen : gpu;
    context.fillRect(x, BARS_BOTTOM, width, -heightOf(frame.gpu));
    if (tallness(frame) > knee) context.clearRect(x, BARS_BOTTOM - heightOf(knee) - 1, width, 2);
    if (isChosen) context.fillRect(x - 2, BARS_BOTTOM + 1, width + 4, 3);
    const marks = [
      group.some(({ number }) => inspectedFrames.includes(number)) && ["◆", text],
      group.some(({ number }) => causes.has(number)) && ["▼", stutter],
      group.some(({ status }) => status & PARTIAL) && ["?", text],
    ].find(Boolean);
    if (!marks) continue;
    context.fillStyle = marks[1];
    context.fillText(marks[0], x + width / 2 - context.measureText(marks[0]).width / 2, BARS_BOTTOM - heightOf(tallness(frame)) - 6);
  }
}

function drawChart() {
  const context = prepareCanvas(chart, BARS_BOTTOM + AXIS_HEIGHT + PHASE_HEIGHT);
  const range = chosenFrames();
  if (range) {
    const [left, width] = stretchOf(...range);
    context.fillStyle = colour("--mark");
    context.fillRect(left, 0, width, BARS_BOTTOM);
  }
  drawScale(context);
  drawBars(context);
  for (const { first, last, name } of PHASE_HEIGHT ? summary.phases : []) {
    const [left, width] = stretchOf(first, last);
    context.fillStyle = hue(name);
    context.fillRect(left, BARS_BOTTOM + AXIS_HEIGHT + 1, Math.max(1, width - 1), PHASE_HEIGHT);
    context.fillStyle = colour("--on-hue");
    if (context.measureText(name).width < width - 8) context.fillText(name, left + 4, BARS_BOTTOM + AXIS_HEIGHT + 9);
  }
}

/** @param {Frame} frame */
const describeFrame = ({ number, duration, gpu, status }) =>
  [
    `Frame ${number}: ${quantity(duration, "ns")}${gpu ? `, GPU ${quantity(gpu, "ns")}` : ""}`,
    causes.get(number),
    inspectedFrames.includes(number) && "Inspected, which slowed it",
    status & PARTIAL && "Some of its work was not measured",
  ].filter(Boolean).join("\n");

/** @type {(one: number, other: number) => void} */
const chooseFrames = (one, other) => change({ frames: `${Math.min(one, other)}-${Math.max(one, other)}`, scope: "all" });

/** @param {number} step */
export function stepFrame(step) {
  const numbers = frames.length ? frames.map(({ number }) => number) : heldFrames;
  const frame = step > 0 ? numbers.find((number) => number > view.frame) : numbers.filter((number) => number < view.frame).pop();
  if (frame !== undefined) change({ frame, scope: "frame" });
}

/** @type {(step: number, event: KeyboardEvent) => void} */
function pressArrow(step, event) {
  const range = chosenFrames();
  const [first, last] = range?.includes(view.frame) && !listsRecords() ? range : [view.frame, view.frame];
  const end = (first === view.frame ? last : first) + step;
  if (!event.shiftKey) stepFrame(step);
  else if (framesByNumber.has(end)) chooseFrames(view.frame, end);
}

function listenToChart() {
  let pressedAt = 0;
  /** @param {PointerEvent} event */
  const isDrag = (event) => Math.abs(event.offsetX - pressedAt) > REACH + 1;
  chart.onpointerdown = (event) => {
    pressedAt = event.offsetX;
    chart.setPointerCapture(event.pointerId);
  };
  chart.onpointermove = (event) => {
    if (!event.buttons || !isDrag(event)) return showTip(event, describeFrame(frameAt(event.offsetX)));
    drawChart();
    const context = /** @type {CanvasRenderingContext2D} */ (chart.getContext("2d"));
    context.fillStyle = colour("--share");
    context.fillRect(pressedAt, 0, event.offsetX - pressedAt, BARS_BOTTOM);
    return showTip(event, `Frames ${frames[indexAt(pressedAt)].number} to ${frames[indexAt(event.offsetX)].number}`);
  };
  chart.onpointerup = (event) => {
    const { number } = frames[indexAt(event.offsetX)];
    const phase = event.offsetY > BARS_BOTTOM + AXIS_HEIGHT && summary.phases.find(({ first, last }) => first <= number && number <= last);
    if (event.button) return;
    if (isDrag(event)) chooseFrames(frames[indexAt(pressedAt)].number, number);
    else if (phase) chooseFrames(phase.first, phase.last);
    else change({ frame: frameAt(event.offsetX).number, scope: "frame" });
    drawChart();
  };
  chart.onpointerleave = (event) => showTip(event, "");
  onKeys(chart, {
    ArrowLeft: (event) => pressArrow(-1, event),
    ArrowRight: (event) => pressArrow(1, event),
    Escape: () => change({ frames: "" }),
  });
}

function drawRange() {
  if (chosenFrames()) button(byId("range"), `Frames ${view.frames}`, () => change({ frames: "" }), "chip removable");
}

export function startChart() {
  byId("frames").hidden = !frames.length;
  if (!frames.length) return;
  byId("key-stutter").hidden = !causes.size;
  byId("key-inspected").hidden = !inspectedFrames.length;
  byId("key-partial").hidden = !frames.some(({ status }) => status & PARTIAL);
  byId("key-squeezed").hidden = knee === highest;
  watch(["frame", "frames"], drawChart);
  watch(["frames"], () => refill(byId("range"), drawRange));
  keepDrawn(chart, drawChart);
  listenToChart();
}
