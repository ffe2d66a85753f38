// The chosen frame: its title, what is missing from it, and its timeline.
import { AXIS_HEIGHT, GUTTER, colour, hue, keepDrawn, plotWidth, prepareCanvas, ticks } from "./canvas.js";
import { stepFrame } from "./chart.js";
import { CHOICE_KEYS, chosenPosition } from "./choice.js";
import { PARTIAL, framesByNumber, gaps, heldFrames, inspectedFrames, nearestFirst, summary } from "./data.js";
import { button, byId, canvasById, clamp, element, onKeys, showTip } from "./dom.js";
import { layOut, sliceAt } from "./lanes.js";
import { recordsOf } from "./rows.js";
import { chooseDraw } from "./table.js";
import { change, view, watch } from "./view.js";
import { gapWords, quantity, stutterWords } from "./words.js";

const timeline = canvasById("timeline");
const LANE_HEIGHT = 20;
const SHORTEST_VIEW = 50;
let layout = layOut(NaN);

/** @type {(from: number, length: number) => [number, number]} */
function fitted(from, length) {
  length = Math.min(Math.max(length, SHORTEST_VIEW), layout.length);
  return [clamp(from, 0, layout.length - length), length];
}

/** Where the visible part begins, from the timeline's start, and its length. */
function visible() {
  const [, from, to] = /^(\d+),(\d+)$/.exec(view.zoom) ?? [0, 0, Infinity];
  return fitted(Number(from), Number(to) - Number(from));
}

/** @type {(from: number, length: number) => void} */
function showPart(from, length) {
  [from, length] = fitted(from, length);
  change({ zoom: length < layout.length ? `${Math.round(from)},${Math.round(from + length)}` : "" }, "glide");
}

/** @type {(factor: number, around: number) => void} */
function zoom(factor, around) {
  const [from, length] = visible();
  showPart(around - (around - from) * factor, length * factor);
}

/** @param {number} factor Around the chosen draw, if that is in view. */
function zoomByKey(factor) {
  const [from, length] = visible();
  const chosen = (recordsOf(view.frame).begin(chosenPosition()) ?? NaN) - layout.start;
  zoom(factor, chosen >= from && chosen < from + length ? chosen : from + length / 2);
}

/** @param {number} part Of the visible length. */
function pan(part) {
  const [from, length] = visible();
  showPart(from + part * length, length);
}

/**
 * At most one slice is drawn for each pixel, so the cost follows the width and not the records.
 * @type {(context: CanvasRenderingContext2D, lane: import("./lanes.js").Lane, top: number) => void}
 */
function drawLane(context, lane, top) {
  const [offset, length] = visible();
  const [from, width, ink] = [layout.start + offset, plotWidth(timeline), colour("--on-hue")];
  const scale = width / length;
  for (let slice = sliceAt(lane, from); slice < lane.length && lane.begin(slice) < from + length; ) {
    const left = Math.max(0, (lane.begin(slice) - from) * scale);
    const size = Math.max(1, Math.min(width, (lane.end(slice) - from) * scale) - left);
    context.fillStyle = hue(lane.family(slice));
    context.fillRect(GUTTER + left, top, size > 3 ? size - 1 : size, LANE_HEIGHT - 2);
    context.fillStyle = ink;
    if (size > 30) context.fillText(lane.name(slice).slice(0, (size - 8) / 6.2), GUTTER + left + 4, top + LANE_HEIGHT / 2, size - 8);
    slice = Math.max(slice + 1, sliceAt(lane, from + (left + size) / scale));
  }
}

/** @param {CanvasRenderingContext2D} context */
function outlineChosen(context) {
  const [records, position, [from, length]] = [recordsOf(view.frame), chosenPosition(), visible()];
  const begin = position < 0 ? null : records.begin(position);
  if (begin === null) return;
  const [left, right] = [begin, begin + records.duration(position)].map((time) => (time - layout.start - from) / length);
  const lane = layout.lanes.findIndex(({ title, length: count, position: at }) => {
    return title.endsWith("work") && count && records.queue(at(0)) === records.queue(position);
  });
  if (right < 0 || left > 1) return;
  context.strokeStyle = colour("--chosen");
  context.lineWidth = 3;
  const [x, end] = [left, right].map((part) => GUTTER + clamp(part, 0, 1) * plotWidth(timeline));
  context.strokeRect(x, AXIS_HEIGHT + lane * LANE_HEIGHT, end - x, LANE_HEIGHT - 2);
}

function drawTimeline() {
  const context = prepareCanvas(timeline, AXIS_HEIGHT + layout.lanes.length * LANE_HEIGHT);
  const [from, length] = visible();
  context.fillStyle = colour("--faint");
  for (const tick of layout.lanes.length ? ticks(from, from + length, plotWidth(timeline) / 130) : []) {
    const x = GUTTER + ((tick - from) / length) * plotWidth(timeline);
    context.fillRect(x, 2, 1, 12);
    context.fillText(`${tick / 1e6} ms`, x + 4, 8);
  }
  layout.lanes.forEach((lane, index) => {
    const top = AXIS_HEIGHT + index * LANE_HEIGHT;
    context.fillStyle = colour("--faint");
    context.fillText(lane.title, 0, top + LANE_HEIGHT / 2, GUTTER - 4);
    drawLane(context, lane, top);
  });
  outlineChosen(context);
}

