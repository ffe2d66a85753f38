// A frame's work and slow calls, laid out in lanes of slices that do not overlap.
import { framesByNumber, readParts, summary } from "./data.js";
import { recordsOf } from "./rows.js";
import { counted, passWords, quantity, shortHashes, workWords } from "./words.js";

/**
 * @typedef {object} Lane
 * @property {string} title
 * @property {number} length
 * @property {(slice: number) => number} begin
 * @property {(slice: number) => number} end
 * @property {(slice: number) => string} name
 * @property {(slice: number) => string} family Slices of one family have one colour.
 * @property {(slice: number) => number} position Of its first record; -1 for a call on the CPU.
 */

/** @typedef {import("./data.js").CpuEvent} CpuEvent */

const EVENT_LANE_LIMIT = 8;

/**
 * A slice is a run of records that have the same identity. The innermost lane has one for each record.
 * @type {(records: import("./rows.js").Records, rows: number[], prefix: string) => Lane[]}
 */
function lanesOfQueue(records, rows, prefix) {
  /** @param {number} row */
  const label = (row) => records.work(row).label;
  /** @type {[string, (row: number) => string][]} */
  const kinds = [
    ["passes", (row) => passWords(records.pass(row), records.work(row).passName)],
    ["labels", (row) => label(row).split("/", 1)[0]],
    ["", (row) => (label(row).includes("/") ? label(row).slice(label(row).indexOf("/") + 1) : "")],
    ["work", (row) => workWords(records.work(row))],
  ];
  return kinds.map(([title, name]) => {
    const isWork = title === "work";
    const [firsts, lasts] = isWork ? [rows, rows] : [[], []];
    let previous = "";
    for (const row of isWork ? [] : rows) {
      const identity = name(row);
      if (identity && identity !== previous) firsts.push(row);
      if (identity) lasts[firsts.length - 1] = row;
      previous = identity;
    }
    return {
      title: title && prefix + title,
      length: firsts.length,
      begin: (slice) => records.begin(firsts[slice]) ?? 0,
      end: (slice) => (records.begin(lasts[slice]) ?? 0) + records.duration(lasts[slice]),
      name: (slice) => name(firsts[slice]),
      family: (slice) => (isWork && records.work(firsts[slice]).shaders) || name(firsts[slice]),
      position: (slice) => firsts[slice],
    };
  });
}

/** @param {CpuEvent} event */
const eventWords = ({ kind, name, shaders, calls, bytes }) =>
  [
    `${kind === "own" ? "Drawmeter's own" : kind}: ${name}`,
    shortHashes(shaders),
    calls > 1 && `${counted(calls, "call")} together`,
    bytes && quantity(bytes, "bytes"),
  ].filter(Boolean).join(" · ");

/**
 * Each thread has a lane, and more where sums of short calls overlap. The busiest come first.
 * @type {(events: CpuEvent[], shift: number) => Lane[]}
 */
function lanesOfEvents(events, shift) {
  /** @type {CpuEvent[][]} */
  const lanes = [];
  for (const event of events.sort((a, b) => a.begin - b.begin)) {
    const free = lanes.find((lane) => lane[0].thread === event.thread && lane[lane.length - 1].end <= event.begin);
    if (free) free.push(event);
    else lanes.push([event]);
  }
  /** @param {CpuEvent[]} lane */
  const busy = (lane) => lane.reduce((sum, { begin, end }) => sum + end - begin, 0);
  const kept = lanes.sort((a, b) => busy(b) - busy(a)).slice(0, EVENT_LANE_LIMIT).sort((a, b) => a[0].thread - b[0].thread);
  return kept.map((lane, at) => ({
    title: kept[at - 1]?.[0].thread === lane[0].thread ? "" : `CPU ${lane[0].thread}`,
    length: lane.length,
    begin: (slice) => lane[slice].begin + shift,
    end: (slice) => lane[slice].end + shift,
    name: (slice) => eventWords(lane[slice]),
    family: (slice) => lane[slice].kind,
    position: () => -1,
  }));
}

/** @type {(number: number) => {lanes: Lane[], start: number, length: number, hasEvents: boolean}} */
export function layOut(number) {
  const records = recordsOf(number);
  /** @type {Map<number, number[]>} */
  const queues = new Map();
  let [low, high] = [Infinity, -Infinity];
  for (let row = 0; row < records.length; row++) {
    const begin = records.begin(row);
    if (begin === null) continue;
    if (!queues.has(records.queue(row))) queues.set(records.queue(row), []);
    queues.get(records.queue(row))?.push(row);
    low = Math.min(low, begin);
    high = Math.max(high, begin + records.duration(row));
  }
  /** @type {CpuEvent[]} */
  const events = readParts("events", number).flat();
  const frameBegin = framesByNumber.get(number)?.begin ?? events[0]?.begin;
  // Without a common clock, the calls are drawn as if the frame had begun with its first GPU work.
  const shift = summary.hasHostClock || !queues.size ? 0 : low - frameBegin;
  for (const { begin, end } of events) {
    low = Math.min(low, Math.max(begin, frameBegin) + shift);
    high = Math.max(high, end + shift);
  }
  const lanes = [
    ...lanesOfEvents(events, shift),
    ...[...queues].sort(([a], [b]) => a - b).flatMap(([queue, rows]) => lanesOfQueue(records, rows, queues.size > 1 ? `q${queue} ` : "")),
  ].filter((lane) => lane.length);
  return { lanes, start: lanes.length ? low : 0, length: Math.max(1, high - low), hasEvents: events.length > 0 };
}

/**
 * The first slice that ends after the time.
 * @type {(lane: Lane, time: number) => number}
 */
export function sliceAt(lane, time) {
  let [low, high] = [0, lane.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (lane.end(middle) <= time) low = middle + 1;
    else high = middle;
  }
  return low;
}