/** @param {HTMLElement} notes */
function sayOfFrame(notes) {
  const [frame, records] = [framesByNumber.get(view.frame), recordsOf(view.frame)];
  /** @param {string} text */
  const say = (text, className = "") => element(notes, "p", text, className);
  const stutter = summary.stutters.find((each) => each.frame === view.frame);
  if (stutter) say(stutterWords(stutter), "warning");
  const own = gaps.filter((gap) => gap.frame === view.frame);
  for (const gap of own) say(gapWords(gap), "warning");
  if (frame && frame.status & PARTIAL && !own.length) say("Some of this frame's work was not measured.", "warning");
  if (records.hasCleanTimes) say("Inspection slowed this frame. The table's times are from the clean frames around it.");
  else if (inspectedFrames.includes(view.frame)) say("Inspection slowed this frame, and no clean frame has its draws.", "warning");
  if (records.whole > records.length) {
    say(`The page holds the first ${quantity(records.length)} of its ${quantity(records.whole)} records.`, "warning");
  }
  if (layout.hasEvents && !summary.hasHostClock) say("The GPU has a clock of its own here, so its lanes are not aligned with the CPU's.");
  if (summary.lacksEvents) say("The capture has more calls on the CPU than the page holds. --frames narrows it.");
  if (records.length && !layout.lanes.length) say("Nothing in this frame was timed.");
  if (records.length || !heldFrames.length) return;
  const [nearest] = nearestFirst(heldFrames, view.frame);
  const note = say(`The page has no records of this frame. If it had any, --frames ${view.frame} gives them. `);
  button(note, `Go to frame ${nearest}`, () => change({ frame: nearest }), "link");
}

function showFrame() {
  layout = layOut(view.frame);
  const frame = framesByNumber.get(view.frame);
  byId("frame-title").textContent = `Frame ${view.frame}${frame ? `: ${quantity(frame.duration, "ns")}` : ""}`;
  byId("frame-gpu").textContent = frame?.gpu ? `GPU ${quantity(frame.gpu, "ns")}` : "";
  byId("frame-notes").replaceChildren();
  sayOfFrame(byId("frame-notes"));
}

/** @param {MouseEvent} event From the timeline's start. */
function timeUnder(event) {
  const [from, length] = visible();
  return from + ((event.offsetX - GUTTER) / plotWidth(timeline)) * length;
}

/** @param {MouseEvent} event A slice that is thinner than a pixel is drawn a pixel wide, and may be hit so. */
function sliceUnder(event) {
  const lane = layout.lanes[Math.floor((event.offsetY - AXIS_HEIGHT) / LANE_HEIGHT)];
  if (!lane || event.offsetX < GUTTER) return null;
  const [time, pixel] = [layout.start + timeUnder(event), visible()[1] / plotWidth(timeline)];
  const next = sliceAt(lane, time);
  const near = [next, next - 1].filter((each) => each >= 0 && each < lane.length);
  const slice = near.find((each) => lane.begin(each) <= time + pixel && lane.end(each) >= time - pixel);
  return slice === undefined ? null : { lane, slice };
}

function listenToTimeline() {
  let [dragged, lastX] = [0, 0];
  timeline.onpointerdown = (event) => ([dragged, lastX] = [0, event.clientX]);
  timeline.onpointermove = (event) => {
    const { lane, slice = 0 } = (!event.buttons && sliceUnder(event)) || {};
    showTip(event, lane ? `${lane.name(slice)}\n${quantity(lane.end(slice) - lane.begin(slice), "ns")}` : "");
    if (!event.buttons) return;
    dragged += Math.abs(event.clientX - lastX);
    pan((lastX - event.clientX) / plotWidth(timeline));
    lastX = event.clientX;
  };
  timeline.onclick = (event) => {
    const hit = sliceUnder(event);
    const position = hit && dragged < 4 ? hit.lane.position(hit.slice) : -1;
    if (position < 0) return;
    chooseDraw({ scope: "frame", position, work: recordsOf(view.frame).work(position).index })?.scrollIntoView({ block: "nearest" });
  };
  timeline.ondblclick = byId("zoom-reset").onclick = () => showPart(0, Infinity);
  timeline.onwheel = (event) => {
    if (!event.deltaY) return;
    event.preventDefault();
    zoom(event.deltaY > 0 ? 1.3 : 1 / 1.3, timeUnder(event));
  };
  timeline.onpointerleave = (event) => showTip(event, "");
  const [zoomIn, zoomOut] = [() => zoomByKey(1 / 2), () => zoomByKey(2)];
  byId("zoom-in").onclick = zoomIn;
  byId("zoom-out").onclick = zoomOut;
  onKeys(timeline, {
    "+": zoomIn, "=": zoomIn, "-": zoomOut, "0": () => showPart(0, Infinity), "ArrowLeft": () => pan(-1 / 4), "ArrowRight": () => pan(1 / 4),
  });
}

export function startTimeline() {
  watch(["frame"], showFrame);
  watch([...CHOICE_KEYS, "zoom"], drawTimeline);
  keepDrawn(timeline, drawTimeline);
  listenToTimeline();
  byId("previous-frame").onclick = () => stepFrame(-1);
  byId("next-frame").onclick = () => stepFrame(1);
}
